"""The `Kernel`, and the parts that whole features are built from. `kernel.pyi` lists them.

Any plugin may use these, and the built-in features use nothing more. Apart from what the manual
shows, they may change in any release.
"""

from hardwon._base.lazy import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
