"""A quoted line gives away no secret that only the lines around it mark as one."""

import pytest

from support.guards import guarded

SECRET = "Zq8vLx2Rt9Wm4Kp" * 2
KEY = "-----{} RSA PRIVATE KEY-----\n"
TEXTS = [
    KEY.format("BEGIN") + f"{'A1b2' * 16}\n" * 20 + f"{SECRET}\n" + KEY.format("END"),
    "kind: Secret\nmetadata:\n" + "  a: b\n" * 8 + f"data:\n  db: {SECRET}\n",
    f"env:\n  - name: DB_PASSWORD\n    value: {SECRET}\n",
]


@pytest.mark.parametrize("text", TEXTS, ids=["key", "manifest", "variable"])
@pytest.mark.parametrize("guard", [{"cue": "Zq8"}, {"together": "b.txt", "when": "Zq8"}])
def test_a_secret_that_spans_lines_is_not_quoted(repo, memory, guard, text):
    guarded(repo, guard, {"a.yml": "a: 1\n", "b.txt": "b\n"})
    repo.write("a.yml", text)
    checked = memory.check()
    (found,) = (*checked.findings, *checked.reminders)
    assert "redacted" in found.code.lower()
    assert SECRET not in found.code


def test_a_secret_that_is_removed_is_not_quoted(repo, memory):
    guarded(repo, {"together": "b.txt", "when": "Zq8"}, {"a.yml": TEXTS[1], "b.txt": "b\n"})
    repo.write("a.yml", "a: 1\n")
    assert [each.code for each in memory.check().findings] == ["[REDACTED]"]
