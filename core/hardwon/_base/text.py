"""Decoding, cleaning and splitting text."""

import codecs
import json
import re

from hardwon._base.errors import InputError

# UTF-16 and binary data can be valid UTF-8 too. Unlike a stray NUL, theirs are next to others.
_NOT_UTF_8 = rb"(?s)\x00.?[\x00-\x08\x0e-\x1a]"
_BLOCK = 1024

# A terminal's escape sequences: colours and movement, strings such as titles and links, and
# the short ones that choose a character set or save the cursor.
ESCAPES = (
    r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]"
    r"|(?:\x1b[]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x90\x98\x9c-\x9f\n]*+(?:[\x07\x9c]|\x1b\\)"
    r"|\x1b(?:[#%()*+][0-~]|[78=>cDEM])"
)
# Control, invisible and bidirectional characters.
HIDDEN = (
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f"
    r"\ud800-\udfff\ufeff\ufff9-\ufffb\U000e0000-\U000e01ef]"
)
# Joiners, fillers and variation selectors show nothing either, but scripts and emoji need them.
JOINERS = (
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180d\u180f\u200c\u200d\u3164\ufe00-\ufe0f\uffa0"
    r"\ufff0-\ufff8\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    r"\U000e01f0-\U000e0fff]"
)
_ANGLE_BRACKETS = "<＜﹤"
_RESERVED_TAGS = ("|", "hardwon", "system", "/hardwon", "/system")


def detect_encoding(data: bytes, *, whole: bool = True) -> str | None:
    """Return the encoding of a file, or of its start if not `whole`. Return None if it is binary.

    The codec neither adds nor drops a byte order mark, so it can also write the file back.
    """
    start = 0
    try:
        codecs.utf_8_decode(data, "strict", whole)
        if b"\0" not in data or not re.search(_NOT_UTF_8, data):
            return "utf-8"
    except UnicodeDecodeError as error:
        text = data.decode("utf-8", "replace")
        if len(text) - len(text.encode("ascii", "ignore")) > 3 * text.count("\ufffd"):
            return "utf-8"  # For one damaged byte, chardet would garble all the other letters.
        start = error.start // _BLOCK * _BLOCK  # A long run of ASCII would tell chardet nothing.

    import chardet  # Its first call takes 100 ms, which no hook should pay for UTF-8.

    encoding = chardet.detect(
        data[start:].replace(b"\x1b[", b"  "),  # It takes colour codes for binary data.
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    if encoding in ("utf-16", "utf-32"):
        return f"{encoding}-le" if data[0] == 0xFF else f"{encoding}-be"
    return encoding and encoding.removesuffix("-sig")


def decode(data: bytes, name: str) -> str:
    """Decode `data` and normalize line ends to `\\n`. Raise InputError about `name` if binary."""
    encoding = detect_encoding(data)
    if encoding is None:
        raise InputError(f"{name}: this is binary data, not text; save it as UTF-8")
    text = data.decode(encoding, "replace").lstrip("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """Remove escape codes, control characters, and invisible or bidirectional characters."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(f"{ESCAPES}|{HIDDEN}", "", text)


def escape_tags(text: str, *, keep_markup: bool = False) -> str:
    """Return printable text that cannot close the tag around it, or pass for a host's tag.

    Every closing tag is escaped. With `keep_markup`, only hardwon's and the hosts' are.
    """
    text = printable(text)
    if not any(bracket in text for bracket in _ANGLE_BRACKETS):
        return text
    reserved = _RESERVED_TAGS if keep_markup else (*_RESERVED_TAGS, "/")

    def escape(tag: re.Match[str]) -> str:
        return f"&lt;{tag[1]}" if _visible_start(tag[1]).startswith(reserved) else tag[0]

    return re.sub(f"[{_ANGLE_BRACKETS}]([^{_ANGLE_BRACKETS}]*)", escape, text)


def escape_ci_commands(text: str) -> str:
    """Put a backslash into what a CI runner would obey, such as `::error::` or `##[error]`."""
    if "##" in text:  # Runners look for this form anywhere in a line.
        text = re.sub(r"(?i)(##(?:vso|teamcity)?)\[", r"\1\\[", text)
    if "::" in text:
        text = re.sub(r"(?m)^([^\S\n]*+)(?=::[^\n]*::)", r"\1\\", text)
    return text


def _visible_start(text: str) -> str:
    """Return the first characters as plain lower case, without blanks, joiners and accents."""
    if not text.isascii():
        import unicodedata

        letters = unicodedata.normalize("NFKD", re.sub(JOINERS, "", text))
        text = "".join(char for char in letters if unicodedata.category(char)[0] not in "CM")
    return "".join(text.split())[: max(map(len, _RESERVED_TAGS))].lower()


def shorten(text: str, length: int) -> str:
    """Truncate `text` to at most `length` characters, between words if possible."""
    if len(text) <= length:
        return text
    start = text[: max(length - 1, 0)]
    space = start.rfind(" ", length // 2)
    return (start[:space] if space > 0 else start).rstrip(" \n,;:") + "…"


def one_line(text: str) -> str:
    """Replace each run of white space with a single space."""
    return " ".join(text.split())


def count(number: int, noun: str) -> str:
    """Return a number with its noun, such as `1 lesson` or `2 lessons`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def as_text(value: object) -> str:
    """Return a string unchanged, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, default=str)


def split_list(text: str) -> list[str]:
    """Split `a, b` at its commas, except those inside braces, brackets or quotes."""
    items, depth, quote, start = [], 0, "", 0
    for match in re.finditer(r"""[][{}(),"']""", text):
        char = match[0]
        if quote:
            quote = "" if char == quote else quote
        elif char in "\"'":
            before = text[max(start, match.start() - 8) : match.start()]
            quote = "" if before.strip() else char
        elif char != ",":
            depth = depth + 1 if char in "[{(" else max(depth - 1, 0)
        elif not depth:
            items.append(text[start : match.start()])
            start = match.end()
    return [item for raw in [*items, text[start:]] if (item := unquote(raw.strip()))]


def unquote(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text
