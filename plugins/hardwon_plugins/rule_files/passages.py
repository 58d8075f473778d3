"""Check that the passage from which a lesson was learned still stands in its rule file."""

import contextlib
import hashlib
import re
from collections.abc import Sequence
from functools import cache, cached_property, partial

from hardwon import InputError, Record, git
from hardwon.plugin import Signal, Workspace, decode, printable, read_text, redact
from hardwon_plugins.anchors.findings import Finding
from hardwon_plugins.rule_files.names import LEARNED_FROM_RULES, is_rule_file

_MAX_VERSIONS = 100
_CLAUSE_END = r"[\n|:;：；。]|[.!?](?!\w)| [—–-] |#"
_MARKUP = r"\]\([^()\n]*\)|\]\[[^\]\n]*\]|</?\w+>|(?m:^\s*(?:[-*+] )?(?:\d+[.)]|\[[ xX]\]))"


def check_sources(workspace: Workspace, records: Sequence[Record]) -> dict[str, Finding]:
    """Return a finding for each lesson that was learned from a rule file here, by its id."""
    source = cache(partial(_Source, workspace))
    learned = (record for record in records if _is_from_rule_file(record))
    findings = {r.id: source(r.origin.source or "").check(r) for r in learned}
    return {id: finding for id, finding in findings.items() if finding}


def version_note(source: Signal) -> str:
    """Return the evidence that ties a lesson to this version of a rule file."""
    return f"{source.name} (sha256 {_Text(source.text).version})"


def _is_from_rule_file(record: Record) -> bool:
    if not (record.review and record.origin.source) or record.tier == "personal":
        return False
    reasons = (step.reason for step in record.review.trail[:1])
    by_learner = any(reason.startswith(LEARNED_FROM_RULES) for reason in reasons)
    of_rules = is_rule_file(record.origin.source) or "imported_by" in record.origin.extra
    return by_learner or (of_rules and bool(_versions_seen(record)))


class _Text:
    """A text as its clauses, so that wrapping, emphasis and links make no difference."""

    def __init__(self, text: str) -> None:
        self._text = text
        # The same hash that `learn` puts in a lesson's evidence.
        content = "".join(line.strip() for line in text.split("\n"))
        self.version = hashlib.sha256(content.encode("utf-8", "replace")).hexdigest()[:12]

    @cached_property
    def clauses(self) -> list[list[str]]:
        text = re.sub(_MARKUP, " ", printable(redact(self._text)[0]))
        words = (re.findall(r"[^\W_]+|…", each.lower()) for each in re.split(_CLAUSE_END, text))
        return list(filter(None, words))

    @cached_property
    def _joined(self) -> str:
        return "|" + "|".join("".join(clause) for clause in self.clauses) + "|"

    def contains(self, clause: list[str]) -> bool:
        """Return whether a whole clause is here, even if it runs over several lines."""
        ending = "" if "…" in clause else r"\|"
        words = clause[: clause.index("…")] if "…" in clause else clause
        return bool(re.search(r"\|" + r"\|?".join(words) + ending, self._joined))

    def closest(self, clause: list[str]) -> list[str]:
        """Return the clause itself if it is here, or else the one that is most like it."""
        if self.contains(clause):
            return clause
        ours = set(clause)
        return max(self.clauses, key=lambda c: len(ours & {*c}) / len(ours | {*c}), default=clause)


class _Source:
    """A rule file, as it is and as it was."""

    def __init__(self, workspace: Workspace, path: str) -> None:
        self._workspace, self._path = workspace, path

    def check(self, record: Record) -> Finding | None:
        """Return the state of a lesson's passage, or None if it no longer depends on one.

        That is so if the file was never here, or a person confirmed the lesson when it was stale.
        """
        path, seen = self._path, _versions_seen(record)
        steps = record.review.trail if record.review else ()
        if any({f"{path}: changed", f"{path}: gone"} & {*step.evidence} for step in steps):
            return None
        if self._now is None:
            was_here = git.log(self._workspace, "-1", under=[path])
            return Finding(path, "gone", note="its rule file is gone") if was_here else None
        passage = record.origin.extra.get("quote") or record.body or record.title
        clauses = _Text(str(passage)).clauses
        if self._now.version in seen or all(map(self._now.contains, clauses)):
            return Finding(path)
        # A reviewer may have reworded the lesson, so compare with the passage as it was then.
        if then := next((text for text in self._earlier if text.version in seen[-1:]), None):
            clauses = [then.closest(clause) for clause in clauses]
        missing = [clause for clause in clauses if not self._now.contains(clause)]
        if not missing:
            return Finding(path)
        similar = (2 * len({*c} & {*self._now.closest(c)}) >= len({*c}) for c in clauses)
        if any(similar):
            return Finding(path, "changed", note="the passage that it came from has changed")
        return Finding(path, "gone", note="the passage that it came from is gone")

    @cached_property
    def _now(self) -> _Text | None:
        try:
            return _Text(read_text(self._workspace.require_inside(self._path)))
        except InputError:
            return None

    @cached_property
    def _earlier(self) -> list[_Text]:
        real = self._workspace.display((self._workspace.root / self._path).resolve())
        commits = git.log(self._workspace, f"-{_MAX_VERSIONS}", under=[real])
        texts = []
        for commit in commits:
            data = git.read_blobs(self._workspace, commit.hash, [real]).get(real, b"")
            with contextlib.suppress(InputError):
                texts.append(_Text(decode(data, real)))
        return texts


def _versions_seen(record: Record) -> list[str]:
    """Return the versions of the source that the lesson was learned from."""
    pattern = re.escape(record.origin.source or "") + r" \(sha256 (\w+)\)"
    return [match[1] for item in record.origin.evidence if (match := re.fullmatch(pattern, item))]
