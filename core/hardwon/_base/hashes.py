"""Short, stable hashes for ids, digests and file names."""

import json


def short_hash(value: object, length: int) -> str:
    """The start of the SHA-256 of any value that JSON can hold."""
    import hashlib

    return hashlib.sha256(json.dumps(value, separators=(",", ":")).encode()).hexdigest()[:length]
