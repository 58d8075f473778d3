"""Searching and syncing external providers."""
