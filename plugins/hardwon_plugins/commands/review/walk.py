"""Going through the queue with a person."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import click

from hardwon import InputError, LifecycleError, NotFoundError, Record, UsageError
from hardwon.plugin import Item, Report, printable, shorten
from hardwon_plugins.commands.items import full
from hardwon_plugins.commands.review.draft import changes, draft_of, run_editor
from hardwon_plugins.commands.review.queue import EXPLAINED, Waiting, stale_verdicts
from hardwon_plugins.commands.review.suggestions import Suggestions
from hardwon_plugins.commands.shell import Shell
from hardwon_plugins.commands.verify import findings

_SHOWN = 3
_STANDING = ("due", "stale")  # These lessons are active, and the question is whether they stay so.
_REFUSALS = {
    "edited": "revoke",
    **dict.fromkeys(("proposed", "agent-written"), "reject"),
    **dict.fromkeys(_STANDING, "expire"),
}


class _Quit(Exception):
    """The reviewer has had enough."""


class Walk:
    """One sitting. Each decision is stored as it is made, so stopping loses nothing.

    Attributes:
        decided: The records that got a decision, as they now stand.
    """

    def __init__(self, shell: Shell, answers: Iterator[str], actor: str | None) -> None:
        self.decided: list[Record] = []
        self._shell, self._memory = shell, shell.memory
        self._answers, self._actor = answers, actor
        self._suggestions = Suggestions(self._memory.workspace)
        self._conflicts = defaultdict(list)
        for conflict in self._memory.conflicts():
            for id in conflict.ids:
                self._conflicts[id].append(conflict)

    def through(self, queue: Sequence[Waiting]) -> None:
        for number, item in enumerate(queue, 1):
            try:
                self._review(item, f"{number} of {len(queue)}: {EXPLAINED[item.reason]}")
            except NotFoundError:
                self._say(f"{item.record.id} has been deleted meanwhile.")
            except (_Quit, KeyboardInterrupt):
                click.echo()
                return

    def _review(self, item: Waiting, heading: str) -> None:
        draft, shown = "", None
        paths = self._suggestions.of(item.record, by_content=True) if item.flag else []
        while (record := self._memory.get(item.record.id)).status == item.record.status:
            if record != item.record:
                verdict = item.verdict and stale_verdicts(self._memory).get(record.id)
                item = item._replace(record=record, verdict=verdict)
            if record != shown:
                self._show(item, heading, paths)
                shown = record
            key = self._ask(item, len(paths))
            try:
                if key == "e":  # A draft that was refused is kept, so that it can be mended.
                    draft = run_editor(draft or draft_of(record))
                    self._change(record, changes(record, draft))
                elif key.isdigit():
                    self._change(record, {"files": [*record.files, paths[int(key) - 1]]})
                else:
                    self._decide(item, key)
                    return
                draft = ""
            except (InputError, LifecycleError, UsageError) as error:
                if not sys.stdin.isatty():  # The next answer was given without seeing this.
                    raise
                self._say(f"error: {error}" + ". Press e to go on with your edit." * (key == "e"))
        self._say(f"{record.id} has been {record.status} meanwhile.")

    def _change(self, record: Record, fields: dict[str, Any]) -> None:
        if fields:
            self._memory.edit(record.id, **fields)
        else:
            self._say("Nothing was changed.")

    def _decide(self, item: Waiting, key: str) -> None:
        memory, record = self._memory, item.record
        if key == "s":
            return
        if key == "r":
            record = getattr(memory, _REFUSALS[item.reason])(record.id, actor=self._actor)
        elif item.reason in _STANDING:
            record = self._uphold(item)
        else:
            record = memory.approve(record.id, actor=self._actor, digest=record.digest)
        self.decided.append(record)
        self._say(f"{record.status.capitalize()}.")

    def _uphold(self, item: Waiting) -> Record:
        """Say of an active lesson that it is still true, as it was shown."""
        memory, record = self._memory, item.record
        if record.edited:
            record = memory.approve(record.id, actor=self._actor, digest=record.digest)
        elif memory.get(record.id).digest != record.digest:
            raise LifecycleError(f"{record.id} changed while you were reading it; read it again")
        if item.verdict or item.reason == "due":
            record = memory.confirm(record.id, actor=self._actor)
        return record

    def _show(self, item: Waiting, heading: str, paths: Sequence[str]) -> None:
        record, whole = item.record, full(item.record)
        trail = record.review.trail if record.review else ()
        why = [step.reason for step in trail[:1] if step.action == "propose" and step.reason]
        lines = [*whole.lines, *(f"why:     {reason}" for reason in why)]
        lines += [f"seen in: {each}" for each in record.origin.evidence[:_SHOWN]]
        items = [whole._replace(lines=lines), *self._conflicts_of(record)]
        if item.verdict:
            items.append(Item("Its code", lines=findings(item.verdict)))
        offered = [f"{n}  {path}" for n, path in enumerate(paths, 1) if path not in record.files]
        if item.flag:
            how = "Add a path by its number, or with e." if offered else "Add a path with e."
            items.append(Item(f"{item.flag}. {how}", lines=offered))
        elif offered:
            items.append(Item("More paths to add", lines=offered))
        click.echo()
        self._shell.emit(Report("review", {}, f"── {heading}", items))

    def _conflicts_of(self, record: Record) -> Iterator[Item]:
        gone = {record.id} | {each.id for each in self.decided if each.status != "approved"}
        for conflict in self._conflicts[record.id]:
            if others := [id for id in conflict.ids if id not in gone]:
                more = f" and {len(others) - _SHOWN:,} more" if len(others) > _SHOWN else ""
                yield Item(f"In conflict with {', '.join(others[:_SHOWN])}{more}", conflict.kind)

    def _ask(self, item: Waiting, paths: int) -> str:
        standing = item.reason in _STANDING
        choices = {
            "a": "[a]pprove as still true" if standing else "[a]pprove",
            "r": "[r]etire" if standing else f"[r]{_REFUSALS[item.reason][1:]}",
            "e": "[e]dit",
            "s": "[s]kip",
            "q": "[q]uit",
        }
        if standing and item.verdict and item.verdict.freshness == "gone":
            del choices["a"]  # It needs a new place first.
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
                wrong = f'"{shorten(key, 20)}" is no answer for {item.record.id}'
                raise UsageError(f"{wrong}; use one of {', '.join(keys)}")
        raise _Quit

    def _say(self, message: str) -> None:
        self._shell.flush()
        click.echo(printable(message))
