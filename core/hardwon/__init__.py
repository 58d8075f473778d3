"""A repository's memory, for people and coding agents."""

from hardwon._base.lazy import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
