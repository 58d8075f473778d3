"""teaAgent: its files are served in place, or imported."""
