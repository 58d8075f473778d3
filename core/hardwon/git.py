"""Git, asked by named questions such as `git.head(workspace)`. `git.pyi` lists them.

Any plugin may use these. Apart from what the manual shows, they may change in any release.
"""

from hardwon._base.lazy import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
