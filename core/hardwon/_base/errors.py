"""The errors that hardwon raises, and the type of a warning callback."""

from collections.abc import Callable

Warn = Callable[[str], None]


class UserNotice(str):
    """A warning that only the user can act on. An agent hears it once, and passes it on."""


def ignore_warning(_warning: str) -> None:
    """Discard a warning. Use this when reading something again that has warned already."""


class HardwonError(Exception):
    """The base of all hardwon errors. A message says what went wrong, where, and what to do."""


class UsageError(HardwonError, ValueError):
    """An argument is invalid."""


class InputError(HardwonError):
    """A file or text cannot be read."""


class NotFoundError(HardwonError, LookupError):
    """No record has that id, or several do."""


class LifecycleError(HardwonError):
    """A review action is not allowed for the record's status."""


class StoreError(HardwonError):
    """A write failed. The existing data is intact."""


class GitError(HardwonError):
    """Git is missing, or a git command failed."""


class ProviderError(HardwonError):
    """A plugin, or the service behind it, failed."""
