"""Measuring how each commit meets a task, its files and its pending diff."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from hardwon.kernel import is_generic, terms
from hardwon.plugin import Query
from hardwon_plugins.anchors.removals import former_names
from hardwon_plugins.history import index as kinds
from hardwon_plugins.history.index import SLOTS, Past, Summary, path_token, token
from hardwon_plugins.history.patch import FilePatch, identifiers, normalise, significant

Values = dict[int, float]  # By a commit's row.

# These bound the work for a large change, and for a word or a line that is everywhere.
_MAX_FILES = 60
_MAX_LINES = 120
_MAX_NAMES = 50
_MAX_NAMES_IN_MESSAGES = 15
_PER_FILE = 1500
_PER_WORD = 2000
_PER_LINE = 40
_PER_NAME = 200


class Evidence:
    """The features of every commit that has anything in common with a query.

    Attributes:
        features: Each feature's values. `rank.WEIGHTS` says what they mean.
        renamed: Maps the former names of the query's files to their current names.
        touched: The commits that changed each of the query's files, under each of its names.
        words: The words of the task.
        said: The commits whose message holds each word of the task.
        named: The commits that changed each identifier of the diff.
    """

    def __init__(self, past: Past, query: Query, patch: Sequence[FilePatch] = ()) -> None:
        self._past = past
        self.features: dict[str, Values] = defaultdict(lambda: defaultdict(float))
        files = list(dict.fromkeys([*(file.old_path for file in patch), *query.files]))[:_MAX_FILES]
        self.renamed = former_names(files, past.renames_to)
        self._names = {path: [path] for path in files}
        for old, new in self.renamed.items():
            self._names[new].append(old)
        self.touched: dict[str, set[int]] = {}
        self.said: dict[str, set[int]] = {}
        self.named: dict[str, set[int]] = {}
        self._slots: dict[str, set[int]] = {}

        self.words = terms(query.task)
        self._match_task(query.task)
        self._match_files()
        self._patch = patch
        patch = [file for file in patch if file.old_path in self._names]
        if patch:
            self._match_lines(patch)
            self._match_functions(patch)
            self._match_names(patch)

    def own_features(self, row: int, commit: Summary) -> dict[str, float]:
        """Return the features that depend on the commit itself, for the few that rank best."""
        size = math.log1p(commit.lines) / 8
        return {
            "fix": commit.type == "fix",
            "age": math.log(self._past.end - row) / 8,
            "lines": size,
            "files": math.log1p(commit.files) / 4,
            "words_in_long_message": self.value("words", row) * math.log1p(commit.words) / 6,
            "names_in_large_commit": self.value("names", row) * size,
        }

    def spelling(self, name: str) -> str | None:
        """Return an identifier as the diff spells it, or None if it may be part of a secret."""
        from hardwon.plugin import redact

        lines = (x for file in self._patch for hunk in file.hunks for x in hunk.lines)
        line = next((x[1:] for x in lines if name.encode() in x.lower()), b"")
        text = redact(line.decode("ascii", "replace"))[0]
        start = text.lower().find(name)
        return text[start : start + len(name)] if start >= 0 else None

    def value(self, feature: str, row: int) -> float:
        return self.features[feature].get(row, 0)

    def _rarity(self, matches: int) -> float:
        size = max(self._past.size, matches) + 1
        return math.log(size / (matches + 0.5)) / math.log(size / 0.5)

    def _add(self, feature: str, rows: Iterable[int], amount: float) -> None:
        values = self.features[feature]
        for row in rows:
            values[row] += amount

    def _scale(self, *features: str, by: float) -> None:
        for values in (self.features[feature] for feature in features):
            for row in values:
                values[row] /= by

    def _best(self, feature: str) -> float:
        return max(self.features[feature].values(), default=0)

    def _match_task(self, task: str) -> None:
        seen = set()
        for word in self.words:
            rows = self._past.rows_saying(word, _PER_WORD)
            # Forms of one word, such as `retry` and `retries`, start alike and find the same rows.
            if not rows or (identity := (word[:4], len(rows), rows[0])) in seen:
                continue
            seen.add(identity)
            self.said[word] = set(rows)
            matches = len(rows)
            if matches == _PER_WORD:  # Estimate the rest from how far back these reach.
                matches = matches * self._past.end // (self._past.end - rows[-1])
            weight = self._rarity(matches) ** 2 * (0.4 if is_generic(word) else 1)
            self._add("words", rows, weight)
            self._add("title", self._past.rows_saying(word, _PER_WORD, "title"), weight)
            self._add("path_words", self._past.rows_saying(word, _PER_WORD, "paths"), weight)
        # Where even the best match holds only common words, the other features should decide.
        self._scale("words", "title", "path_words", by=self._best("words") + 0.15)

        names = dict.fromkeys(identifiers([task.encode("utf-8", "replace")]))
        for name in itertools.islice(names, _MAX_NAMES):
            slots = self._past.slots(token(kinds.NEW_NAME, name), _PER_NAME)
            if len(slots) < _PER_NAME and self.said:
                rows = _rows(slots)
                self._add("task_names", rows, self._rarity(len(rows)) ** 2)
        self._scale("task_names", by=self._best("task_names") + 0.5)

    def _match_files(self) -> None:
        total, rarest = 0.0, self.features["rarest_file"]
        for path, names in self._names.items():
            self._slots[path] = set()
            for name in names:
                slots = self._past.slots(path_token(name), _PER_FILE)
                self._slots[path].update(slots)
                self.touched[name] = set(_rows(slots))
            rows = _rows(sorted(self._slots[path], reverse=True))
            rarity = self._rarity(len(rows))
            total += rarity if rows else 0
            self._add("shared_files", rows, rarity)
            recent = self.features["recent_in_file"]
            for place, row in enumerate(rows, 1):
                rarest[row] = max(rarest[row], rarity)
                recent[row] = max(recent[row], place**-0.5)
        self._scale("shared_files", by=total)

    def _match_lines(self, patch: Sequence[FilePatch]) -> None:
        removed, context, added = [], [], []
        for file in patch:
            old, new = significant(file.lines(b"-")), significant(file.lines(b"+"))
            removed.append([(file.old_path, line, 1.0) for line in sorted(old - new)])
            added.append([(file.old_path, line, 1.0) for line in sorted(new - old)])
            context.append([(file.old_path, *each) for each in _context(file).items()])
        self._match_each(removed, kinds.ADDED, "removed")
        self._match_each(context, kinds.ADDED, "context")
        self._match_each(added, kinds.REMOVED, "restored")
        self._match_each(added, kinds.ADDED, "copied")

    def _match_each(
        self, lines: list[list[tuple[str, bytes, float]]], kind: str, name: str
    ) -> None:
        """Credit the commits that added, or that removed, each of these lines of each file."""
        last, anywhere = f"{name}_last", f"{name}_anywhere"
        # Files take turns, so that a large one cannot crowd out the others.
        in_turns = filter(None, itertools.chain.from_iterable(itertools.zip_longest(*lines)))
        for path, line, weight in itertools.islice(in_turns, _MAX_LINES):
            slots, in_file = self._find(token(kind, line), path, _PER_LINE)
            if len(slots) < _PER_LINE:
                self._add(anywhere, _rows(slots), weight / max(len(slots), 1))
            if rows := _rows(in_file):
                self._add(last, rows[:1], weight / math.sqrt(len(rows)))
        for feature in (last, anywhere):
            values, total = self.features[feature], sum(self.features[feature].values())
            for row, value in values.items():
                values[row] = math.sqrt(value / (total + 1))

    def _find(self, wanted: str, path: str, limit: int) -> tuple[list[int], list[int]]:
        """Return the newest slots that hold a token: in any file, and in this one."""
        slots = self._past.slots(wanted, limit)
        if len(slots) < limit:
            return slots, [slot for slot in slots if slot in self._slots[path]]
        return slots, self._past.slots(wanted, limit, self._names[path])

    def _match_functions(self, patch: Sequence[FilePatch]) -> None:
        places = {(file.old_path, h.function): None for file in patch for h in file.hunks}
        for path, function in list(places)[:_MAX_NAMES]:
            wanted = token(kinds.FUNCTION, function)
            rows = _rows(self._past.slots(wanted, _PER_NAME, self._names[path]))
            self._add("function", rows, max(len(rows), 1) ** -0.5)
        self._scale("function", by=self._best("function") + 0.3)

    def _match_names(self, patch: Sequence[FilePatch]) -> None:
        found: dict[bytes, tuple[float, str]] = {}
        for file in patch:
            old, new = (Counter(identifiers(file.lines(sign))) for sign in (b"-", b"+"))
            # What a change brings in or takes out says more about it than what it passes by.
            near = dict.fromkeys(identifiers(file.lines(b" ")), 0.3)
            changed = {name: 0.6 if old[name] == new[name] else 1.0 for name in old + new}
            for name, weight in (near | changed).items():
                found[name] = max(found.get(name, (0, "")), (weight, file.old_path))
        chosen = sorted(found, key=lambda name: (-found[name][0] * min(len(name), 16), name))
        for place, name in enumerate(chosen[:_MAX_NAMES]):
            (weight, path), text = found[name], name.decode()
            slots, in_file = self._find(token(kinds.NEW_NAME, name), path, _PER_NAME)
            rows, rows_here = _rows(slots), _rows(in_file)
            self._add("names_here", rows_here, weight / max(len(rows_here), 1) ** 0.5)
            if 0 < len(slots) < _PER_NAME:
                rarity = weight * self._rarity(len(rows)) ** 2
                self._add("names", rows, rarity)
                self._add("first_to_name", rows[-1:], rarity)
                if weight == 1 and len(rows) < _PER_LINE and sum(map(str.isdigit, text)) < 3:
                    self.named[text] = set(rows)
            if len(slots := self._past.slots(token(kinds.OLD_NAME, name), _PER_NAME)) < _PER_NAME:
                self._add("old_names", _rows(slots), weight * self._rarity(len(slots)) ** 2)
            if place < _MAX_NAMES_IN_MESSAGES:
                rows = self._past.rows_saying(text.replace("_", ""), _PER_NAME, "title body")
                if len(rows) < _PER_NAME:
                    self._add("names_in_message", rows, weight * self._rarity(len(rows)) ** 2)
        for feature in ("names", "names_here", "first_to_name", "old_names", "names_in_message"):
            self._scale(feature, by=self._best(feature) + 0.5)


def _rows(slots: Iterable[int]) -> list[int]:
    return list(dict.fromkeys([slot // SLOTS for slot in slots]))


def _context(file: FilePatch) -> dict[bytes, float]:
    """Return the unchanged lines beside a file's changes, weighted by how close they are."""
    weights: dict[bytes, float] = {}
    for hunk in file.hunks:
        for lines in (hunk.lines, reversed(hunk.lines)):
            distance = math.inf
            for line in lines:
                if line[:1] != b" ":
                    distance = 0
                elif significant([line]):
                    distance += 1
                    key = normalise(line)
                    weights[key] = max(weights.get(key, 0), 1 / distance)
    return dict(sorted(weights.items(), key=lambda item: -item[1]))
