import os
import select
import shlex
import subprocess
import sys
import time

import pytest

from hardwon_plugins.upkeep.review.interactive import InteractiveReview
from support import HARDWON, ids
from support.fixes import BUGGY, DRAFT, FIXED, REASON, commit_fix

LAPSED = {"status": "approved", "due": "2001-01-01"}


def propose(repo, name, text="Payouts arrive twice.", **fields):
    return repo.lesson(name, text, status="proposed", **fields)


def queue(repo):
    return [(row["record"]["id"], row["reason"]) for row in repo.json("review")["queue"]]


def statuses(memory):
    return [record.status for record in memory.list()]


def test_a_wide_proposal_is_offered_a_cue_with_how_often_it_would_have_spoken(repo, memory):
    for number, line in enumerate(("start()", "rows.iterator()", "rows.all()")):
        repo.write(f"src/m{number}.py", f"{line}\n")
        repo.commit()
    text = "Use `in_batches()`, and never `.iterator()`."
    propose(repo, "wide", text, files=["src/*"])
    propose(repo, "yonder", text, files=["src/m1.py"])
    wide, narrow = (row["cue"] for row in repo.json("review")["queue"])
    assert (wide["pattern"], wide["spoken"], narrow) == (r"\.iterator\(", 1, None)
    assert "would have spoken on 1 of the last" in repo.run("review", stdin="c a q").stdout
    record = memory.get("wide")
    assert (record.status, record.guards) == ("approved", ({"cue": r"\.iterator\("},))


@pytest.mark.parametrize("reviewed", [False, True])
def test_an_active_lesson_gets_its_cue_with_one_key_and_never_crowds_the_queue(repo, reviewed):
    add = propose if reviewed else type(repo).lesson
    add(repo, "wide", "Never call `.iterator()`.", files=["*.py"])
    repo.write("a.py", "rows = []\n")
    if reviewed:
        repo.run("approve", "wide")
    repo.commit()
    assert queue(repo) == []
    assert "review --cues" in repo.run("review").output
    repo.run("review", "--cues", stdin="c")
    repo.commit()
    repo.write("a.py", "rows.iterator()\n")
    assert [each["record_id"] for each in repo.json("check")["reminders"]] == ["wide"]
    assert repo.json("review", "--cues")["queue"] == []


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """Set an editor that makes one of these replacements each time that it runs."""

    def choose(*replacements):
        script = tmp_path / "editor.py"
        script.write_text(
            "import pathlib, sys\n"
            "draft, runs = pathlib.Path(sys.argv[1]), pathlib.Path(__file__ + '.runs')\n"
            "with runs.open('a') as file: file.write('x')\n"
            f"old, new = {replacements!r}[runs.stat().st_size - 1]\n"
            "draft.write_bytes(draft.read_bytes().replace(old.encode(), new.encode()))\n",
            encoding="utf-8",
        )
        monkeypatch.delenv("VISUAL", raising=False)
        monkeypatch.setenv("EDITOR", shlex.join([sys.executable, str(script)]))

    return choose


@pytest.fixture
def stale(repo, memory):
    repo.write("src/pay.py", "def pay():\n    return 1\n")
    repo.commit()
    record = memory.remember("Pay returns one.", anchors="src/pay.py::pay")
    repo.commit()
    repo.write("src/pay.py", "def pay():\n    raise NotImplementedError\n")
    return record


def test_the_queue_holds_what_needs_a_person_the_most_urgent_first(repo, memory, stale):
    propose(repo, "a-mild")
    propose(repo, "b-grave", severity="high")
    propose(repo, "edited", "Approved once.")
    memory.approve("edited")
    memory.edit("edited", body="Changed since.")
    note = memory.remember("An agent saw this.", by="agent")
    repo.lesson("due", "Look again.", review=LAPSED)
    repo.lesson("later", "Not yet.", review=LAPSED | {"due": "2999-01-01"})
    repo.lesson("over", "Lapsed.", review=LAPSED, expires="2002-01-01")
    repo.lesson("no", "Turned down.", status="rejected")
    memory.remember("My own note.", tier="private")
    assert queue(repo) == [
        *(("edited", "edited"), ("b-grave", "proposed"), ("a-mild", "proposed")),
        *((note.id, "agent-written"), ("due", "due"), (stale.id, "stale")),
    ]


def test_without_answers_or_as_json_it_lists_and_changes_nothing(repo, memory):
    assert repo.run("review").stdout == "Nothing to review.\n"
    propose(repo, "one")
    assert "1 record to review" in repo.run("review", stdin="\n").stdout
    assert len(repo.json("review", stdin="a\n")["queue"]) == 1
    assert statuses(memory) == ["proposed"]


