"""Providers that are not built in: trust, search under a deadline, and sync."""
