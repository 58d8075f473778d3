"""The search: list like lines cheaply, read the best of them, and keep one for each function."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from hardwon_plugins.twins.code import Code
from hardwon_plugins.twins.edits import REACH, Edit, differences
from hardwon_plugins.twins.judge import Suspect, closeness
from hardwon_plugins.twins.likeness import Like, Phrases
from hardwon_plugins.twins.tree import Tree

_LINES_READ = 50
_PER_FILE = 12
_APART = 3
_ASIDE = 0.4  # Beside edits within functions, one to a declaration is upkeep.
_MORE_LINES = 0.2
_SAME_FILE_AGAIN = 0.9
_LEAST, _LEAST_OF_BEST = 0.8, 0.05


def search(
    tree: Tree, edits: Sequence[Edit], wanted: int, least_share: float = 0
) -> list[tuple[float, Suspect]]:
    """Return the places that may have the mistake, with their scores, best first."""
    phrases, today = Phrases(tree, edits), tree.read({edit.path for edit in edits})
    in_code = any(edit.function.lines for edit in edits)
    weights = {edit: _ASIDE if in_code and not edit.function.lines else 1 for edit in edits}
    own = cache(lambda edit, path: _own_lines(edit, [e for e in edits if e.path == path], today))
    likes = [
        like._replace(score=like.score * weights[edit])
        for edit in edits
        for like in phrases.most_like(edit, own(edit, edit.path))
        if like.share >= least_share and like.line not in own(edit, like.path)
    ]
    likes = list(_spread(likes))[: max(_LINES_READ, 3 * wanted)]
    files = tree.read({like.path for like in likes})
    by_function: dict[object, list[Suspect]] = defaultdict(list)
    for like in likes:
        if files[like.path].tokens(like.line):
            suspect = Suspect(like, files[like.path], phrases, own(like.edit, like.path))
            by_function[like.path, suspect.function.lines or suspect.line // 20].append(suspect)
    return _ranked(by_function.values())


def _ranked(groups: Iterable[list[Suspect]]) -> list[tuple[float, Suspect]]:
    found = []
    for suspects in groups:
        best, *others = sorted(suspects, key=lambda each: -each.score)
        if best.score:
            found.append((best.score + _MORE_LINES * sum(each.score for each in others[:2]), best))
    ranked, seen = [], Counter[str]()
    for score, suspect in sorted(found, key=lambda pair: -pair[0]):
        ranked.append((score * _SAME_FILE_AGAIN ** seen[suspect.code.path], suspect))
        seen[suspect.code.path] += 1
    ranked.sort(key=lambda pair: -pair[0])
    return [pair for pair in ranked if pair[0] >= max(_LEAST, _LEAST_OF_BEST * ranked[0][0])]


def _spread(likes: list[Like]) -> Iterator[Like]:
    """Yield the best first, without their neighbours, and only so many from one file."""
    taken, per_file = set[object](), Counter[str]()
    for like in sorted(likes, key=lambda each: -each.score * closeness(each)):
        if (like.edit, like.path, like.line) not in taken and per_file[like.path] < _PER_FILE:
            taken.update((like.edit, like.path, like.line + n) for n in range(-_APART, _APART + 1))
            per_file[like.path] += 1
            yield like


def _own_lines(edit: Edit, edits: Sequence[Edit], today: dict[str, Code]) -> set[int]:
    """Return the lines that the fix wrote in one file, and those around them unless faulty."""
    if not edits:
        return set()
    after, near = edits[0].after, list[int]()
    for each in edits:
        lines = after.around(each.new.start - 1, -1, REACH) + after.around(each.new.stop, 1, REACH)
        if each.call and not each.old:  # One more option mends the whole call.
            rest = after.around(each.new.stop, 1, 5 * REACH)
            lines += [n for n in rest if f"{each.call}(" in "".join([*after.openers(n)][1:])]
        inside = after.function_at(min(each.new.start, len(after.shown))).lines
        near += [n for n in lines if n in inside or not inside]
    sound = [n for n in near if len(edit.fault & after.phrases([n])) <= len(edit.fault) / 4]
    return lines_today(after, today[after.path], [*edits[0].written, *sound])


def lines_today(then: Code, today: Code, numbers: Sequence[int]) -> set[int]:
    """Return where some lines stand today, without those that have changed since."""
    changes = [] if then.text == today.text else list(differences(then, today))
    return {
        number + sum(len(new) - len(old) for old, new in changes if old.stop <= number)
        for number in numbers
        if not any(number in old for old, _ in changes)
    }
