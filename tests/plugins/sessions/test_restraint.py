"""A session has a budget for lessons that match only by a wide scope."""

import io
import json

import pytest

FOLDER = "src/auth/core"


def add(memory, name, count, text="Widget rule", **fields):
    lessons = (
        {"id": f"{name}-{n}", "title": f"{text} {name}{n}", "created": "2020-01-01T00:00:00Z"}
        | fields
        for n in range(count)
    )
    memory.import_records(io.BytesIO("\n".join(map(json.dumps, lessons)).encode()), apply=True)


def read(memory, count=30, prompt="", folder=FOLDER):
    """Return the ids that reads of different files send, each through a resumed session."""
    sent = []
    for number in range(count):
        session = memory.session("talk")
        session.tail(prompt, files=f"{folder}/file{number}.py")
        sent += session.sent
    return sent


@pytest.mark.parametrize("scope", ["src", "src/*", "src/**/*.py", "*.py", f"{FOLDER}/*", None])
def test_thirty_reads_send_five_of_200_wide_lessons_and_then_a_narrow_one(memory, scope):
    add(memory, "wide", 200, **({"files": [scope]} if scope else {"areas": ["auth"]}))
    add(memory, "narrow", 1, files=[f"{FOLDER}/last.py"])
    assert len(read(memory)) == 5
    session = memory.session("talk")
    session.tail(files=f"{FOLDER}/last.py")
    assert session.sent == ("narrow-0",)


def test_a_folder_with_few_lessons_is_narrow_after_the_budget_is_spent(memory):
    add(memory, "wide", 30, files=["*.py"])
    add(memory, "own", 2, files=["migrations/*"])
    assert len(read(memory, 3)) == 5
    assert sorted(read(memory, 3, folder="migrations")) == ["own-0", "own-1"]


def test_severe_lessons_arrive_after_the_budget_is_spent_but_do_not_flood(memory):
    add(memory, "wide", 30, files=["lib/*"])
    add(memory, "severe", 200, files=["src/*"], severity="high")
    assert len(read(memory, 3, folder="lib")) == 5
    assert len(read(memory)) == 5


def test_the_budget_goes_to_lessons_that_fit_an_earlier_prompt_whose_text_is_not_kept(memory):
    add(memory, "wide", 60, files=["src/*"])
    add(memory, "fit", 5, files=["src/*"], body="Mind the ledger.")
    session = memory.session("talk")
    assert session.tail("move the zanzibar quokka exporter onto the marzipan ledger") == ""
    session.tail("yes, go on")
    assert sorted(read(memory, 5)) == [f"fit-{n}" for n in range(5)]
    for path in memory.workspace.cache.glob("sessions*"):
        assert b"zanzibar" not in path.read_bytes()
    session.compacted()
    assert sorted(read(memory, 5)) == [f"fit-{n}" for n in range(5)]


@pytest.mark.parametrize("repeated", [False, True])
def test_a_prompt_that_fits_every_wide_lesson_brings_five_in_all(memory, repeated):
    add(memory, "wide", 60, files=["src/*"])
    session = memory.session("talk")
    session.tail("widget rules")
    assert len(session.sent) == 5
    assert read(memory, 8, "widget rules" if repeated else "") == []


def test_a_new_prompt_brings_a_wide_lesson_that_clearly_fits_after_the_budget_is_spent(memory):
    add(memory, "wide", 60, files=["src/*"])
    add(memory, "payout", 1, "Retry failed payouts", files=["src/*"])
    assert "payout-0" not in read(memory, 2, "widget")
    assert read(memory, 2, "retry failed payouts") == ["payout-0"]


@pytest.mark.parametrize("prefix", [False, True])
def test_compaction_renews_the_budget(memory, prefix):
    add(memory, "wide", 30, files=["src/*"])
    assert len(read(memory, 3)) == 5
    memory.session("talk").compacted(prefix=prefix)
    assert len(read(memory, 3)) == 5


@pytest.mark.parametrize("guard", [{"cue": "stream"}, {"forbid": "stream"}])
def test_a_lesson_that_knows_its_code_is_not_sent_for_a_wide_scope(memory, guard):
    fields = {"files": ["*.py", "conf/db.py"], "guards": [guard], "severity": "high"}
    add(memory, "cursor", 1, "Cursors break behind the pooler", **fields)
    assert memory.session().prefix == ""
    assert read(memory, 1) == []
    assert [hit.record.id for hit in memory.recall(files="src/a.py").hits] == ["cursor-0"]
    assert "cursor-0" in memory.session().tail(files="conf/db.py")
    assert "cursor-0" in memory.session().tail("a cursor and the pooler", files="src/a.py")


def test_a_guard_on_commands_does_not_silence_its_lesson(memory):
    add(memory, "push", 1, files=["src/*"], guards=[{"command": "git push --force"}])
    assert read(memory, 1) == ["push-0"]


@pytest.mark.parametrize("prompt", ["The bundle is never closed. Close it.", "labels", "the label"])
def test_one_shared_word_is_not_enough(memory, prompt):
    add(memory, "flow", 1, "Change issue-close-require.yml and issue-labeled.yml together")
    add(memory, "other", 4, files=["lib/*"])
    assert memory.session().tail(prompt) == ""


def test_lessons_come_with_the_notice_that_the_code_wins(memory):
    add(memory, "one", 1, files=["src/*"])
    assert "the code wins: say so" in memory.session().tail(files="src/a.py")
