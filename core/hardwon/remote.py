"""For providers behind an HTTP API: settings, a client and one format. `remote.pyi` lists them."""

from hardwon._base.lazy import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
