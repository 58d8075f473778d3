"""Modules that import each of their names on first use, since start-up decides a hook's cost.

Such a module lists its names once, in the `.pyi` file beside it, which type checkers read too.
"""

import importlib
import sys
from collections.abc import Callable
from functools import cache

from hardwon._base.errors import ProviderError


def lazy_names(name: str) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """Return `__getattr__` and `__dir__` for the module `name`.

    Its stub may hold only statements of the form `from module import thing as thing`.
    """
    public = sys.modules[name]

    @cache
    def homes() -> dict[str, str]:
        with open(f"{public.__file__}i", encoding="utf-8") as stub:
            statements = [each.replace(",", " ").split() for each in stub.read().split("from ")]
        return {
            words[at + 1]: words[0]
            for words in statements
            for at, word in enumerate(words)
            if word == "as"
        }

    def load(attribute: str) -> object:
        if attribute == "__all__":
            return sorted(homes())
        if (home := homes().get(attribute)) is None:
            raise AttributeError(f"module {name!r} has no attribute {attribute!r}")
        module = f"{name}.{attribute}" if home == name else home
        try:
            loaded = importlib.import_module(module)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise ProviderError(f"{module} failed to load ({cause}); reinstall hardwon") from error
        value = loaded if home == name else getattr(loaded, attribute)
        setattr(public, attribute, value)
        return value

    return load, lambda: sorted(homes())
