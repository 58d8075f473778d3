"""Rule files for coding agents: served where they are, learned from, and checked."""

from hardwon.kernel import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
