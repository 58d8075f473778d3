"""Searching commits beside the lessons, and measuring recall on them."""
