"""The local provider: one Markdown file a record, in three tiers."""

from hardwon_local._store import LocalProvider

__all__ = ["LocalProvider"]
