"""A repository's memory, for people and coding agents."""

from hardwon._errors import (
    GitError,
    HardwonError,
    InputError,
    LifecycleError,
    NotFoundError,
    ProviderError,
    StoreError,
    UsageError,
)
from hardwon._hooks import hookimpl
from hardwon._record import Origin, Record, Review, Step
from hardwon._results import Hit, Recall

__version__ = "0.1.0"

__all__ = [
    "GitError",
    "HardwonError",
    "Hit",
    "InputError",
    "LifecycleError",
    "NotFoundError",
    "Origin",
    "ProviderError",
    "Recall",
    "Record",
    "Review",
    "Step",
    "StoreError",
    "UsageError",
    "hookimpl",
]
