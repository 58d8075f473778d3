"""Git's history: indexing and searching commits, undone fixes, and lessons from commits."""

from hardwon.kernel import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
