"""Public modules import each name on first use, because start-up decides what a hook costs."""

import importlib
import sys
from collections.abc import Callable, Mapping


def lazy_names(public: str, sources: Mapping[str, str]) -> Callable[[str], object]:
    """Return a `__getattr__` for the module `public`. `sources` maps each module to its names."""
    modules = {name: module for module, names in sources.items() for name in names.split()}

    def load(name: str) -> object:
        if name not in modules:
            raise AttributeError(f"module {public!r} has no attribute {name!r}")
        value = getattr(importlib.import_module(f"hardwon.{modules[name]}"), name)
        setattr(sys.modules[public], name, value)
        return value

    return load
