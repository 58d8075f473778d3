"""The write path: intake, redact, merge, fingerprint, save."""

from hardwon._base.lazy import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
