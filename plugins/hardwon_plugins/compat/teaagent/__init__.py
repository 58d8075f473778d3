"""teaAgent: its files are read in place, or imported."""
