"""Building records from unvalidated values. pydantic is imported only on first use."""

import re
from collections.abc import Mapping
from typing import Any

from hardwon._base.errors import InputError, Warn
from hardwon._base.hashes import short_hash
from hardwon._base.text import shorten
from hardwon._model.record import Record


def parse_record(
    values: Mapping[str, Any], name: str, warn: Warn | None = None, *, text: str = ""
) -> Record:
    """Validate values, such as front matter or a line of JSON, and return a record.

    With `warn`, a bad field is reported and left unset; without, it raises InputError. Messages
    start with `name`, and with the key's line where the source `text` is given.
    """
    from hardwon._model.schema import validate

    record, problems = validate(values, name)
    for key, problem in problems.items():
        if warn is None:
            raise InputError(f"{name}: {problem}")
        found = re.search(rf"(?im)^{key.removesuffix('s')}s? ?:", text)
        line = f":{text.count(chr(10), 0, found.start()) + 1}" if found else ""
        warn(f"{name}{line}: {problem}; treated as unset")
    return record


def mint_id(title: str, identity: object) -> str:
    """Return a readable id: a slug of the title, then a hash of `identity`."""
    import unicodedata

    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    slug = shorten(" ".join(re.findall("[a-z0-9]+", plain)), 40).rstrip("…").replace(" ", "-")
    return f"{slug or 'lesson'}-{short_hash(identity, 8)}"
