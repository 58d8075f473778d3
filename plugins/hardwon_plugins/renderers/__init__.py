"""The built-in formats. Each is a module with a `name` and a `render` function."""
