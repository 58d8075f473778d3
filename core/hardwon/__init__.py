"""A repository's memory, for people and coding agents."""

from hardwon._api.memory import Memory, open
from hardwon._base.errors import (
    GitError,
    HardwonError,
    InputError,
    LifecycleError,
    NotFoundError,
    ProviderError,
    StoreError,
    UsageError,
)
from hardwon._model.record import Origin, Record, Review, Step
from hardwon._model.results import Hit, Recall
from hardwon._plugins.hookspecs import hookimpl
from hardwon._version import __version__

__all__ = [
    "GitError",
    "HardwonError",
    "Hit",
    "InputError",
    "LifecycleError",
    "Memory",
    "NotFoundError",
    "Origin",
    "ProviderError",
    "Recall",
    "Record",
    "Review",
    "Step",
    "StoreError",
    "UsageError",
    "__version__",
    "hookimpl",
    "open",
]
