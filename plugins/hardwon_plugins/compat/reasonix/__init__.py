"""Reasonix's fact folders, and Claude Code's, which have the same format."""
