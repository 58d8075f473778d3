"""Context for an agent's conversation: sessions, pinned files and team notes."""

from hardwon.kernel import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
