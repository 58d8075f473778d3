"""The learner for every input of CodeDecay's `memory-learn` and `memory learning` commands."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from hardwon import InputError
from hardwon.plugin import Proposal, Signal
from hardwon_plugins.compat.codedecay import product, signals
from hardwon_plugins.compat.codedecay.entries import Entry, has_list, open_input, top_level_fields
from hardwon_plugins.compat.codedecay.events import event_proposal
from hardwon_plugins.compat.codedecay.store import STORE_KEYS, merge_key, merge_records

# Each list that an input may have, and the function that learns from one of its items.
_READERS: dict[str, Callable[..., list[Proposal]]] = {
    "ciFailures": signals.from_ci_failure,
    "pullRequests": signals.from_pull_request,
    **dict.fromkeys(("incidents", "incidentMarkdowns"), signals.from_incident),
    **dict.fromkeys(("reports", "codeDecayReports"), signals.from_report),
    **dict.fromkeys(("failOnReports", "blockedReports"), signals.from_report),
    **dict.fromkeys(("productReports", "productVerificationReports"), product.from_report),
    "productTargetReports": product.from_report,
}
_INCIDENT_FILES = "incidentMarkdownFiles"


class CodeDecayLearner:
    name = "codedecay"
    description = "CodeDecay's reports, and its JSON of failures, pull requests and incidents"

    def understands(self, signal: Signal) -> float:
        fields = top_level_fields(signal)
        if str(fields.get("tool")).strip().lower() == "codedecay" or _is_event(signal):
            return 0.95
        # Many tools have a list called `reports`, so its items have to look like CodeDecay's.
        reports = fields.get("reports")
        has_reports = isinstance(reports, list) and any(map(_is_report, reports))
        if has_reports or has_list(signal, {*_READERS, _INCIDENT_FILES} - {"reports"}):
            return 0.9
        return 0.6 if "version" in fields and has_list(signal, STORE_KEYS) else 0

    def learn(self, signal: Signal) -> Iterator[Proposal]:
        with open_input(signal, self.description) as root:
            if _is_event(signal):
                yield event_proposal(root, signal.workspace.user)
            else:
                yield from _merge_duplicates(_proposals(root, signal))
            if any(root.raw(key) for key in STORE_KEYS):
                signal.warn(
                    f"{signal.name}: holds finished records, which `learn` skips; "
                    "add them with `hardwon import`"
                )


def _is_event(signal: Signal) -> bool:
    return {"kind", "sourceevidenceids"} <= top_level_fields(signal).keys()


def _is_report(value: object) -> bool:
    return isinstance(value, dict) and bool({"findings", "targets"} & {k.lower() for k in value})


def _proposals(root: Entry, signal: Signal) -> Iterator[Proposal]:
    if root.text("tool").lower() == "codedecay":
        yield from signals.from_report(root, signal)
    for key, read in _READERS.items():
        yield from chain.from_iterable(root.each(key, partial(read, signal=signal)))
    for path in root.texts(_INCIDENT_FILES, "path"):
        try:
            file = signal.sibling(path)
            incident = Entry({"markdown": file.text, "path": file.name}, root.reading, path)
            yield from signals.from_incident(incident, signal)
        except InputError as error:
            root.reading.skipped.append(str(error))


def _merge_duplicates(proposals: Iterable[Proposal]) -> Iterator[Proposal]:
    groups = defaultdict(list)
    for proposal in proposals:
        record = proposal.record
        # Areas are guessed from a message, and the same failure is not always worded alike.
        key = merge_key(replace(record, areas=()) if record.files or record.routes else record)
        key += record.body if record.title == signals.UNTITLED else ""
        groups[key].append(proposal)
    for key, group in groups.items():
        yield Proposal(merge_records([each.record for each in group]), group[0].why, key)
