"""The built-in sources of leads. To add one, write a class, and name it in `leads/plugin.py`."""
