"""Leads from rule files: one for each passage that tells an agent what to do."""

from collections.abc import Iterator

from hardwon import HardwonError
from hardwon.kernel import short_hash
from hardwon.plugin import Signal, one_line, redact
from hardwon_plugins import rule_files
from hardwon_plugins.leads.model import RULE, Lead, LeadSearch
from hardwon_plugins.learners.documents.prose import is_mandatory


class RuleLeads:
    name = "rules"

    def leads(self, search: LeadSearch) -> list[Lead]:
        workspace, found = search.workspace, list[Lead]()
        for path in rule_files.rule_files_among(
            workspace.root, workspace.files() if search.rules else ()
        ):
            try:
                found += _leads_in(Signal(workspace.require_inside(path), workspace, search.warn))
            except HardwonError as error:
                search.warn(str(error))
        return sorted(found, key=lambda lead: -lead.score)


def _leads_in(rule_file: Signal) -> Iterator[Lead]:
    for rule, scope, source in rule_files.rules_in(rule_file):
        passage = redact(rule.text)[0]
        about = [f"Under the heading: {rule.topic}"] if rule.topic else []
        about.append(f"Its file applies to: {', '.join(scope) or 'the whole repository'}")
        origin = {"quote": passage, "evidence": [rule_files.version_note(source)]}
        if source is not rule_file:
            origin["imported_by"] = rule_file.name
        # A rule that names code and forbids or demands something is the easiest to guard.
        names_code = "`" in passage and not rule.commands
        yield Lead(
            id=f"{RULE}-{short_hash(f'{sorted(scope)} {one_line(passage).lower()}', 10)}",
            kind=RULE,
            source=source.name,
            text="\n".join([passage, "", *about]),
            score=0.3 + 0.3 * names_code + 0.3 * is_mandatory(passage),
            origin=origin,
        )
