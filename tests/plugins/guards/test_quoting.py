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


@pytest.mark.parametrize("text", TEXTS[::2], ids=["key", "variable"])
def test_a_lead_does_not_show_a_secret_beside_its_fix(repo, text):
    repo.write("deploy.yml", f"{text}timeout: 0\n")
    repo.write("client.py", "reply = connect(settings.host)\n")
    repo.commit()
    repo.write("deploy.yml", f"{text.replace(SECRET, f'N{SECRET}')}timeout: 5\n")
    repo.write("client.py", "reply = connect(settings.host, timeout=5)\n")
    repo.commit("Fix a hang\n\nconnect() hung because it had no timeout. Always pass one.")
    (lead,) = repo.json("leads")["leads"]
    assert "+timeout: 5" in lead["text"]
    assert SECRET not in lead["text"]


def test_a_guard_that_is_wrong_is_reported_without_its_secrets(repo):
    token = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"
    guards = [{"forbid": "eval", "bad": [f"{'x' * 40} {token}"]}, {"match": {"kind": token}}]
    repo.lesson("rule", "No tokens.", guards=guards)
    repo.write("a.py", "x = 1\n")
    problems = repo.json("prove", "rule", code=1)["problems"]
    assert len(problems) == 2
    assert token[:12] not in str(problems)
