"""Leads: evidence that an agent drafts lessons from, and the checks on its drafts."""

from hardwon.kernel import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
