"""Everything hardwon raises on purpose.

HardwonError
├── UsageError      an argument makes no sense
├── InputError      a file or text cannot be read
├── NotFoundError   no record has that id, or several do
├── LifecycleError  a review step is impossible from the record's status
├── StoreError      a write failed, and what was there is intact
├── GitError        git is missing, or refused
└── ProviderError   a plugin, or the service behind it, failed
"""

from collections.abc import Callable

Warn = Callable[[str], None]


def ignore_warning(_warning: str) -> None:
    """Discard a warning. Use this when reading something again that has warned already."""


class HardwonError(Exception):
    """The base of the tree. A message says what went wrong, where, and what to do next."""


class UsageError(HardwonError, ValueError):
    """An argument makes no sense."""


class InputError(HardwonError):
    """A file or text cannot be read."""


class NotFoundError(HardwonError, LookupError):
    """No record has that id, or several do."""


class LifecycleError(HardwonError):
    """A review step is impossible from the record's status."""


class StoreError(HardwonError):
    """A write failed, and what was there is intact."""


class GitError(HardwonError):
    """Git is missing, or refused."""


class ProviderError(HardwonError):
    """A plugin, or the service behind it, failed."""
