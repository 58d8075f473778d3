"""The Python API. Features and writes load on first use, so a recall pays for nothing else."""

from __future__ import annotations

import builtins
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

import hardwon_plugins as features
from hardwon import _write as write
from hardwon._api.arguments import LIST_ARGUMENTS, PathLike, as_list, split_values, warn_if_unknown
from hardwon._base.errors import HardwonError, NotFoundError, UsageError, ignore_warning
from hardwon._base.text import split_list
from hardwon._base.time import after
from hardwon._base.value import replace
from hardwon._kernel import Kernel
from hardwon._model.record import TIERS, Record, Status
from hardwon._model.results import Query, Recall, Subject
from hardwon._plugins.protocols import MemoryProvider
from hardwon._recall.budget import fit
from hardwon._recall.query import with_change
from hardwon._store.mutes import read_mutes, write_mutes
from hardwon._system.workspace import Workspace

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from hardwon import results
    from hardwon._model.report import Report
    from hardwon_plugins.learners.inputs import FileInput
    from hardwon_plugins.learners.intake import Input
    from hardwon_plugins.renderers.audience import Outsiders

Strings = str | Iterable[str]

# These are for the user and the user's agent. Any other format is made to be passed on.
OWN_FORMATS = ("text", "json", "prompt")


def open(
    root: PathLike = ".",
    *,
    providers: Sequence[MemoryProvider] = (),
    on_warning: Callable[[str], None] | None = None,
    on_progress: Callable[[str, int, int], None] | None = None,
    timeout: float | None = None,
) -> Memory:
    """Open the memory of the repository that holds the folder `root`.

    Args:
        root: Any folder of the repository. Relative paths in later calls are read from here.
        providers: Provider objects that you vouch for, so they need no `hardwon trust`. You close
            them. A provider stays on the caller's thread, with no deadline, and its records join
            the hits. The exception is one that has `search`: `recall(external=True)` asks it in
            a thread, beside the configured ones and under their deadline.
        on_warning: Gets the warnings of calls whose result has no `warnings` of its own.
            By default they go to the logger `hardwon`.
        on_progress: Gets a label, the number done and the total, during long work.
        timeout: Seconds that one call may spend on indexing. Past that it answers from what is
            indexed so far, and `complete` is false.
    """
    if not all(isinstance(getattr(provider, "name", None), str) for provider in providers):
        raise UsageError("a provider has no `name`; see hardwon.plugin.MemoryProvider")
    progress = on_progress or (lambda _label, _done, _total: None)
    warn = on_warning or _log
    return Memory(Kernel(root, warn, providers=providers, progress=progress, timeout=timeout))


def _log(warning: str) -> None:
    import logging

    logging.getLogger("hardwon").warning("%s", warning)


def _strings(values: Strings | PathLike | Iterable[PathLike]) -> list[str]:
    return [os.fspath(value) for value in as_list(values)]


def _tags_of(record: Record) -> set[str]:
    return {part.lower() for tag in record.tags for part in (tag, *split_list(tag))}


