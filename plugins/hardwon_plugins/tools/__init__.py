"""Tools that let a model use the memory. Other features add theirs with `hardwon_tools`."""

from hardwon.kernel import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
