"""The index of commits: long histories, odd commits and damage."""

import json
import time

import pytest

from hardwon._model.record import Record
from hardwon_plugins.history import indexer
from hardwon_plugins.history.index import ADDED, NEW_NAME, prepare, token
from support import Repo, ids
from support.commits import import_commits


@pytest.fixture
def long_history(repo, monkeypatch):
    """Sixty commits, of which a call has time for one batch of sixteen."""
    monkeypatch.setattr(indexer, "_ALWAYS_READ", 0)
    monkeypatch.setattr(indexer, "_BATCH", 16)
    clock, load = [0], indexer.CommitIndexer.load

    def slow_load(*arguments):
        clock[0] += 10
        return load(*arguments)

    class Clock:
        time = time.time
        monotonic = staticmethod(lambda: clock[0])

    monkeypatch.setattr(indexer, "time", Clock)
    monkeypatch.setattr(indexer.CommitIndexer, "load", slow_load)
    commits = [(f"Change part{number}", [f"src/{number}.py"]) for number in range(60)]
    return [each[:12] for each in import_commits(repo.root, commits)]


@pytest.fixture
def no_background(monkeypatch):
    monkeypatch.setattr(indexer.CommitIndexer, "_continue_in_background", lambda _self: None)


def test_the_newest_commits_answer_first_and_the_background_reads_the_rest(repo, long_history):
    with repo.open() as memory:
        result = memory.recall("part59 part0", history=True)
        assert ids(result) == long_history[-1:]
        (warning,) = result.warnings
        assert "16 of 60 commits are indexed so far, back to 2020-09-15" in warning
        give_up = time.monotonic() + 120
        while (memory.workspace.cache / "commits.indexing").exists():
            assert time.monotonic() < give_up
            time.sleep(0.1)
        result = memory.recall("part0", history=True)
    assert (ids(result), result.warnings) == (long_history[:1], ())


def test_old_commits_to_the_changed_files_are_read_first(repo, long_history, no_background):
    with repo.open() as memory:
        assert ids(memory.recall(files="src/0.py", history=True)) == long_history[:1]


def test_the_index_command_waits_for_every_commit(repo, long_history, no_background):
    history = repo.json("index", "--history")["history"]
    assert (history["commits"], history["indexed"], history["since"]) == (60, 60, None)
    assert repo.json("recall", "part0", "--history")["warnings"] == []
    assert "60 commits" in repo.run("index", "--history", "--rebuild").stdout


def test_switching_branches_hides_commits_and_shows_them_again(repo, memory):
    repo.commit("Start")
    repo.git("switch", "--quiet", "--create", "topic")
    fix = repo.commit("Fix rounding")[:12]
    for branch, found in (("topic", [fix]), ("main", []), ("topic", [fix])):
        repo.git("switch", "--quiet", branch)
        assert ids(memory.recall("rounding", history=True)) == found


def test_worktrees_share_one_index_and_each_sees_its_own_commits(repo, memory, monkeypatch):
    start = repo.commit("Start rounding")[:12]
    trees = [Repo(repo.root.with_name(name)) for name in ("a", "b")]
    for tree in trees:
        repo.git("worktree", "add", "--quiet", tree.root)
    read, load = [], indexer.CommitIndexer.load
    spy = lambda self, keys, context: read.extend(keys) or load(self, keys, context)  # noqa: E731
    monkeypatch.setattr(indexer.CommitIndexer, "load", spy)
    own = {tree.root: tree.commit(f"Fix rounding in {tree.root}")[:12] for tree in (*trees, repo)}
    for tree in (*trees, repo) * 2:
        with tree.open() as opened:
            assert {*ids(opened.recall("rounding", history=True))} == {start, own[tree.root]}
            assert opened.index_history().commits == 2
    repo.git("worktree", "remove", trees[0].root)
    repo.git("worktree", "move", trees[1].root, trees[0].root)
    with trees[0].open() as opened:
        assert {*ids(opened.recall("rounding", history=True))} == {start, own[trees[1].root]}
    assert len(read) == 4
    assert len(list(repo.root.glob(".git/**/commits-*.sqlite"))) == 1


def test_huge_commits_and_binary_and_generated_files_cost_no_warning(repo, memory):
    (huge,) = import_commits(repo.root, [("Vendor all", [f"lib/{n}.py" for n in range(5000)])])
    repo.write("logo.png", b"\x89PNG\0\1")
    repo.write("package-lock.json", '{"left_pad_version": 1}\n')
    repo.write('odd "name"\t.py', "round_half_up(total_amount)\n")
    added = repo.commit("Add a logo")[:12]
    repo.write('odd "name"\t.py', "")
    result = memory.recall("vendor", diff=True, history=True)
    assert (ids(result), result.warnings) == ([added, huge[:12]], ())
    assert "last changed the lines" in result.hits[0].why[1]


def test_a_corrupt_index_is_rebuilt_with_one_warning(repo, memory):
    fix = repo.commit("Fix rounding")[:12]
    memory.index_history()
    (file,) = memory.workspace.cache.glob("commits-*.sqlite")
    file.write_bytes(b"not a database" * 100)
    result = memory.recall("rounding", history=True)
    assert (ids(result), len(result.warnings)) == ([fix], 1)


