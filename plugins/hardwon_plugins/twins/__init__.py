"""Twins: other places that still have the mistake which a fix corrected."""

from hardwon.kernel import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
