"""How records come in and are kept true: remembering, learning, review steps, conflicts."""
