"""The write path: intake, redact, merge, fingerprint, save."""
