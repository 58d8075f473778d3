"""Errors, text, time and hashes. This layer imports nothing else from hardwon."""
