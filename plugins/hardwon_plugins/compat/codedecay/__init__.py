"""CodeDecay: its store is read in place or imported, and its inputs and commands are accepted."""
