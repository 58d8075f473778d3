"""The built-in sources of leads."""
