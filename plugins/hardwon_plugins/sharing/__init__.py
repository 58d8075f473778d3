"""Lessons from elsewhere: the repositories under `extends`, and external providers."""

from hardwon.kernel import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