@pytest.mark.parametrize(
    "answers",
    ["a\nr\ns\nq\na\n", "ars", "\ufeffApprove\r\n\r\nREJECT, skip quit a", "a r".encode("utf-16")],
)
def test_piped_answers_are_taken_in_order(repo, memory, answers):
    for name in "1234":
        propose(repo, name, f"Lesson {name}.")
    output = repo.run("review", "--actor", "ops", stdin=answers).stdout
    assert statuses(memory) == ["approved", "rejected", "proposed", "proposed"]
    assert memory.get("1").review.trail[-1].actor == "ops"
    assert "1 approved, 1 rejected, 2 still waiting." in output


def test_a_piped_answer_that_is_invalid_stops_the_review(repo, memory):
    for name in "123":
        propose(repo, name, f"Lesson {name}.")
    assert '"yes" is not a valid answer for 2' in repo.run("review", stdin="a yes a", code=2).stderr
    assert statuses(memory) == ["approved", "proposed", "proposed"]


def test_the_whole_text_is_shown_without_its_escape_codes(repo):
    propose(repo, "one", "Start \x1b[2J" + "word " * 2000 + "end.", checks=["Replay it"])
    output = repo.run("review", stdin="s").stdout
    assert all(part in output for part in ("word end.", "Replay it"))
    assert "\x1b" not in output


def test_a_text_that_changed_after_it_was_shown_is_not_approved(repo, memory, monkeypatch):
    propose(repo, "one")
    ask = InteractiveReview._ask

    def slowly(*arguments):
        propose(repo, "one", "Something else.")
        return ask(*arguments)

    monkeypatch.setattr(InteractiveReview, "_ask", slowly)
    assert "changed while you were reading" in repo.run("review", stdin="a", code=1).stderr
    assert statuses(memory) == ["proposed"]


def test_a_proposal_without_scope_is_flagged_and_takes_a_suggested_path(repo, memory):
    for path in ("src/bank/payout.py", "src/cart.py", "tests/test_payout.py", "docs/payout.md"):
        repo.write(path)
    propose(repo, "one")
    (row,) = repo.json("review")["queue"]
    assert (row["scoped"], row["suggestions"]) == (
        False,
        ["src/bank/payout.py", "tests/test_payout.py"],
    )
    assert "No scope" in repo.run("review", stdin="1 a").stdout
    assert ids(memory.recall(files="src/bank/payout.py")) == ["one"]


def test_a_file_that_holds_an_identifier_of_the_text_is_suggested(repo):
    repo.write("src/a.py", "def settle_batch(): ...\n")
    repo.write("src/b.py", "def settle_batches(): ...\n")
    repo.commit()
    propose(repo, "one", "It hung in settle_batch.")
    output = repo.run("review", stdin="s").stdout
    assert "1  src/a.py" in output
    assert "src/b.py" not in output


def test_a_conflict_is_shown_beside_the_proposal(repo):
    repo.lesson("old", "Payouts arrive twice.")
    propose(repo, "new")
    assert "In conflict with old  [duplicate]" in repo.run("review", stdin="s").stdout


def test_an_edit_is_shown_and_then_approved_as_edited(repo, memory, editor):
    propose(repo, "one", title="Fix: no", checks=["a: b # c"], origin={"evidence": ["ci:1"]})
    editor(("files:", "files: [src/*.{py,pyi}]"), ("twice", "thrice → ★"))
    assert "thrice → ★" in repo.run("review", stdin="e e a").stdout
    (hit,) = memory.recall(files="src/a.py").hits
    assert (hit.record.title, hit.record.checks) == ("Fix: no", ("a: b # c",))
    assert hit.record.origin.evidence == ("ci:1",)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("severity:", "severity: urgent", '"urgent"'),
        ("severity:", "review: approved", '"review" cannot be set here'),
        ("---", "", "the front matter is gone"),
    ],
)
def test_a_bad_edit_changes_nothing(repo, editor, old, new, cause):
    file = propose(repo, "one")
    before = file.read_bytes()
    editor((old, new))
    assert cause in repo.run("review", stdin="e a", code=1).stderr
    assert file.read_bytes() == before


def test_a_missing_editor_is_named(repo, monkeypatch):
    propose(repo, "one")
    monkeypatch.setenv("VISUAL", "no-such-editor")
    assert "set EDITOR" in repo.run("review", stdin="e", code=1).stderr


def test_approving_an_agents_note_shares_it(repo, memory):
    note = memory.remember("An agent saw this.", by="agent")
    repo.run("review", stdin="a")
    assert (memory.get(note.id).tier, queue(repo)) == ("project", [])


@pytest.mark.parametrize(("answer", "status"), [("a", "approved"), ("r", "revoked")])
def test_an_edited_lesson_is_approved_again_or_revoked(repo, memory, answer, status):
    propose(repo, "one")
    memory.approve("one")
    memory.edit("one", body="Changed since.")
    repo.run("review", stdin=answer)
    assert (statuses(memory), queue(repo)) == ([status], [])


