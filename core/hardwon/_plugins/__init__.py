"""The plugin contract, the config, and the code that finds plugins and calls them safely."""
