"""Checking whether the code that a lesson is about has moved, changed or gone.

While files stay unchanged, a recall needs only `checker`, `cache`, `removals` and `findings`.
"""

from hardwon.kernel import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
