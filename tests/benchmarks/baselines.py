"""The simple searches that anyone would try first. They share no code with hardwon."""

import re
import sqlite3
from collections import defaultdict

NAMES = {
    "path": "the lessons that share a file with the question, newest first",
    "bm25": "BM25 of the task, over title (weight 2), body and paths",
    "bm25+paths": "the same, with the words of the question's paths added to the task",
    "among": "BM25 among the path matches",
    "first": "the path matches by BM25, then the other lessons by BM25",
}


class Baselines:
    """A plain FTS5 index of some lessons."""

    def __init__(self, lessons):
        self.lessons = sorted(lessons, key=lambda lesson: lesson["created"])[::-1]
        self.by_file = defaultdict(set)
        self.db = sqlite3.connect(":memory:")
        self.db.execute("CREATE VIRTUAL TABLE t USING fts5(title, body, paths, tokenize=porter)")
        for row, lesson in enumerate(self.lessons):
            values = (row, lesson["title"], lesson["body"], " ".join(lesson["files"]))
            self.db.execute("INSERT INTO t(rowid, title, body, paths) VALUES (?, ?, ?, ?)", values)
            for path in lesson["files"]:
                self.by_file[path].add(row)

    def search(self, task, files, limit):
        """Return the ids that each baseline puts first, by the baseline's name."""
        sharing = set().union(*(self.by_file[path] for path in files))
        by_text = self.bm25(task)
        among = [row for row in by_text if row in sharing] + sorted(sharing.difference(by_text))
        rankings = {
            "path": sorted(sharing),
            "bm25": by_text,
            "bm25+paths": self.bm25(" ".join([task, *files])),
            "among": among,
            "first": among + [row for row in by_text if row not in sharing],
        }
        return {
            name: [self.lessons[row]["id"] for row in rows[:limit]]
            for name, rows in rankings.items()
        }

    def bm25(self, text):
        """Return the rows that hold any word of the text, best first."""
        words = dict.fromkeys(re.findall(r"[^\W_]+", text.lower()))
        query = " OR ".join(f'"{word}"' for word in words) or '""'
        sql = "SELECT rowid FROM t WHERE t MATCH ? ORDER BY bm25(t, 2, 1, 1), rowid"
        return [row for (row,) in self.db.execute(sql, [query])]
