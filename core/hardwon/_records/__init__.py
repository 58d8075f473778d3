"""A record and what can be decided about one alone: validation, scope, review steps, redaction."""
