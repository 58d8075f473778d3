import gc
import itertools

import pytest
from hypothesis import given, strategies as st

from hardwon import InputError, Origin, Record
from hardwon_plugins.upkeep.conflicts import conflicts_among


def found(*records):
    named = [Record(id=id, **fields) for id, fields in zip("abcdef", records, strict=False)]
    return [(each.kind, "".join(each.ids)) for each in conflicts_among(named)]


def lesson(title, *files, type="note", **fields):
    return {"title": title, "files": files, "type": type, **fields}


def test_titles_that_differ_only_in_case_and_punctuation_are_duplicates():
    assert found(lesson("Retry twice!"), lesson("retry, TWICE")) == [("duplicate", "ab")]
    assert found(lesson("重试两次。"), lesson("重试两次"), lesson("验证身份")) == [
        ("duplicate", "ab")
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (lesson("Retry"), lesson("Retry", type="invariant")),
        (lesson("Lint", command="ruff check"), lesson("Lint", command="mypy")),
        (lesson("A long…", body="A long one"), lesson("A long…", body="A long other")),
        (lesson("★"), lesson("→")),
        (lesson("Deployed", type="team-note"), lesson("Deployed", type="team-note")),
    ],
)
def test_a_shared_title_is_not_enough_for_a_duplicate(one, other):
    assert found(one, other) == []


@pytest.mark.parametrize(
    ("one", "other", "overlap"),
    [
        ({"files": ("src/pay/*",)}, {"files": ("src/pay/card.py",)}, True),
        ({"files": ("src/pay",)}, {"files": ("src/pay/**/*.py",)}, True),
        ({"files": ("src/pay/*",)}, {"files": ("src/payout/*",)}, False),
        ({"files": ("api/*",)}, {"files": ("web/api/*",)}, False),
        ({"files": ("*",)}, {"files": ("a/b.py",)}, True),
        ({"files": ("*.sql",)}, {"files": ("db/1.sql",)}, True),
        ({"files": ("*.sql",)}, {"files": ("*.py",)}, False),
        ({"files": ("src/**/*.py",)}, {"files": ("src/a/b.py",)}, True),
        ({"files": ("src/*.py",)}, {"files": ("src/*.js",)}, False),
        ({"files": ("outbox",)}, {"files": ("src/outbox/worker.py",)}, True),
        ({"files": ("src/{pay,cart}/*",)}, {"files": ("src/cart/a.py",)}, True),
        ({"files": ("src/*",)}, {"anchors": ("src/a.py::main",)}, True),
        ({"anchors": ("src/a.py::one",)}, {"anchors": ("src/a.py::other",)}, False),
        ({"files": ("a/*",), "areas": ("api",)}, {"areas": ("api",)}, True),
        ({"files": ("a/*",), "areas": ("api",)}, {"files": ("b/*",), "areas": ("api",)}, False),
        ({"routes": ("/users/{id}",)}, {"routes": ("/users/:name/",)}, True),
        ({"routes": ("/users",)}, {"routes": ("/orders",)}, False),
        ({"files": ("a/*",)}, {}, False),
        ({"files": ("src/*", "!src/pay/")}, {"files": ("src/pay/card.py",)}, False),
        ({"files": ("src/*", "!src/pay/")}, {"files": ("src/cart/*",)}, True),
        ({"files": ("a/*", "!*.md")}, {"files": ("b/*", "!*.md")}, False),
        ({"origin": Origin(repository="x/a")}, {"origin": Origin(repository="x/b")}, False),
        ({"origin": Origin(repository="x/a")}, {}, True),
    ],
)
def test_lessons_conflict_only_where_their_scopes_overlap(one, other, overlap):
    expected = [("duplicate", "ab")] * overlap
    assert found({"title": "Same", **one}, {"title": "Same", **other}) == expected
    assert found({"title": "Same", **other}, {"title": "Same", **one}) == expected


@pytest.mark.parametrize(
    ("regression", "refuted", "contradict"),
    [
        ("Retry buys a second label", "Labels are doubled by a retry", True),
        ("Retry buys a second label", "Retry slows the queue", False),
        ("Retry buys a second label", "Retry", True),
        ("Deadlock", "The pool has a deadlock", True),
        ("Crash when there are none", "Hang when there are many", False),
        ("缓存导致价格错误", "缓存不会导致价格错误", True),
    ],
)
def test_a_regression_contradicts_a_refutation_of_its_subject(regression, refuted, contradict):
    pair = lesson(regression, "src/*", type="regression"), lesson(refuted, "src/a", type="refuted")
    assert found(*pair) == [("contradiction", "ab")] * contradict


