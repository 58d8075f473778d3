"""The types that the methods of Memory return, for annotations. `results.pyi` lists them."""

from hardwon._base.lazy import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
