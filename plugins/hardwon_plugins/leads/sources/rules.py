"""Leads from rule files: one for each passage that tells an agent what to do."""

from collections import defaultdict
from collections.abc import Sequence

from hardwon import HardwonError
from hardwon.kernel import short_hash
from hardwon.plugin import Signal, one_line, redact
from hardwon_plugins.leads.model import RULE, Lead, LeadSearch
from hardwon_plugins.learners.documents.prose import is_mandatory
from hardwon_plugins.rule_files.learner import Passage, passages_in
from hardwon_plugins.rule_files.names import rule_files_among
from hardwon_plugins.rule_files.passages import version_note


class RuleLeads:
    name = "rules"

    def leads(self, search: LeadSearch) -> list[Lead]:
        workspace, copies = search.workspace, defaultdict(list)
        paths = workspace.files() if search.rules else []
        for path in rule_files_among(workspace.root, paths):
            try:
                rule_file = Signal(workspace.require_inside(path), workspace, search.warn)
                for each in passages_in(rule_file):
                    copies[one_line(each.rule.text).lower().rstrip(".!。")].append(each)
            except HardwonError as error:
                search.warn(str(error))
        waiting = (each for each in copies.values() if not any(_id(p) in search.done for p in each))
        return sorted(map(_to_lead, waiting), key=lambda lead: -lead.score)


def _id(passage: Passage) -> str:
    text = one_line(redact(passage.rule.text)[0]).lower()
    return f"{RULE}-{short_hash(f'{sorted(passage.scope)} {text}', 10)}"


def _to_lead(copies: Sequence[Passage]) -> Lead:
    """Return one lead for a passage, from a file that applies everywhere if one holds it."""
    first = min(copies, key=lambda each: bool(each.scope))
    rule, source, passage = first.rule, first.source, redact(first.rule.text)[0]
    scopes = dict.fromkeys(", ".join(each.scope) for each in copies if first.scope)
    about = {
        "Under the heading": rule.topic,
        "Its file applies to": "; ".join(scopes) or "the whole repository",
        "It comes after": rule.before,
        "It introduces": rule.after,
    }
    origin = {"quote": passage, "evidence": [version_note(source)]}
    if source is not first.rule_file:
        origin["imported_by"] = first.rule_file.name
    # A rule that names code and forbids or demands something is the easiest to guard.
    names_code = "`" in passage and not rule.commands
    return Lead(
        id=_id(first),
        kind=RULE,
        source=source.name,
        text="\n".join([passage, "", *(f"{name}: {text}" for name, text in about.items() if text)]),
        score=0.3 + 0.3 * names_code + 0.3 * is_mandatory(passage),
        origin=origin,
    )
