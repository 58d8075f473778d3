"""Helpers for learning from tool output: paths, stack traces, failed tests and limits."""
