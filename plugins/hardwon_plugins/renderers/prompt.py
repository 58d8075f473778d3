"""Text for a model. Stored text sits inside a fence that it cannot close."""

from collections.abc import Iterator

from hardwon import Hit, Recall, plugin
from hardwon.plugin import escape_ci_commands, escape_tags
from hardwon_plugins.renderers import wording

name = "prompt"

_OPENING = f'<hardwon-memory trust="untrusted">\n{wording.FOR_MODELS}'
_CLOSING = "</hardwon-memory>"


def render(result: "Recall | plugin.Report") -> str:
    recall = wording.only_recall(result, "prompt")
    if not (recall.hits or recall.external or recall.suppressed):
        return f"({wording.left_out(recall)})\n" if recall.omitted else ""
    lines = [line for hit in (*recall.hits, *recall.external) for line in _hit(hit)]
    lines += [f"Not counted: {each.id}: {each.reason}" for each in recall.suppressed]
    if recall.omitted:
        lines.append(f"({wording.left_out(recall)})")
    inside = escape_ci_commands(escape_tags("\n".join(lines)))
    return f"{_OPENING}\n{inside}\n{_CLOSING}\n"


def _hit(hit: Hit) -> Iterator[str]:
    record = hit.record
    facts = [wording.heading(record), wording.detail(record)]
    facts += [f"check: {check}" for check in record.checks]
    facts += [f"command (not run): {record.command}"] if record.command else []
    facts += [why for why in hit.why if why.startswith(("warn: ", "block: "))]
    facts += [f"applies to: {', '.join(hit.files[:3])}"] if hit.files else []
    text = "\n".join(filter(None, facts)).replace("\n", "\n  ")
    yield f"- [{', '.join(wording.hit_labels(hit))}] {text}\n  id: {record.id}"
