"""Access to files, git and YAML."""
