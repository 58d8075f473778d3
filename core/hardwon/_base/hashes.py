"""Short, stable hashes for ids, digests and file names."""

import json


def short_hash(value: object, length: int) -> str:
    """Return the first `length` hex digits of the SHA-256 of a JSON-serializable value."""
    import hashlib

    return hashlib.sha256(json.dumps(value, separators=(",", ":")).encode()).hexdigest()[:length]
