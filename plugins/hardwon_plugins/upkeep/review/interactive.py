"""The interactive review: show each queued record, and apply the reviewer's answer."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from hardwon import HardwonError, InputError, LifecycleError, NotFoundError, Record, UsageError
from hardwon.cli import Shell
from hardwon.kernel import replace
from hardwon.plugin import Item, Report, count, printable, shorten
from hardwon_plugins.guards.proof_text import proof_items
from hardwon_plugins.renderers.items import full
from hardwon_plugins.upkeep.commands import findings
from hardwon_plugins.upkeep.review.draft import changed_fields, run_editor, to_draft
from hardwon_plugins.upkeep.review.filters import source_of
from hardwon_plugins.upkeep.review.fix import fix_lines
from hardwon_plugins.upkeep.review.queue import REASON_TEXT, QueueItem, stale_verdicts
from hardwon_plugins.upkeep.review.suggestions import PathSuggester

_MAX_SHOWN = 3
_ACTIVE_REASONS = ("reported", "due", "stale")  # These lessons are already active, and may stay so.
_REJECT_ACTIONS = {
    **dict.fromkeys(("edited", "reported"), "revoke"),
    **dict.fromkeys(("proposed", "agent-written"), "reject"),
    **dict.fromkeys(("due", "stale"), "expire"),
}


class _Quit(Exception):
    """The reviewer quit, or the piped answers ran out."""


class _Undone(Exception):
    """The reviewer took back the last step."""


def reject_all(shell: Shell, items: Sequence[QueueItem], actor: str | None) -> list[Record]:
    """Reject the records, and warn of any that were decided on elsewhere meanwhile."""
    rejected = []
    for item in items:
        try:
            rejected.append(shell.memory.reject(item.record.id, actor=actor))
        except (LifecycleError, NotFoundError) as error:
            shell.warn(str(error))
    return rejected


class InteractiveReview:
    """One run through the queue. Each decision is saved at once, so stopping loses nothing.

    Attributes:
        decided: The records that were decided on, in their new state.
    """

    def __init__(self, shell: Shell, answers: Iterator[str], actor: str | None) -> None:
        self.decided: list[Record] = []
        self._shell, self._memory = shell, shell.memory
        self._answers, self._actor = answers, actor
        self._queue: Sequence[QueueItem] = ()
        self._place = 0
        self._last_step: int | None = None  # The place in the queue that `u` goes back to.
        self._suggester = PathSuggester(self._memory.workspace)
        self._conflicts = defaultdict(list)
        for conflict in self._memory.conflicts():
            for id in conflict.ids:
                self._conflicts[id].append(conflict)

    def run(self, queue: Sequence[QueueItem]) -> None:
        self._queue = queue
        while self._place < len(queue):
            item = queue[self._place]
            heading = f"{self._place + 1} of {len(queue)}: {REASON_TEXT[item.reason]}"
            try:
                if all(record.id != item.record.id for record in self.decided):
                    self._review(item, heading)
            except _Undone:
                continue
            except NotFoundError:
                self._print(f"{item.record.id} was deleted during the review.")
            except (_Quit, KeyboardInterrupt):
                click.echo()
                return
            self._place += 1

    def approve_all(self, queue: Sequence[QueueItem]) -> None:
        """Ask once about the records that were just listed, and approve them as one step."""
        click.secho(f"\n[a]pprove all {len(queue):,}  [q]uit > ", bold=True, nl=False)
        key = next(self._answers, "q")
        click.echo(printable(key))
        with self._memory.undoable():
            for item in queue if key == "a" else ():
                try:
                    self.decided.append(self._approve(item.record))
                except (LifecycleError, NotFoundError) as error:
                    self._shell.warn(str(error))

    def _review(self, item: QueueItem, heading: str) -> None:
        draft, shown = "", None
        paths = self._suggester.suggest(item.record, by_content=True) if item.scope_warning else []
        while (record := self._memory.get(item.record.id)).status == item.record.status:
            if record != item.record:
                verdict = item.verdict and stale_verdicts(self._memory).get(record.id)
                item = item._replace(record=record, verdict=verdict)
                item = item._replace(cue=None) if record.guards else item
            if record != shown:
                self._show(item, heading, paths)
                shown = record
            key = self._ask(item, len(paths))
            try:
                if key == "e":  # An invalid draft is kept, so that it can be fixed.
                    draft = run_editor(draft or to_draft(record))
                    self._apply_edit(record, changed_fields(record, draft))
                elif key.isdigit():
                    self._apply_edit(record, {"files": [*record.files, paths[int(key) - 1]]})
                elif key == "c" and item.cue and item.undecided:
                    self._apply_edit(record, {"guards": [{"cue": item.cue.pattern}]})
                elif key == "u":
                    self._undo()
                else:
                    self._decide(item, key)
                    return
                draft = ""
            except (InputError, LifecycleError, UsageError) as error:
                if not sys.stdin.isatty():  # Later piped answers assume that this step worked.
                    raise
                self._print(f"error: {error}" + ". Press e to continue your edit." * (key == "e"))
        self._print(f"{record.id} was {record.status} elsewhere during the review.")

    @contextmanager
    def _step(self) -> Iterator[None]:
        with self._memory.undoable():
            yield
        self._last_step = self._place

    def _undo(self) -> None:
        restored = {record.id for record in self._memory.undo()}
        self.decided = [record for record in self.decided if record.id not in restored]
        self._place, self._last_step = self._last_step or 0, None
        self._print("Undone.")
        raise _Undone

    def _same_source(self, item: QueueItem) -> list[QueueItem]:
        """Return this proposal and the later ones from its source. Skipped ones are left alone."""
        source, decided = source_of(item.record), {record.id for record in self.decided}
        rest = (each for each in self._queue[self._place :] if each.record.id not in decided)
        return [each for each in rest if each.undecided and source_of(each.record) == source]

    def _apply_edit(self, record: Record, fields: dict[str, Any]) -> None:
        if fields:
            with self._step():
                self._memory.edit(record.id, **fields)
        else:
            self._print("Nothing was changed.")

    def _decide(self, item: QueueItem, key: str) -> None:
        memory, record = self._memory, item.record
        if key == "s":
            return
        with self._step():
            if key == "x":
                rejected = reject_all(self._shell, self._same_source(item), self._actor)
                self.decided += rejected
                self._print(f"Rejected {count(len(rejected), 'record')} from {source_of(record)}.")
                return
            if key == "r":
                record = getattr(memory, _REJECT_ACTIONS[item.reason])(record.id, actor=self._actor)
            elif key == "c" and item.cue:
                edited = memory.edit(record.id, guards=[{"cue": item.cue.pattern}])
                shown = replace(record, guards=edited.guards)
                record = edited if edited.guards_approved else self._approve(shown)
            elif item.reason in _ACTIVE_REASONS:
                record = self._confirm(item)
            else:
                record = self._approve(record)
        self.decided.append(record)
        self._print(f"{record.status.capitalize()}.")

    def _approve(self, record: Record) -> Record:
        """Approve a record, unless its text or its guards changed after they were shown."""
        guards = record.guards_digest or ""
        return self._memory.approve(
            record.id, actor=self._actor, digest=record.digest, guards_digest=guards
        )

    def _confirm(self, item: QueueItem) -> Record:
        """Confirm that an active lesson is still true, unless it changed after it was shown."""
        memory, record = self._memory, item.record
        if record.edited:
            record = self._approve(record)
        elif memory.get(record.id).digest != record.digest:
            raise LifecycleError(f"{record.id} changed while you were reading it; read it again")
        if item.verdict or item.reason in ("reported", "due"):
            record = memory.confirm(record.id, actor=self._actor)
        return record

    def _show(self, item: QueueItem, heading: str, paths: Sequence[str]) -> None:
        record, whole = item.record, full(item.record)
        trail = record.review.trail if record.review else ()
        why = [step.reason for step in trail[:1] if step.action == "propose" and step.reason]
        lines = [*whole.lines, *(f"why:     {reason}" for reason in why)]
        lines += [f"seen in: {each}" for each in record.origin.evidence[:_MAX_SHOWN]]
        lines += fix_lines(self._memory.workspace, record)
        items = [whole._replace(lines=lines), *self._conflicts_of(record)]
        if record.guards and item.reason not in _ACTIVE_REASONS:
            items += self._proof_of(item)
        if item.twins:
            twins = [str(each) for each in item.twins]
            items.append(Item("The agent believes that these still have the mistake", lines=twins))
        if item.report:
            items.append(Item("The agent's report, which nobody has checked", lines=[item.report]))
        if item.verdict:
            items.append(Item("Its code", lines=findings(item.verdict)))
        if item.cue:
            items.append(Item(str(item.cue)))
        offered = [f"{n}  {path}" for n, path in enumerate(paths, 1) if path not in record.files]
        if item.scope_warning:
            how = "Add a path by its number, or with e." if offered else "Add a path with e."
            items.append(Item(f"{item.scope_warning}. {how}", lines=offered))
        elif offered:
            items.append(Item("More paths to add", lines=offered))
        click.echo()
        self._shell.emit(Report("review", {}, f"── {heading}", items))

    def _proof_of(self, item: QueueItem) -> list[Item]:
        if item.proof and item.proof.record == item.record:
            return proof_items(item.proof)
        try:
            return proof_items(self._memory.prove(item.record.id))
        except HardwonError as error:
            return [Item(f"Its guards could not be tried: {error}")]

    def _conflicts_of(self, record: Record) -> Iterator[Item]:
        gone = {record.id} | {each.id for each in self.decided if each.status != "approved"}
        for conflict in self._conflicts[record.id]:
            if others := [id for id in conflict.ids if id not in gone]:
                more = f" and {len(others) - _MAX_SHOWN:,} more" if len(others) > _MAX_SHOWN else ""
                names = ", ".join(others[:_MAX_SHOWN])
                yield Item(f"In conflict with {names}{more}", conflict.kind)

    def _ask(self, item: QueueItem, paths: int) -> str:
        active = item.reason in _ACTIVE_REASONS
        choices = {
            "a": "[a]pprove as still true" if active else "[a]pprove",
            "r": "[r]etire" if active else f"[r]{_REJECT_ACTIONS.get(item.reason, '')[1:]}",
            "e": "[e]dit",
            "s": "[s]kip",
            "q": "[q]uit",
        }
        if item.reason in ("guards", "wide"):
            del choices["r"]  # The lesson itself is still approved. Its guards are removed with e.
        if item.reason == "wide":
            del choices["a"]
        if item.cue:
            choices["c"] = "[c] add the cue"
        if active and item.verdict and item.verdict.freshness == "gone":
            del choices["a"]  # Its anchor or file pattern must be edited first.
        if item.undecided and (same := len(self._same_source(item))) > 1:
            choices["x"] = f"[x] reject all {same:,} from {printable(source_of(item.record))}"
        if self._last_step is not None:
            choices["u"] = "[u]ndo"
        keys = [*choices, *map(str, range(1, paths + 1))]
        numbers = [f"[1{f'-{paths}' * (paths > 1)}] add path"] if paths else []
        click.secho(f"\n{'  '.join([*choices.values(), *numbers])} > ", bold=True, nl=False)
        for key in self._answers:
            if key == "q":
                break
            if key in keys:
                click.echo(key)
                return key
            if not sys.stdin.isatty():  # Reading on would give later answers to the wrong records.
                click.echo()
                wrong = f'"{shorten(key, 20)}" is not a valid answer for {item.record.id}'
                raise UsageError(f"{wrong}; use one of {', '.join(keys)}")
        raise _Quit

    def _print(self, message: str) -> None:
        self._shell.flush()
        click.echo(printable(message))
