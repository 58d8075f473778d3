"""Copying lessons from the repositories that the config lists under `extends`."""
