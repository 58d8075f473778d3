"""The search index over all providers, and the lock that guards writes."""
