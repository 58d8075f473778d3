import pytest

from support.fixes import DRAFT, commit_fix

CATCHES = [{"cue": r"\.readall\("}, {"forbid": r"\.readall\("}]


@pytest.fixture
def drafts(repo, memory):
    """The ids of two drafts that are proved, and of two that are not."""
    repo.write("src/backup.py", "def save(file):\n    return file.readall()\n")
    lead = commit_fix(repo)
    memory.leads()

    def draft(title, guards, **more):
        fields = DRAFT | {"title": title, "files": "src/*", "guards": guards} | more
        return memory.remember(fields.pop("text"), lead=lead, **fields).id

    return [
        draft("Rewind first", CATCHES, twins="src/backup.py:2 a second save is empty"),
        draft("Mind readall", CATCHES[:1]),
        draft("Do not seek", [*CATCHES, {"forbid": r"\.seek\("}]),
        draft("Take care", []),
    ]


@pytest.mark.parametrize("answers", [None, "s s s s"])
def test_a_draft_is_shown_with_the_line_it_caught_its_matches_rate_and_twins(repo, drafts, answers):
    shown = repo.run("review", stdin=answers).stdout
    assert "src/upload.py:2: body = file.readall()" in shown
    assert "src/backup.py:2" in shown
    assert "spoken on 0 of" in shown
    assert "a second save is empty" in shown
    assert "2 have proved and quiet guards" in shown


def test_the_drafts_that_are_proved_and_quiet_are_listed_then_approved_in_one_step(repo, drafts):
    def approved():
        return {each["id"] for each in repo.json("list", "--status", "approved")["records"]}

    listed = repo.json("review", "--proved")["queue"]
    assert {each["record"]["id"] for each in listed} == set(drafts[:2])
    repo.run("review", "--proved", stdin="q")
    assert approved() == set()
    listing, _ = repo.run("review", "--proved", stdin="a").stdout.split("[a]pprove all 2")
    assert DRAFT["text"] in listing
    assert approved() == set(drafts[:2])
    repo.run("review", "--undo")
    assert approved() == set()


def test_a_guard_that_would_speak_often_is_not_approved_with_the_others(repo, drafts):
    for number in range(4):
        repo.write(f"src/m{number}.py", f"data = file{number}.readall()\n")
        repo.commit()
    assert repo.json("review", "--proved")["queue"] == []
