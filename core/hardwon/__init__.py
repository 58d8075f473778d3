"""A repository's memory, for people and coding agents."""

from typing import TYPE_CHECKING

from hardwon._base.lazy import lazy_names

if TYPE_CHECKING:
    from hardwon._api.guard_session import Edit, GuardSession, Ruling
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
else:
    __getattr__ = lazy_names(
        __name__,
        {
            "_api.memory": "Memory open",
            "_base.errors": "GitError HardwonError InputError LifecycleError NotFoundError "
            "ProviderError StoreError UsageError",
            "_model.record": "Origin Record Review Step",
            "_model.results": "Hit Recall",
            "_plugins.hookspecs": "hookimpl",
            "_version": "__version__",
            "_api.guard_session": "Edit GuardSession Ruling",
        },
    )

__all__ = [
    "Edit",
    "GitError",
    "GuardSession",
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
    "Ruling",
    "Step",
    "StoreError",
    "UsageError",
    "__version__",
    "hookimpl",
    "open",
]


def __dir__() -> list[str]:
    return __all__
