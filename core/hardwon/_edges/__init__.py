"""Files, text encodings, YAML, the clock and git."""
