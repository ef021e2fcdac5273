"""The results folder. No other package knows its format."""
