"""One module per log format: text in, typed records out."""
