"""What changed: the one reader of a pending change, a commit, or a planned edit."""
