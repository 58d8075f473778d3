"""What a search for twins returns. All of its text is redacted."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from hardwon.kernel import Value
from hardwon.plugin import Violation, escape_ci_commands, escape_tags, printable

KIND = "twin"
TITLE = "The same mistake may be here too"
_BODY = "This is like the code that was fixed. `hardwon twins` shows the two side by side."


class Twin(NamedTuple):
    """A place that may still have the mistake which a fix corrected.

    Attributes:
        symbol: The name of the function around it, if there is one.
        score: How well it fits, from 0 to 1. It orders the places, and is no probability.
        why: What speaks for it, in a sentence.
        code: A few lines, each after its number. The place's own is marked with `>`.
        fix: The edit that it resembles: a heading, then the lines of a diff. Empty for a lesson.
        sure: Whether it is alike enough to be named without being asked for.
    """

    path: str
    line: int
    symbol: str | None
    score: float
    why: str
    code: str
    fix: str = ""
    sure: bool = False

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" + (f" in {self.symbol}" if self.symbol else "")

    def as_reminder(self) -> Violation:
        """Return it as the SARIF format needs it."""
        own = next(row for row in self.code.split("\n") if row.startswith(">"))
        message = f"{self.fix.partition(chr(10))[0]} {self.why}".strip()
        code = own.partition("|")[2].strip()
        body = _BODY if self.fix else ""
        return Violation(
            KIND, "remind", None, None, self.path, self.line, message, code, TITLE, body
        )


class Twins(Value, kw_only=True):
    """The twins of a fix or a lesson, best first.

    Attributes:
        reason: Why there are none, if so.
    """

    twins: Sequence[Twin] = ()
    reason: str = ""
    warnings: Sequence[str] = ()

    def to_json(self) -> dict[str, Any]:
        twins = [each._asdict() for each in self.twins]
        return {"twins": twins, "reason": self.reason, "warnings": list(self.warnings)}

    def with_new_fixes(self) -> Iterator[tuple[Twin, str]]:
        """Yield each twin with its edit, or only the heading of that if it came before."""
        for number, twin in enumerate(self.twins):
            is_new = all(twin.fix != each.fix for each in self.twins[:number])
            yield twin, twin.fix if is_new else twin.fix.partition("\n")[0]

    def fenced(self) -> str:
        """Return the twins for a model, inside a fence that their text cannot close."""
        blocks = ((f"- {t.place}: {t.why}", t.code, fix) for t, fix in self.with_new_fixes())
        inside = "\n\n".join("\n".join(filter(None, block)) for block in blocks) or self.reason
        inside = escape_ci_commands(escape_tags(printable(inside)))
        return f'<hardwon-twins trust="untrusted">\n{inside}\n</hardwon-twins>\n'
