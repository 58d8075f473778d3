"""Leads: evidence that an agent drafts lessons from, and the checks on its drafts."""
