"""Commits as hits beside the lessons, and measuring recall on them."""
