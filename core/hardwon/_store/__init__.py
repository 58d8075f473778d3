"""Config, plugins and providers, and the index over them."""
