"""Guards: finding those in force, running them on a change or a command, and proving them."""

from hardwon.kernel import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