@pytest.mark.parametrize(("answer", "status"), [("a", "approved"), ("r", "expired")])
def test_a_due_lesson_leaves_the_queue_either_way(repo, memory, answer, status):
    repo.lesson("one", "Look again.", review=LAPSED)
    repo.run("review", stdin=answer)
    assert (statuses(memory), queue(repo)) == ([status], [])


def test_a_stale_lesson_is_shown_with_its_change_and_confirmed(repo, memory, stale):
    assert "NotImplementedError" in repo.run("review", stdin="a").stdout
    assert [verdict.freshness for verdict in memory.verify()] == ["fresh"]


def test_a_lesson_whose_code_is_gone_needs_a_new_place_before_approval(repo, memory, stale, editor):
    repo.write("src/pay.py", "class Till:\n    cash = []\n")
    assert '"a" is not a valid answer' in repo.run("review", stdin="a", code=2).stderr
    editor(("::pay", "::Till"))
    repo.run("review", stdin="e a")
    assert (memory.get(stale.id).anchors, queue(repo)) == (("src/pay.py::Till",), [])


def test_in_a_terminal_one_key_is_enough_and_a_refused_edit_can_be_fixed(repo, memory, editor):
    pty = pytest.importorskip("pty")
    termios = pytest.importorskip("termios")
    for name in "12":
        propose(repo, name, f"Lesson {name}.")
    editor(("severity:", "severity: urgent"), ("urgent", "high"))
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([HARDWON, "review"], cwd=repo.root, **streams) as process:
        try:
            for key in (b"e", b"e", b"A", b"\x03"):
                read_until(ours, b"[q]uit")
                while termios.tcgetattr(theirs)[3] & termios.ICANON and process.poll() is None:
                    time.sleep(0.01)  # Keys that come before the prompt listens are dropped.
                os.write(ours, key)
            read_until(ours, b"1 approved, 1 still waiting.")
            assert process.wait(30) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert (statuses(memory), memory.get("1").severity) == (["approved", "proposed"], "high")


def read_until(terminal, wanted):
    seen = b""
    while wanted not in seen:
        assert select.select([terminal], [], [], 60)[0], seen
        seen += os.read(terminal, 4096)


SECRET = "q8Zr3Lk0Vw7Yt2Bn5Xc9Hj4Md6Sp1Gf"
KEY = f"-----BEGIN RSA PRIVATE KEY-----\n{SECRET}\n-----END RSA PRIVATE KEY-----\n"


def draft_from(memory, **fields):
    (lead,) = memory.leads().leads
    return memory.remember(DRAFT["text"], files="src/", lead=lead.id, quote=REASON, **fields)


@pytest.mark.parametrize("text", [KEY, f'password = (\n    "{SECRET}"\n)\n'], ids=["key", "value"])
def test_a_named_twin_hides_a_secret_that_only_its_neighbours_give_away(repo, memory, text):
    commit_fix(repo)
    repo.write("src/backup.py", text)
    record = draft_from(memory, twins="src/backup.py:2")
    assert SECRET not in str(record.stored())
    shown = repo.run("review").stdout
    assert "src/backup.py:2" in shown
    assert SECRET not in shown
    repo.write("src/backup.py", "import os\nimport sys\n")
    assert "src/backup.py:2" not in repo.run("review").stdout


def test_a_secret_that_an_older_draft_stored_as_a_twin_is_not_shown(repo):
    repo.write("src/backup.py", KEY)
    propose(repo, "one", origin={"twins": [{"path": "src/backup.py", "line": 2, "code": SECRET}]})
    shown = repo.run("review").stdout
    assert "src/backup.py:2" in shown
    assert SECRET not in shown


def test_a_draft_is_shown_with_the_part_of_its_fix_that_it_is_about(repo, memory):
    repo.write("src/upload.py", f"import io\n\n{BUGGY}")
    repo.commit("Add uploads")
    leaky = FIXED.replace("(file)\n", f'(file)\n    password = (\n        "{SECRET}"\n    )\n')
    repo.write("src/upload.py", f"import os\n\n{leaky}")
    fix = repo.commit(f"Fix empty uploads\n\n{REASON}")
    draft_from(memory)
    for shown in (repo.run("review").stdout, repo.run("review", stdin="s").stdout):
        assert f"{fix[:12]} Fix empty uploads" in shown
        assert "- body = file.readall()" in shown
        assert "+ body = rewind_and_read(file)" in shown
        assert "import os" not in shown
        assert SECRET not in shown


@pytest.mark.parametrize("revision", ["0" * 40, "--all"])
def test_a_draft_whose_fix_is_not_in_this_clone_is_still_listed(repo, revision):
    propose(repo, "one", origin={"source": "commit 000", "lead": "000", "revision": revision})
    repo.commit()
    shown = repo.run("review").stdout
    assert "Payouts arrive twice." in shown
    assert "fixed in" not in shown
