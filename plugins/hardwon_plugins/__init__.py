"""The built-in features, one in each folder.

A feature's `plugin.py` holds its hooks, and its `__init__.pyi` lists what `Memory` and other
features load on first use.
"""

from hardwon.kernel import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
