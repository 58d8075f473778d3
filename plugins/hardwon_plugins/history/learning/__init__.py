"""Lessons and guards that the commits themselves propose."""
