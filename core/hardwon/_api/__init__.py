"""The front door: `open` and `Memory`. This is the only layer that names features."""
