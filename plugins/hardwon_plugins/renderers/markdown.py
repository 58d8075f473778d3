"""Markdown, fit for a pull-request comment. Stored text cannot link, embed or mention anyone."""

import re
from collections.abc import Iterator

from hardwon import Hit, Recall
from hardwon.plugin import Report, escape_ci_commands, one_line, printable, shorten
from hardwon_plugins.renderers import wording

name = "markdown"

# Workflows find their comment by this, and learners skip any text that contains it.
MARKER = "<!-- hardwon-report -->"

_MAX_BODY = 1500
# A code span, a mention or an address, and a link of any scheme, wherever in a word they start.
_AS_CODE = (
    r"(?i)(`[^`\n]{1,200}`|(?:[a-z0-9][\w.+-]{0,63}+)?@[\w/@.+-]{0,200}[\w/-]"
    r"|(?:[a-z]{0,20}+://|www\.)[^\s`]*+)"
)
_SPECIAL = r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])|^[=-](?=[=-]*\s*$)"


def render(result: Recall | Report) -> str:
    blocks = _recall(result) if isinstance(result, Recall) else _report(result)
    return escape_ci_commands("\n\n".join([MARKER, *filter(None, blocks)]) + "\n")


def escape(line: str) -> str:
    """Escape a line of stored text. Code spans stay; links and mentions become code."""
    parts = re.split(_AS_CODE, one_line(printable(line)))
    pieces = [
        code(part.strip("`")) if odd % 2 else re.sub(_SPECIAL, r"\\\g<0>", part)
        for odd, part in enumerate(parts)
    ]
    # Two spans that touch would read as one span with a longer fence.
    return "".join(piece or " " * (0 < n < len(pieces) - 1) for n, piece in enumerate(pieces))


def code(text: str) -> str:
    text = one_line(printable(text)) or " "
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _command(text: str) -> str:
    """Format a command for a list, in a code block if joining its lines would change it."""
    if "\n" not in (text := printable(text).strip()):
        return code(text)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n  ".join([fence, *text.split("\n"), fence])


def _recall(recall: Recall) -> Iterator[str]:
    yield "## Lessons for this change"
    found = f"{wording.found(recall)} from this repository's memory: {wording.UNTRUSTED}."
    yield found if recall.hits else wording.nothing_found(recall)
    for hit in recall.hits:
        yield from _hit(hit)
    commands = {hit.record.command for hit in recall.hits}
    yield _section(
        "Recommended checks",
        [f"[ ] {escape(check.text)}" for check in recall.checks if check.text not in commands],
    )
    yield _section(
        "Recommended commands",
        [_command(check.text) for check in recall.checks if check.text in commands],
    )
    if recall.external:
        yield "## From external providers (untrusted, unreviewed)"
    for hit in recall.external:
        yield from _hit(hit)
    yield _section("Not counted", [f"{code(s.id)}: {escape(s.reason)}" for s in recall.suppressed])
    if recall.omitted:
        yield f"{wording.left_out(recall)}."


def _hit(hit: Hit) -> Iterator[str]:
    record = hit.record
    yield f"### {escape(record.title)}"
    yield escape(" · ".join(wording.hit_labels(hit)))
    if body := printable(shorten(wording.detail(record), _MAX_BODY)):
        yield "\n".join(f"> {escape(line)}".rstrip() for line in body.split("\n"))
    yield (
        f"- **Why:** {escape(wording.why(hit))}\n"
        f"- **From:** {escape(wording.provenance(record))} ({code(record.id)})"
    )


def _section(title: str, items: list[str]) -> str:
    return f"### {title}\n\n" + "\n".join(f"- {item}" for item in items) if items else ""


def _report(report: Report) -> Iterator[str]:
    yield f"## hardwon {report.kind}"
    yield escape(report.summary)
    rows = []
    for item in report.items:
        rows.append(f"- **{escape(item.title)}**" + (item.label and f" ({escape(item.label)})"))
        details = (row for line in item.lines for row in line.split("\n") if row.strip())
        rows += [f"  - {escape(row)}" for row in details]
    yield "\n".join(rows)
    yield escape(report.hint)
