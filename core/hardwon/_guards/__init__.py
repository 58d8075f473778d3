"""Guards: finding those in force, running them on a change or a command, and proving them."""
