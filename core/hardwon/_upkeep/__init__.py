"""Keeping stored lessons true: `verify` and `conflicts`."""
