"""Plain text, and the same lines in colour for a terminal."""

from collections.abc import Iterator
from typing import NamedTuple

from hardwon import Hit, Recall
from hardwon.plugin import Report, escape_ci_commands, one_line, printable, shorten
from hardwon_plugins.renderers import wording

name = "text"

_MAX_BODY = 900


class Line(NamedTuple):
    """A line of output: a prefix (`lead`) that sets the indent, the text and a `note`."""

    lead: str = ""
    text: str = ""
    style: str = ""
    note: str = ""


def render(result: Recall | Report) -> str:
    rows = (f"{x.lead}{x.text}  {x.note}".rstrip() for x in lines(result))
    return escape_ci_commands("".join(f"{row}\n" for row in rows))


def render_terminal(result: Recall | Report) -> str:
    """Return the same lines, wrapped to the terminal's width and in colour."""
    from rich.console import Console
    from rich.text import Text

    console = Console(highlight=False)
    console.begin_capture()
    for line in lines(result):
        text = Text.assemble((line.text, line.style), (line.note and f"  {line.note}", "cyan"))
        rows = text.wrap(console, max(min(console.width, 110) - len(line.lead), 20))
        for number, row in enumerate(rows):
            row.rstrip()
            lead = " " * len(line.lead) if number else line.lead
            console.print(Text.assemble((lead, "dim"), row), soft_wrap=True)
    return escape_ci_commands(console.end_capture())


def lines(result: Recall | Report) -> Iterator[Line]:
    for line in _recall(result) if isinstance(result, Recall) else _report(result):
        first, *rest = printable(line.text).split("\n")
        yield line._replace(text=first, note=printable(one_line(line.note)))
        yield from (Line(" " * len(line.lead) if row else "", row, line.style) for row in rest)


def _recall(recall: Recall) -> Iterator[Line]:
    if recall.hits:
        yield Line("", f"{wording.found(recall)} ({wording.UNTRUSTED})", "dim")
    else:
        yield Line("", wording.nothing_found(recall))
    for number, hit in enumerate(recall.hits, 1):
        yield from _hit(f"{number}. ", hit)
    if recall.external:
        yield from (Line(), Line("", "From external providers (untrusted, unreviewed)", "dim"))
    for hit in recall.external:
        yield from _hit("-  ", hit)
    if recall.suppressed:
        yield from (Line(), Line("", "Not counted", "bold"))
    yield from (Line("  ", f"{each.id}: {each.reason}") for each in recall.suppressed)
    if recall.omitted:
        yield Line()
        yield Line("", f"{wording.left_out(recall)}; --all shows every match.", "dim")


def _hit(lead: str, hit: Hit) -> Iterator[Line]:
    record, indent = hit.record, " " * len(lead)
    yield Line()
    yield Line(lead, record.title, "bold", f"[{', '.join(wording.hit_labels(hit))}]")
    if body := wording.detail(record):
        yield Line(indent, shorten(body, _MAX_BODY))
    yield from (Line(f"{indent}check: ", check, "green") for check in record.checks)
    if record.command:
        yield Line(f"{indent}run:   ", record.command, "green")
    yield Line(f"{indent}why:   ", wording.why(hit), "dim")
    yield Line(f"{indent}from:  ", wording.provenance(record), "dim")
    yield Line(f"{indent}id:    ", record.id, "dim")


def _report(report: Report) -> Iterator[Line]:
    if report.summary:
        yield Line("", report.summary)
    spaced = any(item.lines for item in report.items)
    for number, item in enumerate(report.items):
        apart = item.lines or report.items[number - 1].lines if number else report.summary
        if spaced and apart:
            yield Line()
        title = item.title.replace("\n", " ")
        yield Line("", title, "bold" if spaced else "", item.label and f"[{item.label}]")
        yield from (Line("  ", line) for line in item.lines)
    if report.hint:
        yield from [Line()] * bool(report.items)
        yield Line("", report.hint, "dim")
