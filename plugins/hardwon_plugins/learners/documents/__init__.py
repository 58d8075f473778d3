"""Helpers for learning from documents: their outline, sentences, dates and scope."""
