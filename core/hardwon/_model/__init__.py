"""Records, queries and results, and the pure functions over them: no files, git or plugins."""
