"""Removing secrets from text, as a reader would see it and as it is stored."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from hardwon._base.text import ESCAPES, HIDDEN, JOINERS
from hardwon._model.redact_config import find_configured
from hardwon._model.redact_rules import ADDRESS_KINDS, LONG_WORD, RULES, WHOLE_QUERY
from hardwon._model.redact_tokens import find_tokens
from hardwon._model.redact_values import REDACTED

Finder = Callable[[str], Iterable[tuple[int, int, str]]]

_HINTS = {hint for rule in RULES for hint in rule.hints}
# Logs, JSON and XML spell out the escape character and invisible characters, or lose the former.
_SPELLED_OUT = (
    r"(?i:\\{1,2}(?:x1b|u001b|u\{1b\}|0?33|e)|\^\[|<?ESC>?|[␛←\ufffd]|%1b|&?#(?:x1b|27);?)"
    r"\[[\d;:?]*+[A-Za-z]|\[\d[\d;]*+m(?!\])"
    r"|(?i:\\{1,2}(?:u200[b-f]|u2060|ufeff|u00ad|xad)|&(?:shy|zwn?j|#820[345]|#x200[bcd]);)"
)
_ACCENTS = r"[\u0300-\u036f]"
_UNSEEN = f"{ESCAPES}|{_SPELLED_OUT}|{HIDDEN}|{JOINERS}|{_ACCENTS}"
_SIGNS_OF_UNSEEN = (r"[^ -~\n\t]", r"\[[\d;:?]*+[A-Za-z]", r"\\[uUx]", r"&#?\w++;")
# Other forms of plain characters. Each stands for exactly one, so that positions are kept.
_PLAIN_FORMS = {
    **{ord(char) + 0xFEE0: char for char in map(chr, range(33, 127)) if char not in "!(),:;?"},
    **dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " "),
    **dict.fromkeys(map(ord, "“”"), '"'),
    **dict.fromkeys([0x2010, 0x2011], "-"),
}


class _View:
    """A text without what a reader does not see, which knows where each character came from.

    With `joined`, what is unseen is dropped. Without, it is blanked, so it separates words.
    """

    def __init__(self, source: str, *, joined: bool) -> None:
        self.source = self.text = source
        self._starts, self._dropped = [0], [0]
        if any(re.search(sign, source) for sign in _SIGNS_OF_UNSEEN):
            self.text = re.sub(_UNSEEN, self._drop if joined else _blank, source)
        if not self.text.isascii():
            self.text = self.text.translate(_PLAIN_FORMS)

    @property
    def hides_something(self) -> bool:
        return len(self.text) < len(self.source)

    def _drop(self, match: re.Match[str]) -> str:
        self._starts.append(match.start() - self._dropped[-1])
        self._dropped.append(self._dropped[-1] + len(match[0]))
        return ""

    def _in_source(self, position: int) -> int:
        return position + self._dropped[bisect_right(self._starts, position) - 1]

    def without(self, spans: Iterable[tuple[int, int, str]]) -> str:
        """Return the source with each span of this view redacted. Overlapping spans are joined."""
        parts: list[str] = []
        done = 0
        for start, end, _ in sorted(spans):
            if (start := self._in_source(start)) >= done:
                parts += [self.source[done:start], REDACTED]
            done = max(done, self._in_source(end - 1) + 1)
        return "".join(parts) + self.source[done:]


def _blank(unseen: re.Match[str]) -> str:
    """Return blanks of the same length. A terminal's link or title is kept, on its own line."""
    if re.match(r"\x1b[]PX^_]|[\x90\x98\x9d-\x9f]", unseen[0]):
        return re.sub(rf"\x1b.|{HIDDEN}", lambda control: "\n" * len(control[0]), unseen[0])
    return " " * len(unseen[0])


def redact(
    text: str, *, addresses: bool = True, whole_queries: bool = False
) -> tuple[str, list[str]]:
    """Return `text` without its secrets, and the kinds removed. A second pass changes nothing.

    Colour codes and invisible characters hide no secret, and stay where they are outside one.
    The `redact` patterns in the config of the repository in use apply too.
    Without `addresses`, e-mail addresses and query strings stay: an instruction may need them.
    With `whole_queries`, harmless-looking parameters go too: those in a log are somebody's data.
    """
    kinds: dict[str, None] = {}
    for joined in (True, False):
        view = _View(text, joined=joined)
        for find in _finders(view.text.lower(), addresses, whole_queries):
            if spans := list(find(view.text)):
                kinds |= {kind: None for _, _, kind in spans}
                view = _View(view.without(spans), joined=joined)
        text = view.source
        # What is unseen may itself hold a secret, as a terminal's link does, or mark its edge.
        if not view.hides_something:
            break
    return text, list(kinds)


def _finders(lowered: str, addresses: bool, whole_queries: bool) -> Iterator[Finder]:
    yield lambda text: [*find_tokens(text), *find_configured(text, REDACTED)]
    hints = {hint for hint in _HINTS if hint in lowered}
    hints |= {LONG_WORD} if max(map(len, lowered.split()), default=0) >= 32 else set()
    for rule in (each for each in RULES if not hints.isdisjoint(each.hints)) if hints else ():
        if (addresses or rule.kind not in ADDRESS_KINDS) and re.search(rule.needs, lowered):
            yield (WHOLE_QUERY if whole_queries and rule.kind == WHOLE_QUERY.kind else rule).find
