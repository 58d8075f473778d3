"""The local provider: one Markdown file a record, in three tiers."""

from hardwon.plugin import hookimpl
from hardwon_local._store import LocalProvider


@hookimpl
def hardwon_providers() -> list[type]:
    return [LocalProvider]
