"""The built-in formats, each a module with a `name` and `render`, and what they may show."""
