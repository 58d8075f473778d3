"""What a plugin is written against. `plugin.pyi` lists the names."""

from hardwon._base.lazy import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
