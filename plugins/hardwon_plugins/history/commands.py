"""The `replay` command."""

from typing import TYPE_CHECKING

import click

from hardwon.cli import Shell, command
from hardwon.plugin import Item, Report, count

if TYPE_CHECKING:
    from hardwon_plugins.history.replay import Question, Replay

_METHODS = {"recall": "hardwon", "path": "same files, newest first", "bm25": "keywords (BM25)"}
_FOUND_SHOWN = 3
_MISSED_SHOWN = 2


@command("replay", examples="hardwon replay\nhardwon replay --diff --all --format json")
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=500,
    metavar="N",
    help="Maximum citations (500).",
)
@click.option("--all", "everything", is_flag=True, help="Replay every citation.")
@click.option("--diff", is_flag=True, help="Also give recall each commit's diff.")
def replay(shell: Shell, limit: int, everything: bool, diff: bool) -> None:
    """Measure recall on this repository's own history.

    For each commit that cites an earlier one, by hash or by the #1234 of a squash merge: given its
    subject and files, and only the commits before it, is the cited one among five hits?
    """
    result = shell.memory.replay(limit=None if everything else limit, diff=diff)
    asked = f"{len(result.questions):,} of {count(result.commits, 'commit')}"
    if result.enough:
        summary = f"Replayed {asked}: those that cite an earlier one."
        items, hint = [_rates(result), *_examples(result)], ""
    else:
        summary = f"Too few citations for a rate: {asked} replayed."
        items = _examples(result)
        hint = (
            "A commit counts when it names an earlier one by hash, or by a squash merge's #1234. "
            "In a shallow clone, run `git fetch --unshallow` first."
        )
    shell.emit(Report("replay", result.to_json(), summary, items, hint))


def _rates(result: "Replay") -> Item:
    asked = len(result.questions)
    lines = [f"{_METHODS[name]:26}{n / asked:4.0%}  ({n:,})" for name, n in result.found.items()]
    return Item("The cited commit was among five hits", lines=lines)


def _examples(result: "Replay") -> list[Item]:
    """Return the newest citations that were found, and the newest that were missed."""
    found = [question for question in reversed(result.questions) if question.rank]
    missed = [question for question in reversed(result.questions) if not question.rank]
    return [_example(each) for each in (*found[:_FOUND_SHOWN], *missed[:_MISSED_SHOWN])]


def _example(question: "Question") -> Item:
    commit, cited = question.commit, question.cited[0]
    label = f"found, hit {question.rank}" if question.rank else "missed"
    return Item(f"{commit.id} {commit.title}", label, [f"cites {cited.id} {cited.title}"])