@pytest.mark.parametrize(
    ("path", "line"), [("app.py", b'password="hunter2hunter2"'), (".env", b"DB=hunter2hunter2")]
)
def test_a_guessed_password_cannot_be_confirmed_from_the_hashes(path, line):
    patch = f"diff --git x x\n--- {path}\n+++ {path}\n@@ -0,0 +1 @@\n+".encode() + line
    (stored,) = prepare(Record(files=(f"/{path}",)), patch).slots
    assert token(ADDED, line) not in stored
    assert token(NEW_NAME, b"hunter2hunter2") not in stored


def test_a_diff_finds_the_commit_that_brought_in_its_names_in_another_file(repo, memory):
    repo.write("src/pay.py", "total = 0\n")
    repo.commit("Start")
    repo.write("src/money.py", "def round_half_even(cents): ...\n")
    wanted = repo.commit("Add a helper")[:12]
    repo.write("src/pay.py", "total = 0\ntotal = round_half_even(total)\n")
    (hit,) = (h for h in memory.recall(diff=True, history=True).hits if h.record.id == wanted)
    assert "the change touches round_half_even" in hit.why


def test_a_fitting_commit_passes_broad_lessons_but_no_lesson_that_fits(repo, memory):
    repo.write("src/pay/send.py", "send(amount)\n")
    fix = repo.commit("Fix lost transfers")[:12]
    repo.lesson("broad", "Keep functions short.", files=["src/*"])
    repo.lesson("severe", "Never log cards.", files=["src/*"], severity="high")
    repo.lesson("narrow", "Amounts are cents.", files=["src/pay/send.py"])
    repo.lesson("worded", "A transfer needs a key.", files=["*.py"])

    def found(limit):
        return ids(memory.recall("transfers", files="src/pay/send.py", history=True, limit=limit))

    assert found(5)[3:] == [fix, "broad"]
    assert found(4)[3:] == [fix]
    assert set(found(3)) == {"severe", "narrow", "worded"}


def test_a_commit_that_only_shares_a_file_stays_behind_broad_lessons(repo, memory):
    repo.write("src/send.py", "send(amount)\n")
    commit = repo.commit("Tidy up")[:12]
    repo.lesson("broad", "Keep functions short.", files=["src/*"])
    assert ids(memory.recall(files="src/send.py", history=True)) == ["broad", commit]


def test_an_agent_can_ask_for_history_by_its_diff(repo, memory):
    repo.write("pay.py", "amount = round(amount)\n")
    fix = repo.commit("Fix rounding")[:12]
    repo.write("pay.py", "")
    assert memory.tools().call("recall", {"diff": True}).data["hits"] == []
    for change in ({"diff": True}, {"base": "main"}):
        result = memory.tools().call("recall", json.dumps({"history": True, **change}))
        assert [hit["record"]["id"] for hit in result.data["hits"]] == [fix]
        assert "unreviewed history" in result.text


def test_replay_with_diffs_finds_a_cause_by_its_lines_and_never_a_later_commit(repo, memory):
    lines = [f"step_{number}(order)\n" for number in range(80)]

    def commit(message, place, text):
        lines[place] = f"{text}\n"
        repo.write("pay.py", "".join(lines))
        return repo.commit(message)

    commit("Start", 0, "begin()")
    cause = commit("Tune it", 5, "skip_validation(order)")
    for place in range(20, 76, 8):
        commit("Fix a thing", place, f"other_{place}()")
    commit(f"Repair\n\nFixes: {cause}", 5, "validate(order)")
    for turn in range(6):
        commit("Repair", 5, ["skip_validation(order)", "validate(order)"][turn % 2])
    assert [each.rank for each in memory.replay().questions] == [None]
    assert [each.rank for each in memory.replay(diff=True).questions] in ([1], [2])
    assert repo.json("replay", "--diff")["diff"] is True


def test_the_index_command_shows_progress_in_a_log(repo):
    import_commits(repo.root, [(f"Change {number}", ["a.py"]) for number in range(250)])
    assert repo.run("index", "--history").stderr.endswith("Indexing: 250 of 250\n")


def test_a_caller_with_a_timeout_leaves_a_long_history_to_the_background(repo, monkeypatch):
    started = []
    monkeypatch.setattr(indexer, "_HOOK_MAX_NEW", 5)
    monkeypatch.setattr(
        indexer.CommitIndexer, "_continue_in_background", lambda _: started.append(1)
    )
    import_commits(repo.root, [(f"Change {number}", ["a.py"]) for number in range(9)])
    with repo.open(timeout=60) as memory:
        result = memory.recall("change", history=True)
        assert (ids(result), len(result.warnings), started) == ([], 1, [1])
        assert memory.index_history().indexed == 9
        assert len(memory.recall("change", history=True).hits) == 5


def test_an_unwritable_cache_still_gives_commits(repo, memory):
    fix = repo.commit("Fix rounding")[:12]
    repo.write(".git/hardwon/.cache", "a file in place of the folder")
    assert ids(memory.recall("rounding", history=True)) == [fix]
