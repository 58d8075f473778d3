"""Every input of CodeDecay's `memory-learn`, and the input of its `memory learning`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from hardwon import InputError
from hardwon.plugin import Proposal, Signal
from hardwon_plugins.compat.codedecay.entries import Entry
from hardwon_plugins.compat.codedecay.events import proposed_event
from hardwon_plugins.compat.codedecay.learner import history, product
from hardwon_plugins.compat.codedecay.learner.inputs import STORED, has_any, opened, top_level
from hardwon_plugins.compat.codedecay.sections import merge_key, united


def _report(report: Entry, signal: Signal) -> list[Proposal]:
    return history.findings(report, signal) + _product_report(report, signal)


def _product_report(report: Entry, signal: Signal) -> list[Proposal]:
    return product.targets(report, signal) if report.text("tool").lower() == "codedecay" else []


_LISTS: dict[str, Callable[[Entry, Signal], list[Proposal]]] = {
    "ciFailures": history.ci_failure,
    "pullRequests": history.pull_request,
    **dict.fromkeys(("incidents", "incidentMarkdowns"), history.incident),
    **dict.fromkeys(("reports", "codeDecayReports", "failOnReports", "blockedReports"), _report),
    **dict.fromkeys(
        ("productReports", "productVerificationReports", "productTargetReports"), _product_report
    ),
}
_FILES = "incidentMarkdownFiles"


class CodeDecayLearner:
    name = "codedecay"
    description = "CodeDecay's reports, and its JSON of failures, pull requests and incidents"

    def understands(self, signal: Signal) -> float:
        fields = top_level(signal)
        if str(fields.get("tool")).strip().lower() == "codedecay" or _is_event(signal):
            return 0.95
        if has_any(signal, {*_LISTS, _FILES} - {"reports"}):
            return 0.9
        # Many tools have a list of that name.
        reports = fields.get("reports")
        if isinstance(reports, list) and any(_is_report(each) for each in reports):
            return 0.9
        return 0.6 if "version" in fields and has_any(signal, STORED) else 0

    def learn(self, signal: Signal) -> Iterator[Proposal]:
        with opened(signal, self.description) as root:
            if _is_event(signal):
                yield event_proposal(root, signal.workspace.user)
            else:
                yield from _merged(_lessons(root, signal))
            if any(root.raw(key) for key in STORED):
                signal.warn(
                    f"{signal.name}: holds finished records, which `learn` leaves alone; "
                    "take those in with `hardwon import`"
                )


def event_proposal(entry: Entry, actor: str) -> Proposal:
    """The proposal in an input of `memory learning --action propose`."""
    return Proposal(proposed_event(entry, actor), "Proposed as a learning event")


def _is_event(signal: Signal) -> bool:
    return {"kind", "sourceevidenceids"} <= top_level(signal).keys()


def _is_report(value: object) -> bool:
    return isinstance(value, dict) and bool({"findings", "targets"} & {k.lower() for k in value})


def _lessons(root: Entry, signal: Signal) -> Iterator[Proposal]:
    if root.text("tool").lower() == "codedecay":
        yield from _report(root, signal)
    for key in _LISTS:
        yield from _listed(root, key, signal)
    for path in root.texts(_FILES, "path"):
        try:
            yield from history.incident_file(path, root, signal)
        except InputError as error:
            root.reading.skipped.append(str(error))


def _listed(root: Entry, key: str, signal: Signal) -> Iterator[Proposal]:
    for proposals in root.each(key, lambda entry: _LISTS[key](entry, signal)):
        yield from proposals


def _merged(proposals: Iterable[Proposal]) -> Iterator[Proposal]:
    namesakes = defaultdict(list)
    for proposal in proposals:
        record = proposal.record
        # Areas follow the wording of a message, and the same failure is not always worded alike.
        key = merge_key(replace(record, areas=()) if record.files or record.routes else record)
        key += record.body if record.title == history.UNTITLED else ""
        namesakes[key].append(proposal)
    for key, group in namesakes.items():
        yield Proposal(united([each.record for each in group]), group[0].why, key)
