"""Read-only providers: other tools' stores, instruction files and git's history."""