class Memory:
    """A repository's lessons. Get one from `hardwon.open`.

    It is safe to share between threads, and sees changes on disk without being opened again.

    Attributes:
        kernel: What features are built on. See `hardwon.kernel`.
        readers: Set by a command that writes for other people. `recall`, `list`, `check` and
            `render` then leave out what is private.
        private: Set by `--private`, as the default of `render`.
    """

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.readers: Outsiders | None = None
        self.private = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the index and the providers."""
        self.kernel.close()

    @property
    def workspace(self) -> Workspace:
        """Return the locations of the repository and the user's folders."""
        return self.kernel.workspace

    @property
    def root(self) -> Path:
        """Return the repository's root folder."""
        return self.kernel.workspace.root

    @property
    def complete(self) -> bool:
        """Return False if the `timeout` cut the last call's indexing short."""
        return self.kernel.complete

    def _split(self, name: str, values: PathLike | Iterable[PathLike]) -> builtins.list[str]:
        return split_values(name, values, self.workspace)

    # Reading

    def recall(
        self,
        task: str = "",
        *,
        files: PathLike | Iterable[PathLike] = (),
        diff: bool | str = False,
        routes: Strings = (),
        tags: Strings = (),
        limit: int | None = 5,
        budget: int | None = None,
        format: str = "prompt",
        explain: bool = False,
        external: bool = False,
        history: bool = False,
        from_ref: str | None = None,
    ) -> Recall:
        """Return the lessons that are most relevant to a change.

        Args:
            task: What is about to be done, in any words.
            files: The files that it touches. A folder stands for all of its files.
            diff: True adds what git sees as changed. A revision adds everything since the merge
                base with it, and takes the lessons as they stood there.
            routes: The URL paths that it touches.
            tags: Keep only records with all of these.
            limit: The maximum number of hits. None means no limit.
            budget: The maximum size of the result in bytes, when rendered in `format`.
            format: The format in which the budget is measured.
            explain: Say in `suppressed` why other matching records are not hits.
            external: Also ask the enabled, trusted external providers.
            history: Add commits from git's history, behind the lessons that clearly fit.
            from_ref: Take the committed lessons from this branch, tag or commit.
        """
        if (limit is not None and limit < 0) or (budget is not None and budget < 1):
            raise UsageError("a limit cannot be negative, and a budget must be at least 1 byte")
        warnings: list[str] = []
        routes, tags = self._split("routes", routes), dict.fromkeys(self._split("tags", tags))
        query = Query(task=task or "", routes=(*routes,), tags=(*tags,), limit=limit)
        files = self._split("files", files)
        query = with_change(query, self.workspace, files, diff, warnings.append)
        at = query.base if isinstance(diff, str) else None
        at, chosen = (at, False) if from_ref is None else (self.workspace.commit(from_ref), True)
        spare = len(self.readers.private) if self.readers else 0
        wide = replace(query, limit=limit and limit + spare)
        result = self.kernel.recall(wide, warnings.append, at=at, explain=explain, chosen=chosen)
        result = self.readers.recalled(result, limit) if self.readers else result
        wanted = {"history": history, "external": external}
        sources = [name for name in wanted if wanted[name]]
        result = self.kernel.revise(
            "extra_hits", "recall", result, query=query, sources=sources, warn=warnings.append
        )
        asked, branch = replace(query, code=""), self.workspace.branch
        subject = Subject(repository=self.root.name, branch=branch, query=asked, diff=diff)
        result = replace(result, subject=subject, warnings=tuple(dict.fromkeys(warnings)))
        if diff:
            result = self.kernel.revise("place_hits", "recall", result, query=query)
        if budget is None:
            return result
        result = fit(result, budget, lambda part: self.render(part, format))
        if not result.hits and (least := len(self.render(result, format).encode())) > budget:
            too_small = f"{format} takes {least:,} bytes without any lesson; raise the budget"
            result = replace(result, warnings=(*result.warnings, too_small))
        return result

    def get(self, id: str) -> Record:
        """Return the record with this id, or the only one whose id starts with it."""
        return self.kernel.get(id)

    def list(
        self,
        *,
        status: str | None = None,
        type: str | None = None,
        tier: str | None = None,
        tags: Strings = (),
        active: bool = False,
    ) -> builtins.list[Record]:
        """Return the records that match every filter, by id. `active` keeps what recall shows."""
        kernel = self.kernel
        records = kernel.marked(lambda index: index.records(type=type), kernel.warn)
        wanted = {tag.lower() for tag in self._split("tags", tags)}
        found = [
            record
            for record in records
            if status in (None, record.status)
            and (not active or (record.status == "approved" and not record.withheld))
            and tier in (None, record.tier)
            and (not wanted or wanted <= _tags_of(record))
        ]
        if not found and (status or tier or type or wanted):
            every = kernel.records(ignore_warning) if type else records
            warn_if_unknown("status", status, get_args(Status), kernel.warn)
            warn_if_unknown("tier", tier, {*TIERS, *(r.tier or "" for r in every)}, kernel.warn)
            warn_if_unknown("type", type, {record.type for record in every}, kernel.warn)
            for tag in sorted(wanted):
                warn_if_unknown("tag", tag, set[str]().union(*map(_tags_of, every)), kernel.warn)
        return self.readers.shown(found) if self.readers else found

    def render(
        self,
        result: Recall | Report,
        format: str = "text",
        *,
        terminal: bool = False,
        private: bool = False,
    ) -> str:
        """Render a result as text, markdown, json, sarif, prompt, html, or a plugin's format.

        With `terminal`, the format may add colour and wrap its lines. Formats other than text,
        json and prompt are for other people, and leave out private records unless `private`.
        """
        if format in OWN_FORMATS and not self.readers:
            return self.kernel.registry.render(result, format, terminal=terminal)
        from hardwon_plugins.renderers.audience import Outsiders, render_for

        readers = None if private or self.private else self.readers or Outsiders(self.kernel)
        return render_for(self.kernel, result, format, readers, terminal)

    # Writing

    def remember(
        self,
        text: str,
        *,
        title: str | None = None,
        type: str = "note",
        files: PathLike | Iterable[PathLike] = (),
        areas: Strings = (),
        routes: Strings = (),
        tags: Strings = (),
        severity: str | None = None,
        checks: Strings = (),
        command: str | None = None,
        anchors: Strings = (),
        supersedes: Strings = (),
        confidence: float | str | None = None,
        ttl: str | timedelta | None = None,
        branch: str | None = None,
        run: str | None = None,
        tier: str | None = None,
        by: Literal["person", "agent"] = "person",
        guards: Mapping[str, Any] | Iterable[Mapping[str, Any]] = (),
        lead: str | None = None,
        quote: str | None = None,
        twins: Strings = (),
    ) -> Record:
        """Store a lesson, with secrets redacted, and return its record.

        A person's lesson is active at once, in the project tier unless `tier` says otherwise.
        An agent's is private to this user; with `tier="project"` it becomes a proposal.
        `ttl`, such as `7d`, makes it expire. `branch` is the current one by default.
        A guard is a mapping as in the file, such as `{"protect": True, "action": "block"}`.
        With a `lead`'s id and a `quote` from it, the lesson is a draft: always an agent's proposal,
        and refused unless the quote is in the lead, the scope exists, and it holds no secret.
        A draft's `twins` are places that still have the mistake, each as `PATH:LINE reason`.
        """
        replaced = [self.get(id).id for id in self._split("supersedes", supersedes)]
        if replaced and by == "agent" and tier != "project" and lead is None:
            raise UsageError('an agent can only propose to supersede a record; use tier="project"')
        lists = {"files": files, "areas": areas, "routes": routes, "tags": tags, "anchors": anchors}
        values: dict[str, Any] = {name: self._split(name, given) for name, given in lists.items()}
        values |= {"checks": _strings(checks), "command": command}
        values |= {"body": text, "title": title, "type": type, "severity": severity}
        values |= {"supersedes": replaced, "confidence": confidence}
        values["guards"] = [guards] if isinstance(guards, Mapping | str) else list(guards or ())
        values |= {"expires": after(ttl) if ttl else None, "origin": {"branch": branch, "run": run}}
        if lead is None and quote is None and not twins:
            record = write.new_record(self.kernel, values, tier, by)
            return self._saved(write.save_once(self.kernel, record, by))
        if not (lead and quote):
            raise UsageError("a draft needs both its lead's id and a quote from that lead")
        if tier not in (None, "project"):
            raise UsageError("a draft from a lead is a proposal for the team; leave out the tier")
        return self._saved(features.leads.draft(self.kernel, values, lead, quote, _strings(twins)))

    def _saved(self, record: Record) -> Record:
        self.kernel.emit("record_saved", record=record)
        return record

    def edit(self, id: str, **fields: Any) -> Record:
        """Change some fields of a record. One that was approved in review needs approval again."""
        fields = {write.field_name(key): value for key, value in fields.items()}
        for name in fields.keys() & LIST_ARGUMENTS:
            if isinstance(fields[name], str | builtins.list | tuple):
                fields[name] = self._split(name, fields[name])
        return self._saved(write.edit(self.kernel, id, fields))

    def forget(
        self, id: str | None = None, *, branch: str | None = None, run: str | None = None
    ) -> builtins.list[Record]:
        """Delete one record, or all that a branch or a run wrote, and return them."""
        return write.forget(self.kernel, id, branch, run)

    def learn(
        self,
        *inputs: Input,
        git: bool = False,
        apply: bool = False,
        approve: bool = False,
        tier: str = "private",
        actor: str | None = None,
        kind: str | None = None,
        commits: int | None = None,
        limit: int | None = None,
    ) -> results.Learned:
        """Find lessons in files, folders and binary streams and, with `git`, in the history.

        Nothing is written without `apply`. Proposals then wait in `tier`, unless you `approve`.
        `kind` names the learner, such as "postmortem", for inputs whose kind is in doubt.
        `git` takes the best `limit` lessons (25) from the newest `commits` commits (5,000).
        """
        skipped: tuple[str, ...] = ()
        history = None
        if git:
            try:
                found, read = features.history.learn_from_history(self.kernel, commits, limit)
                inputs, history = (*inputs, *found), read._asdict()
            except HardwonError as error:
                if not inputs:
                    raise
                skipped = (f"nothing was learned from git's history: {error}",)
        elif commits is not None or limit is not None:
            raise UsageError("--commits and --limit are about git's history; add --git")
        tier = write.check_tier(tier)
        learned = features.learners.learn(
            self.kernel, inputs, apply=apply, approve=approve, tier=tier, actor=actor, kind=kind
        )
        return replace(learned, warnings=(*skipped, *learned.warnings), history=history)

    def import_records(
        self, *inputs: Input, apply: bool = False, tier: str | None = None
    ) -> results.Learned:
        """Import JSON Lines or another tool's store. Nothing is written without `apply`."""
        tier = tier and write.check_tier(tier)
        learned, pins = features.learners.import_records(
            self.kernel, inputs, apply=apply, tier=tier
        )
        return features.sessions.with_pins(self.kernel, learned, pins) if pins else learned

    # Leads

    def leads(
        self,
        *inputs: FileInput,
        git: bool = False,
        sessions: bool = False,
        rules: bool = False,
        days: int | None = None,
        limit: int = 10,
    ) -> results.Leads:
        """Return evidence for an agent to draft lessons from, best first.

        Args:
            inputs: Documents and GitHub's JSON of review threads: files, folders or binary streams.
            git: Read the history. This is the default if no other source is named.
            sessions: Read this user's Claude Code and Codex transcripts of this repository.
            rules: Read the rule files, and give a lead for each passage.
            days: Take only the fixes of the last so many days.
            limit: The maximum number of leads.
        """
        return features.leads.LeadFinder(self.kernel).find(
            inputs, limit, days, git=git, sessions=sessions, rules=rules
        )

    def next_lead(self, *, rules: bool = False) -> results.Leads:
        """Return at most one lead: a rule, or the best that `leads` has listed, or one from git."""
        return features.leads.LeadFinder(self.kernel).next(rules=rules)

    def skip_lead(self, id: str, *, reason: str = "") -> None:
        """Decide that a lead holds no lesson, so that it does not come back in this clone."""
        features.leads.skip(self.kernel, id, reason)

    # Muting, for this user alone

    def mute(self, id: str) -> Record:
        """Keep a record out of this user's recalls and sessions. Its guards still apply."""
        record = self.get(id)
        with self.kernel.locked():
            write_mutes(self.workspace, read_mutes(self.workspace) | {record.id})
        return record

    def unmute(self, id: str) -> str:
        """Undo `mute`, even if the record is gone, and return the whole id."""
        with self.kernel.locked():
            muted = read_mutes(self.workspace)
            starting = [each for each in muted if id and each.startswith(id)]
            whole = id if id in muted else starting[0] if len(starting) == 1 else self.get(id).id
            if whole not in muted:
                raise NotFoundError(f"{whole} is not muted; `hardwon doctor` shows what is")
            write_mutes(self.workspace, muted - {whole})
        return whole

    def muted(self) -> builtins.list[str]:
        """Return the ids that this user has muted."""
        return sorted(read_mutes(self.workspace))

    # Reviewing. The actor is git's user by default, and an impossible step is a LifecycleError.

    def approve(
        self,
        id: str,
        *,
        actor: str | None = None,
        reason: str = "",
        evidence: Strings = (),
        digest: str | None = None,
        guards_digest: str | None = None,
    ) -> Record:
        """Approve a record and share it.

        With `digest`, only if its text is unchanged. With `guards_digest`, only if its guards are
        too; the empty string stands for no guards.
        """
        return write.step(
            self.kernel, "approve", id, actor, reason, _strings(evidence), digest, guards_digest
        )

    def reject(
        self, id: str, *, actor: str | None = None, reason: str = "", evidence: Strings = ()
    ) -> Record:
        """Reject a proposal. It is kept, so that it is not proposed again."""
        return write.step(self.kernel, "reject", id, actor, reason, _strings(evidence))

    def supersede(
        self, id: str, *, actor: str | None = None, reason: str = "", evidence: Strings = ()
    ) -> Record:
        """Retire a record that a newer one replaces."""
        return write.step(self.kernel, "supersede", id, actor, reason, _strings(evidence))

    def expire(
        self, id: str, *, actor: str | None = None, reason: str = "", evidence: Strings = ()
    ) -> Record:
        """Retire a record that was true and no longer is."""
        return write.step(self.kernel, "expire", id, actor, reason, _strings(evidence))

    def revoke(
        self, id: str, *, actor: str | None = None, reason: str = "", evidence: Strings = ()
    ) -> Record:
        """Retire a record that was wrong."""
        return write.step(self.kernel, "revoke", id, actor, reason, _strings(evidence))

    def promote(
        self, id: str, *, actor: str | None = None, reason: str = "", evidence: Strings = ()
    ) -> Record:
        """Propose a private note for the project tier."""
        return write.step(self.kernel, "promote", id, actor, reason, _strings(evidence))

    def quarantine(
        self,
        id: str | None = None,
        *,
        branch: str | None = None,
        run: str | None = None,
        restore: bool = False,
        actor: str | None = None,
        reason: str = "",
    ) -> builtins.list[Record]:
        """Exclude one record, or a branch's or a run's, from recall; or `restore` them."""
        action = "restore" if restore else "quarantine"
        if id:
            return [write.step(self.kernel, action, id, actor, reason)]
        return write.step_all(self.kernel, action, branch, run, actor, reason)

    def undoable(self) -> AbstractContextManager[None]:
        """Return a context whose review steps and edits `undo` takes back together."""
        return write.undoable(self.kernel)

    def undo(self) -> builtins.list[Record]:
        """Take back the last step of `review` or `undoable`, and return the restored records."""
        return write.undo(self.kernel)

    def conflicts(self) -> builtins.list[results.Conflict]:
        """Find duplicates, contradictions, overlaps and opposites in proposals and lessons."""
        return features.upkeep.find_conflicts(self.kernel)

    def report_wrong(self, id: str, reason: str) -> None:
        """Put an active lesson before this clone's user in `review`, and change nothing else."""
        features.upkeep.report_wrong(self.kernel, self.get(id), reason)

    def reported(self) -> dict[str, str]:
        """Map each reported lesson's id to the reason, until it is confirmed, edited or retired."""
        return features.upkeep.open_reports(self.kernel)

    def unreadable(self) -> builtins.list[str]:
        """Return the problem with each lesson file that is unreadable or has conflict markers."""
        return self.kernel.unreadable()

    def resolve_merges(self) -> builtins.list[Record]:
        """Settle each git conflict between two copies of one lesson, keeping both trails."""
        with self.kernel.locked():
            return [self.kernel.save(each, replacing=each) for each in self.kernel.mergeable()]

    def verify(
        self, *, diff: bool | str = False, update: bool = False
    ) -> builtins.list[results.Verdict]:
        """Check whether each lesson's code has moved, changed or gone.

        With `diff`, report only what that change made stale. With `update`, follow the moves.
        """
        return features.upkeep.verify_records(self.kernel, diff=diff, update=update)

    def verify_instructions(self) -> results.InstructionCheck:
        """Find the paths, make targets and scripts in rule files that once existed and are gone."""
        return features.rule_files.verify_instructions(self.kernel)

    def confirm(self, id: str, *, actor: str | None = None, reason: str = "") -> Record:
        """Record that a lesson is still true of its changed code."""
        return features.upkeep.confirm(self.kernel, id, actor, reason)

    def replay(self, *, limit: int | None = None, diff: bool = False) -> results.Replay:
        """Measure what recall would have found on this repository's own history.

        With `diff`, recall is also given each commit's diff as the pending change.
        """
        return features.history.replay_history(self.kernel, limit=limit, diff=diff)

    def index_history(self, *, rebuild: bool = False, wait: bool = True) -> results.Coverage | None:
        """Index every commit, and return how much of the history the index then holds.

        If another process is indexing, wait for it or, without `wait`, return None at once.
        """
        return features.history.CommitIndexer(self.kernel).finish(rebuild=rebuild, wait=wait)

    # Guards

    def check(
        self,
        *,
        diff: bool | str = False,
        staged: bool = False,
        command: str | None = None,
        from_ref: str | None = None,
    ) -> results.Checked:
        """Run the guards on the uncommitted change, and look for fixes that it undoes.

        Args:
            diff: A revision checks everything since the merge base with it, by its guards.
            staged: Check only what is staged.
            command: Check this shell line instead. It is not run.
            from_ref: Take the committed guards from this branch, tag or commit.
        """
        base = diff if isinstance(diff, str) else None
        checked = features.guards.check_guards(
            self.kernel, base=base, staged=staged, command=command, from_ref=from_ref
        )
        return self.readers.checked(checked) if self.readers else checked

    def prove(
        self, id: str, *, fix: str | None = None, commits: int = 300, examples_only: bool = False
    ) -> results.Proof:
        """Try a lesson's guards on their examples, the last `commits` commits and today's code.

        `fix` is the commit that fixed the bug. By default it is the one the lesson came from.
        """
        return features.guards.prove_guards(
            self.kernel, self.get(id), fix=fix, commits=commits, examples_only=examples_only
        )

    def guard_counts(self) -> builtins.list[results.GuardCount]:
        """Return how often each guard fired and was waived in this worktree, the noisiest first."""
        return features.guards.read_counts(self.workspace.cache)

    # Twins

    def twins(
        self,
        commit: str | None = None,
        *,
        diff: bool | str = False,
        lesson: str | None = None,
        limit: int = 10,
    ) -> results.Twins:
        """Return other places that may still have the mistake which a fix corrected, best first.

        The fix is the uncommitted change, a `commit`, or everything since the merge base with the
        revision `diff`. With a `lesson`'s id, they are today's matches of its guards and cues.
        """
        return features.twins.find_twins(self.kernel, commit, diff, lesson, limit)

    # Agents

    def session(
        self,
        id: str | None = None,
        *,
        budget: int | None = None,
        instructions: bool = True,
        loaded: Collection[str] = (),
    ) -> results.Session:
        """Start an agent's session, or resume the one with this `id` from any process.

        Args:
            id: Any text that names the session. The default is a new random id.
            budget: The maximum size in bytes of the prefix, and of each tail.
            instructions: Whether the prefix holds instruction files such as AGENTS.md.
            loaded: Patterns of files that the host loads itself. Lessons from them are not sent.
                With `@` before it, a pattern stands for what those files import.
        """
        return features.sessions.Session(
            self.kernel, id, budget=budget, instructions=instructions, loaded=loaded
        )

    def tools(self) -> results.Tools:
        """Return tools for a model (JSON Schemas and a dispatcher), with an agent's permissions."""
        return features.tools.Tools(self)

    @property
    def pins(self) -> results.Pins:
        """Manage the files that are included in every session's context."""
        return features.sessions.Pins(self.kernel)

    @property
    def notes(self) -> results.Notes:
        """Add and list team notes, and append lines to instruction files."""
        return features.sessions.Notes(self.kernel)

    @property
    def extensions(self) -> results.Extensions:
        """List, trust, search and sync plugins and external providers."""
        return features.sharing.Extensions(self.kernel)

    @property
    def sharing(self) -> results.Sharing:
        """Read the sources under `extends`, and refresh the snapshots of shared providers."""
        return features.sharing.Sharing(self.kernel)
