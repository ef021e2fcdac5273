"""The HTML report and the summary on the terminal."""
