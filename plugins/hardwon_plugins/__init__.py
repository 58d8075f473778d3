"""The built-in learners, renderers and sources, and the clients of the Python API."""
