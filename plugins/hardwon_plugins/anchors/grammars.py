"""Loading a tree-sitter grammar from its package."""

import importlib
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec

from tree_sitter import Language


@cache
def grammar_in(package: str, entry: str = "language") -> Language:
    """Load only a package's compiled part, since the rest would take a tenth of a hook's time."""
    name = package.replace("-", "_")
    folders = (spec := find_spec(name)) and spec.submodule_search_locations
    binding = PathFinder.find_spec(f"{name}._binding", folders) if folders else None
    if binding and binding.loader:
        binding.loader.exec_module(module := module_from_spec(binding))
    else:
        module = importlib.import_module(name)
    return Language(getattr(module, entry)())
