"""Markdown, fit for a pull-request comment. Stored text cannot link, embed or mention anyone."""

import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from hardwon import Hit, Recall
from hardwon.plugin import (
    Report,
    Violation,
    count,
    escape_ci_commands,
    one_line,
    printable,
    shorten,
)
from hardwon_plugins.renderers import findings, wording
from hardwon_plugins.renderers.findings import UNDONE_FIX, Findings

name = "markdown"

# Workflows find their comment by this, and learners skip any text that contains it.
MARKER = "<!-- hardwon-report -->"

_MAX_BODY = 1500
_MAX_REASON = 600
_MAX_PLACES = 10
_LABELS = {"block": "Blocks", "warn": "Warning", "remind": "Reminder"}
# GitHub refuses a comment of more than 65,536 characters.
_MAX_COMMENT_BYTES = 60_000
# A code span, a mention or an address, a link of any scheme, and the number of an issue (which
# GitHub would link, and notify), wherever in a word they start.
_AS_CODE = (
    r"(?i)(`[^`\n]{1,200}`|(?:[a-z0-9][\w.+-]{0,63}+)?@[\w/@.+-]{0,200}[\w/-]"
    r"|(?:[a-z]{0,20}+://|www\.)[^\s`]*+|(?:[\w.-]{1,40}+/[\w.-]{1,100}+)?#\d++\b|\bGH-\d++)"
)
_SPECIAL = r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])|^[=-](?=[=-]*\s*$)"


def render(result: Recall | Report) -> str:
    if isinstance(result, Recall):
        blocks = _recall(result)
    elif isinstance(result.data, Findings):
        blocks = _within_a_comment(_findings(result.summary, result.data))
    else:
        blocks = _report(result)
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


def _quote(text: str, length: int) -> str:
    lines = printable(shorten(text, length)).split("\n") if text.strip() else []
    return "\n".join(f"> {escape(line)}".rstrip() for line in lines)


def _hit(hit: Hit) -> Iterator[str]:
    record = hit.record
    yield f"### {escape(record.title)}"
    yield escape(" · ".join(wording.hit_labels(hit)))
    yield _quote(wording.detail(record), _MAX_BODY)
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


def _findings(summary: str, data: Findings) -> Iterator[str]:
    """Yield the guards' findings, then the undone fixes, the reminders and the lessons."""
    checked, groups = data.checked, findings.grouped(data.checked.findings)
    yield f"**hardwon:** {escape(summary)}"
    for title, undone in (("Guards", False), ("Undone fixes", True)):
        if some := [group for group in groups if (group[0].kind == UNDONE_FIX) == undone]:
            yield f"### {title}"
            yield from ("\n\n".join(filter(None, _finding(group, data))) for group in some)
    if data.reminders:
        yield "### Reminders\n\nThese never fail the check."
        yield from ("\n\n".join(filter(None, _finding(group, data))) for group in data.reminders)
    if data.more_reminders:
        more = count(data.more_reminders, "more reminder")
        yield f"… and {more}. `hardwon check --format json` lists all."
    waived = [
        f"{_place(each.path, each.line, data)}{escape(each.title)} ({escape(each.waiver or '')})"
        for each in checked.waived
    ]
    yield _section("Waived", _first_few(waived))
    yield _section("Not checked", _first_few([escape(each) for each in checked.skipped]))
    if data.lessons.hits:
        yield f"### Lessons\n\nFrom this repository's memory: {wording.UNTRUSTED}."
        yield from ("\n\n".join(filter(None, _lesson(hit, data))) for hit in data.lessons.hits)


def _finding(group: Sequence[Violation], data: Findings) -> Iterator[str]:
    first = group[0]
    label = _LABELS[first.action] + " (agent-written)" * first.advisory
    yield f"#### {label}: {escape(findings.heading(first))}"
    places = [
        _place(each.path, each.line, data)
        + escape(each.message)
        + (each.code and f"  \n  {code(each.code)}")
        for each in group
    ]
    yield "\n".join(f"- {place}" for place in _first_few(places))
    yield _quote(findings.reason(first), _MAX_REASON)
    is_named = not first.record_id or first.record_id in first.source
    source = [escape(first.source), "" if is_named else f"lesson {code(first.id)}"]
    lines = [f"**From:** {', '.join(filter(None, source))}"] if any(source) else []
    if first.action != "remind":
        lines.append(f"**To waive it:** {escape(findings.how_to_waive(first, data.branch))}")
    yield "  \n".join(lines)


def _lesson(hit: Hit, data: Findings) -> Iterator[str]:
    record = hit.record
    yield f"#### {escape(record.title)}"
    place = _place(*hit.place, data) if hit.place else ""
    yield place + escape(" · ".join(wording.hit_labels(hit)))
    yield _quote(wording.detail(record), _MAX_REASON)
    todo = [f"Check: {escape(check)}" for check in record.checks]
    todo += [f"Run:\n  {_command(record.command)}"] if record.command else []
    yield "\n".join(f"- {each}" for each in _first_few(todo))
    yield f"**From:** {escape(wording.provenance(record))}, lesson {code(record.id)}"


def _place(path: str | None, line: int | None, data: Findings) -> str:
    """Return a file and line, and a colon. It is a link if the files have an address."""
    if not path:
        return ""
    shown = code(f"{path}:{line}" if line else path)
    if data.files_url and line:
        shown = f"[{shown}]({data.files_url}/{quote(path, errors='replace')}#L{line})"
    return f"{shown}: "


def _first_few(rows: list[str]) -> list[str]:
    more = len(rows) - _MAX_PLACES
    return [*rows[:_MAX_PLACES], *([f"… and {more:,} more"] if more > 0 else [])]


def _within_a_comment(blocks: Iterable[str]) -> Iterator[str]:
    """Yield the first blocks, as many as fit into one comment."""
    size = 0
    for block in blocks:
        size += len(escape_ci_commands(block).encode("utf-8", "replace")) + 2
        if size > _MAX_COMMENT_BYTES:
            yield "… and more than fits here. `hardwon check --format json` lists every finding."
            return
        yield block
