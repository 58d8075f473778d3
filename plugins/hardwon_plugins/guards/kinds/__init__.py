"""The built-in kinds of guard. To add one, write a module, and name it in `guards/plugin.py`."""
