from hardwon._api.memory import Memory as Memory, open as open
from hardwon._base.errors import (
    GitError as GitError,
    HardwonError as HardwonError,
    InputError as InputError,
    LifecycleError as LifecycleError,
    NotFoundError as NotFoundError,
    ProviderError as ProviderError,
    StoreError as StoreError,
    UsageError as UsageError,
)
from hardwon._model.record import Origin as Origin, Record as Record, Review as Review, Step as Step
from hardwon._model.results import Hit as Hit, Recall as Recall
from hardwon._plugins.hookspecs import hookimpl as hookimpl
from hardwon._version import __version__ as __version__
from hardwon_plugins.guards.ruling import Ruling as Ruling
from hardwon_plugins.guards.session import Edit as Edit, GuardSession as GuardSession
