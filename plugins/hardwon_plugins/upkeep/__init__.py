"""Keeping stored lessons true: `review`, `verify`, `conflicts`, and the page of all records."""

from hardwon.kernel import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