def test_two_regressions_on_one_subject_do_not_contradict():
    titles = ("Retry buys a second label", "Retry prints a blank label")
    assert found(*(lesson(title, "src/*", type="regression") for title in titles)) == []


def test_a_change_of_owner_overlaps_other_owners_and_decisions():
    handover = lesson("Payments takes the worker", "src/pay/worker.py", type="ownership")
    assert found(handover, lesson("Platform owns it", "src/pay/*", type="ownership")) == [
        ("overlap", "ab")
    ]
    assert found(handover, lesson("Use a queue", "src/pay/*", type="decision")) == [
        ("overlap", "ab")
    ]


def test_an_architecture_note_overlaps_only_a_handover_of_its_very_files():
    note = lesson("It uses a queue", "src/pay/*", type="architecture")
    assert found(note, lesson("Moves", "src/pay/", type="ownership")) == [("overlap", "ab")]
    assert found(note, lesson("Moves", "src/pay/card.py", type="ownership")) == []


def test_the_lines_of_codeowners_overlap_only_when_a_pattern_gets_another_owner():
    def line(pattern, owner):
        origin = Origin(source=".github/CODEOWNERS")
        return lesson(f"{owner} owns {pattern}", pattern, type="ownership", origin=origin)

    healthy = line("*", "@all"), line("src/", "@core"), lesson("Use Go", "src/*", type="decision")
    assert found(*healthy) == []
    assert found(*healthy, line("src/", "@platform")) == [("overlap", "bd")]


def test_decisions_overlap_when_they_share_files_and_a_subject():
    old = lesson("Use PostgreSQL for orders", "src/orders/*", type="decision")
    new = lesson("Use MongoDB for orders", "src/orders/db.py", type="decision")
    other = lesson("Orders are immutable", "src/orders/*", type="decision")
    assert found(old, new, other) == [("overlap", "ab")]
    assert found(old, {**new, "supersedes": ("a",)}) == []


def test_thousands_of_copies_are_one_conflict():
    copies = [Record(id=f"{n:04}", title="Same", files=("src/*",)) for n in range(5000)]
    (conflict,) = conflicts_among(copies)
    assert conflict.ids == tuple(record.id for record in copies)


@given(
    st.lists(st.tuples(st.sampled_from("xy"), st.text("ab", min_size=1, max_size=3)), max_size=9)
)
def test_the_groups_are_those_that_comparing_all_pairs_would_give(specs):
    records = [
        Record(id=str(n), title=title, files=("/".join(folders) + "/",))
        for n, (title, folders) in enumerate(specs)
    ]
    groups = {record.id: {record.id} for record in records}
    for one, other in itertools.permutations(records, 2):
        if one.title == other.title and other.files[0].startswith(one.files[0]):
            joined = groups[one.id] | groups[other.id]
            groups |= dict.fromkeys(joined, joined)
    expected = {tuple(sorted(group)) for group in groups.values() if len(group) > 1}
    assert [each.ids for each in conflicts_among(records[::-1])] == sorted(expected)


def test_proposals_count_and_retired_records_do_not(repo, memory):
    for name in ("active", "proposed", "rejected", "revoked", "quarantined"):
        repo.lesson(name, "Retry twice.", status="approved" if name == "active" else name)
    repo.lesson("lapsed", "Retry twice.", expires="2001-01-01")
    repo.lesson("lapsed-proposal", "Retry twice.", expires="2001-01-01", status="proposed")
    assert [conflict.ids for conflict in memory.conflicts()] == [("active", "proposed")]


def test_check_fails_while_there_is_a_conflict(repo):
    repo.lesson("one", "Retry twice.")
    assert repo.run("conflicts", "--check").stdout == "No conflicts.\n"
    repo.lesson("other", "Retry twice!")
    assert "other  Retry twice!" in repo.run("conflicts").stdout
    (conflict,) = repo.json("conflicts", "--check", code=1)["conflicts"]
    assert (conflict["kind"], conflict["ids"]) == ("duplicate", ["one", "other"])
    repo.run("supersede", "one")
    nothing = {"conflicts": [], "resolved": [], "unreadable": [], "warnings": []}
    assert repo.json("conflicts", "--check") == nothing


def test_the_garbage_collector_runs_again_after_a_failure(repo, memory):
    repo.write(".hardwon/config.yml", "areas: [")
    with pytest.raises(InputError):
        memory.conflicts()
    assert gc.isenabled()
