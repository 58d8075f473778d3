"""`replay` on histories whose causes are known."""

import pytest

import hardwon
from support.commits import import_commits


def word(number):
    """A word that no other commit uses."""
    return "zq" + "".join("bcdfghjklm"[int(digit)] for digit in str(number)) + "x"


def causes(total):
    return [(f"Add {word(n)}", [f"src/{word(n)}/part{n}.py"]) for n in range(total)]


def replayed(repo, commits, **options):
    import_commits(repo.root, commits)
    with repo.open() as memory:
        return memory.replay(**options)


def test_a_history_with_known_causes_gives_the_known_rates(repo):
    fixes = []
    for n in range(20):
        subject = f"Mend {word(n)}" if n < 12 else f"Mend {word(100 + n)}"
        path = f"src/{word(n)}/part{n}.py" if 8 <= n < 15 else f"other/{word(200 + n)}.py"
        fixes.append((f"{subject}\n\nRegression from {{{n}}}.", [path]))
    import_commits(repo.root, [*causes(20), *fixes])
    result = repo.json("replay")
    assert (result["commits"], result["citations"], result["enough"]) == (40, 20, True)
    assert result["rates"] == {"recall": 15 / 20, "path": 7 / 20, "bm25": 12 / 20}
    text = repo.run("replay").stdout
    assert all(part in text for part in ("75%", "35%", "60%", "found, hit 1", "missed"))
    assert repo.json("replay", "--limit", "5")["rates"]["recall"] == 0


def test_later_commits_cannot_crowd_out_an_answer(repo):
    fix = (f"Mend {word(0)} overflow\n\nFixes: {{0}}", ["src/fix.py"])
    later = [(f"Mend {word(0)} overflow {word(50 + n) * n}", ["src/fix.py"]) for n in range(12)]
    (question,) = replayed(repo, [*causes(3), fix, *later]).questions
    assert (question.rank, question.by_bm25) == (1, True)


def test_a_later_rename_cannot_lead_to_an_answer(repo, memory):
    repo.write("old.py", "kept\n" * 9)
    cause = repo.commit("Begin")
    repo.write("new.py", "other")
    repo.commit(f"Mend it\n\nFixes: {cause}")
    repo.git("rm", "--quiet", "new.py")
    repo.commit("Drop")
    repo.git("mv", "old.py", "new.py")
    repo.commit("Move")
    assert [question.rank for question in memory.replay().questions] == [None]


@pytest.mark.parametrize(
    "message",
    [
        "Mend what {0} did (#8)",
        "Mend what #7 did",
        'Mend it\n\nFixes: {0} ("Add quantum widgets")',
        'Revert "Add quantum widgets (#7)" (#8)\n\nThis reverts commit {0}.',
    ],
)
def test_the_citation_itself_is_no_part_of_the_question(repo, message):
    commits = [("Add quantum widgets (#7)", ["a.py"]), (message, ["b.py"])]
    (question,) = replayed(repo, commits).questions
    assert question.cited[0].title == "Add quantum widgets (#7)"
    assert (question.rank, question.by_path, question.by_bm25) == (None, False, False)
    assert question.task in ("Mend what did", "Mend it", "Revert")


def test_issues_later_merges_picks_and_lists_of_changes_are_not_citations(repo):
    commits = [
        *causes(4),
        ("Mend it (#5)\n\nCloses #3, see #9 and deadbeef1.", ["a.py"]),
        ("Later (#9)", ["a.py"]),
        ("Again\n\n(cherry picked from commit {0})", ["a.py"]),
        ("Release\n\n{0} {1} {2} {3}", ["a.py"]),
    ]
    assert replayed(repo, commits).questions == ()


def test_too_few_citations_are_said_to_be_so(repo, memory):
    assert "Too few citations" in repo.run("replay").stdout
    assert memory.replay().rates == {"recall": None, "path": None, "bm25": None}
    import_commits(repo.root, [*causes(1), ("Mend {0}", ["a.py"])])
    assert "Too few citations" in repo.run("replay").stdout
    assert repo.json("replay")["enough"] is False
    with pytest.raises(hardwon.UsageError):
        memory.replay(limit=0)
