"""Frozen dataclasses that cost nothing at start-up.

Importing `dataclasses` and building seven classes with it takes a sixth of a hook's time. So a
Value has a generic constructor, and a real dataclass is built only when someone inspects its
fields, as `dataclasses.replace` does.
"""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, dataclass_transform

_DATACLASS_ATTRIBUTES = ("__dataclass_fields__", "__dataclass_params__", "__signature__")


@dataclass_transform(frozen_default=True)
class Value:
    """The base of a frozen dataclass. A default of `{}` gives each instance its own dict."""

    _names: ClassVar[tuple[str, ...]]
    _defaults: ClassVar[dict[str, Any]]
    _kw_only: ClassVar[bool]

    def __init_subclass__(cls, *, kw_only: bool = False) -> None:
        if Value in cls.__bases__:
            cls._names, cls._kw_only = tuple(cls.__annotations__), kw_only
            cls._defaults = {name: vars(cls)[name] for name in cls._names if name in vars(cls)}
            for name in _DATACLASS_ATTRIBUTES:
                setattr(cls, name, _FromDataclass(cls, name))
            setattr(cls, "__match_args__", () if kw_only else cls._names)  # noqa: B010

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        given = dict(zip(() if self._kw_only else self._names, args, strict=False), **kwargs)
        values = {k: v.copy() if type(v) is dict else v for k, v in self._defaults.items()} | given
        if len(given) != len(args) + len(kwargs) or values.keys() != set(self._names):
            raise TypeError(f"{type(self).__name__}() takes the fields {', '.join(self._names)}")
        vars(self).update({name: values[name] for name in self._names})

    def __setattr__(self, name: str, _value: object = None) -> NoReturn:
        from dataclasses import FrozenInstanceError

        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    __delattr__ = __setattr__

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(filter(_is_hashable, vars(self).values())))

    def __repr__(self) -> str:
        parts = ", ".join(f"{name}={part!r}" for name, part in vars(self).items())
        return f"{type(self).__name__}({parts})"


def _is_hashable(part: object) -> bool:
    return not isinstance(part[0] if isinstance(part, tuple) and part else part, Mapping)


class _FromDataclass:
    """A class attribute that is read from the equivalent dataclass."""

    def __init__(self, cls: type, name: str) -> None:
        self._cls, self._name = cls, name

    def __get__(self, _instance: object, _owner: type) -> object:
        import inspect

        real = _as_dataclass(self._cls)
        return inspect.signature(real) if self._name == "__signature__" else vars(real)[self._name]


@cache
def _as_dataclass(cls: Any) -> type:
    from dataclasses import dataclass, field

    body = cls._defaults | {
        k: field(default_factory=dict) for k, v in cls._defaults.items() if v == {}
    }
    body |= {"__annotations__": cls.__annotations__, "__module__": cls.__module__}
    return dataclass(frozen=True, kw_only=cls._kw_only)(type(cls.__name__, (), body))


if TYPE_CHECKING:
    from dataclasses import replace as replace
else:

    def replace(value, /, **changes):
        """Return a copy of a Value with some fields changed, like `dataclasses.replace`."""
        return type(value)(**vars(value) | changes)
