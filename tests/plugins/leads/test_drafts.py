import json

import pytest

import hardwon
from hardwon.kernel import ToolSession
from hardwon_plugins.history.indexer import Coverage
from hardwon_plugins.upkeep import open_twins
from support import Repo
from support.fixes import DRAFT, REASON, commit_fix

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def lead(repo, memory):
    id = commit_fix(repo)
    assert [each.id for each in memory.leads().leads] == [id]
    return id


@pytest.fixture
def draft(memory, lead):
    return lambda **changes: memory.tools().call("draft_lesson", {"lead": lead} | DRAFT | changes)


def test_a_draft_waits_in_review_beside_its_source_and_quote(repo, memory, lead):
    repo.run("remember", DRAFT["text"], "--lead", lead, "--quote", REASON, "--file", "src/")
    [record] = memory.list()
    assert (record.status, record.tier, record.agent_written) == ("proposed", "private", True)
    assert not memory.recall(files="src/upload.py").hits
    for shown in (repo.run("review").stdout, repo.run("review", stdin="a\n").stdout):
        assert REASON in shown
        assert f"commit {lead}" in shown
        assert "agent-written" in shown
    assert memory.get(record.id).origin.extra["quote"] == REASON
    assert memory.recall(files="src/upload.py").hits


@pytest.mark.parametrize(
    ("changes", "remedy"),
    [
        ({"quote": "A retry sent nothing, because the disk was full."}, f'nearest is "{REASON}"'),
        ({"quote": "because"}, "copy the whole sentence"),
        ({"files": []}, "no scope; name the files that it applies to, such as src/upload.py"),
        ({"files": ["!src/upload.py"]}, "no scope"),
        ({"files": ["src/upload.py", "src/uplaod.py"]}, "that exists, such as src/upload.py"),
        ({"text": f"Upload with {TOKEN}."}, "leave its value out"),
        ({"title": TOKEN}, "leave its value out"),
        ({"guards": [{"forbid": "x", "instead": TOKEN}]}, "leave its value out"),
        ({"guards": [{"forbid": "read("}]}, "does not compile"),
        ({"lead": "../../config"}, "give the id of a lead"),
    ],
)
def test_a_bad_draft_is_refused_with_what_to_change(memory, lead, draft, changes, remedy):
    result = draft(**changes)
    assert result.is_error
    assert remedy in result.text
    assert TOKEN not in result.text
    assert memory.list() == []
    assert memory.next_lead().leads[0].id == lead


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"quote": None}, "needs both"),
        ({"lead": None}, "needs both"),
        ({"tier": "private"}, "leave out the tier"),
        ({"anchors": "src/upload.py::download"}, "not in the code today"),
    ],
)
def test_python_refuses_a_draft_that_would_dodge_a_check(memory, lead, options, problem):
    with pytest.raises(hardwon.UsageError, match=problem):
        memory.remember(**{"lead": lead} | DRAFT | options)


def test_a_quote_may_span_the_lines_of_a_comment_in_the_diff(repo, memory):
    repo.write("a.c", "int n;\n")
    repo.commit()
    repo.write("a.c", "/* The server counts from one, so\n * zero means unset. */\nint n = 1;\n")
    lead = repo.commit("Fix the first page")[:12]
    memory.leads()
    quote = "The server counts from one, so zero means unset."
    record = memory.remember("Count from one.", lead=lead, quote=quote, files="a.c")
    assert record.origin.extra["quote"] == quote


def test_the_lessons_in_scope_are_listed_but_cannot_be_quoted(repo, memory, draft):
    repo.lesson("retry", "Uploads are retried three times.", files=["src/*"])
    assert "- Uploads are retried three times" in memory.next_lead().leads[0].text
    assert "not in the lead" in draft(quote="Uploads are retried three times").text


def test_a_guard_is_proved_against_the_commit_and_can_be_corrected(memory, draft):
    missed = draft(guards=[{"forbid": r"\.seek\("}])
    assert missed.data["guards_hold"] is False
    assert "Misses the code that was fixed" in missed.text
    caught = draft(guards=[{"forbid": r"\.readall\(", "bad": "f.readall()"}])
    assert caught.data["guards_hold"] is True
    assert "Catches the code that was fixed" in caught.text
    assert [record.guards[0]["forbid"] for record in memory.list()] == [r"\.readall\("]
    draft(text="Rewind first.")
    assert [(record.body, record.guards) for record in memory.list()] == [("Rewind first.", ())]


def test_the_answer_says_what_each_guard_flags_today_and_how_often_it_spoke(repo, draft):
    repo.write("src/backup.py", "def save(file):\n    return file.readall()\n")
    repo.commit("Add backups")
    text = draft(files=["src/"], guards=[{"cue": r"\.readall\("}, {"forbid": "readall"}]).text
    assert text.count("spoken on 1 of the last 2 commits") == 2
    assert text.count("Matches 1 place in today's code") == 2
    assert "src/backup.py:2: return file.readall()" in text


@pytest.mark.parametrize("tool", ["draft_lesson", "remember"])
def test_a_cue_that_would_speak_too_often_is_sent_back(repo, memory, lead, tool):
    for number in range(4):
        repo.write(f"src/m{number}.py", f"log({number})\n")
        repo.commit("Add a module")
    given = DRAFT | {"lead": lead} if tool == "draft_lesson" else {"text": "Rewind first."}
    given["files"] = ["src/"]
    noisy = memory.tools().call(tool, given | {"guards": [{"cue": r"log\("}]})
    assert noisy.is_error
    assert "spoken on 4 of the last 5 commits" in noisy.text
    assert memory.list() == []
    quiet = memory.tools().call(tool, given | {"guards": [{"cue": r"readall\("}]})
    assert "spoken on 0 of the last 5 commits" in quiet.text


@pytest.mark.parametrize("rule", ["pattern: $F.readall()", '{"pattern": "$F.readall()"}'])
def test_a_rule_may_come_as_yaml_or_json_in_a_text(draft, rule):
    assert draft(guards=[{"match": rule}]).data["guards_hold"] is True


def test_of_many_lessons_in_scope_the_most_alike_are_listed(repo, memory, lead):
    for number in range(9):
        memory.remember(f"Always count to {number}.", files="src/*")
    memory.remember("Watch that a retry does not send an empty upload.", files="src/*")
    assert "in this scope\n- Watch that a retry" in memory.next_lead().leads[0].text


def test_one_call_records_the_answer_and_brings_the_next_lead(repo, memory, lead):
    for name in ("a", "b"):
        repo.write(f"{name}.py", "size = 1\n")
        repo.commit("Add a size")
        repo.write(f"{name}.py", f"size = measure_{name}()\n")
        repo.commit(f"Fix {name}")
    first, second = (each.id for each in memory.leads().leads if each.id != lead)
    tools = memory.tools()
    assert tools.call("draft_lesson", {"lead": lead} | DRAFT).data["lead"]["id"] == first
    assert f"id: {second}" in tools.call("skip_lead", {"lead": first}).text
    assert "lead" not in tools.call("skip_lead", {"lead": second}).data


def test_a_draft_names_twins_which_stay_open_until_their_line_changes(repo, memory, draft):
    repo.write("src/backup.py", "def save(file):\n    return file.readall()\n")
    for wrong in ("src/backup.py:9", "src/none.py:1", "../outside.py:1", "in save()"):
        assert "is not a line of today's code" in draft(twins=[wrong]).text
    reply = draft(twins=["src/backup.py:2 a second save writes nothing"])
    assert "Twins to report when you stop: src/backup.py:2." in reply.text
    record = memory.get(reply.data["id"])
    repo.write("src/backup.py", "import os\n\n\ndef save(file):\n    return file.readall()\n")
    [twin] = open_twins(memory.workspace, record)
    assert str(twin) == "src/backup.py:5  a second save writes nothing"
    repo.write("src/backup.py", "def save(file):\n    return rewind_and_read(file)\n")
    assert list(open_twins(memory.workspace, record)) == []


def test_the_command_line_reports_the_proof_too(repo, lead):
    options = ("--lead", lead, "--quote", REASON, "--file", "src/", "--forbid", "readall")
    assert repo.json("remember", "Rewind first.", *options)["proof"]["fires_on_bug"] is True


def test_a_drafted_lead_does_not_come_back_here_or_in_a_clone(repo, memory, draft, tmp_path):
    id = draft().data["id"]
    assert memory.leads().leads == []
    assert "No lead is left" in memory.tools().call("next_lead").text
    memory.approve(id)
    repo.commit()
    repo.git("clone", "--quiet", repo.root, tmp_path / "clone")
    assert Repo(tmp_path / "clone").json("leads")["leads"] == []


def test_drafts_can_be_moved_into_git_and_stay_proposals(repo, memory, draft):
    id = draft().data["id"]
    repo.run("import", "-", "--tier", "project", "--apply", stdin=repo.run("export").stdout)
    assert [(r.id, r.tier, r.status) for r in memory.list()] == [(id, "project", "proposed")]


def test_skipping_a_drafted_lead_withdraws_the_draft(memory, lead, draft):
    draft()
    draft(title="Another")
    tools = memory.tools()
    assert "Withdrew 1 draft." in tools.call("skip_lead", {"lead": lead, "title": "Another"}).text
    assert [record.title for record in memory.list()] == [DRAFT["title"]]
    assert "0 drafted, 1 skipped" in tools.call("skip_lead", {"lead": lead}).text
    assert memory.list() == []
    assert draft().data["status"] == "proposed"


def test_a_skipped_lead_does_not_come_back(repo, memory, lead):
    repo.run("leads", "--skip", lead)
    assert not memory.tools().call("skip_lead", {"lead": lead}).is_error
    assert repo.json("leads")["leads"] == []
    assert memory.next_lead().leads == []
    assert "no lead has the id" in memory.tools().call("skip_lead", {"lead": "nope"}).text


def test_no_tool_lets_an_agents_text_reach_a_teammate(repo, memory, lead, draft):
    approved = memory.approve(draft().data["id"])
    repo.commit()
    guards = [{"forbid": "send", "action": "block"}]
    calls = {
        "recall": {"task": "upload"},
        "show": {"id": approved.id},
        "remember": {"text": "Mine.", "propose": True, "supersedes": approved.id, "guards": guards},
        "record_failure": {"task": "Mine", "error": "Mine."},
        "next_lead": {},
        "draft_lesson": {"lead": lead} | DRAFT | {"text": "Mine.", "guards": guards},
        "skip_lead": {"lead": lead, "reason": "Mine."},
        "twins": {},
        "withdraw": {"id": memory.remember("A note.", by="agent").id, "reason": "Mine."},
        "report_wrong": {"id": approved.id, "reason": "Mine."},
    }
    tools = memory.tools()
    assert calls.keys() == {tool.name for tool in tools}
    for name, arguments in calls.items():
        assert not tools.call(name, arguments).is_error
    assert not tools.call("draft_lesson", {"lead": lead} | DRAFT | {"guards": guards}).is_error
    assert repo.git("status", "--porcelain", "--ignored") == ""
    assert memory.get(approved.id) == approved
    assert [record.id for record in memory.list(tier="project")] == [approved.id]


def test_the_remember_tool_takes_every_kind_of_guard(repo, memory):
    repo.write("a.py")
    guards = [
        {"forbid": "eval", "strings": True, "unless": "safe", "exclude": ["x/*"], "good": ["ok"]},
        {"together": ["uv.lock"], "when": "^version", "waivable": False},
        {"protect": True, "action": "block"},
        {"command": "git push --force|-f", "instead": "git push", "bad": ["git push -f"]},
        {"before": "git commit", "run": "make lint"},
    ]
    assert not memory.tools().call("remember", {"text": "Take care.", "guards": guards}).is_error
    assert json.loads(json.dumps(memory.list()[0].guards)) == guards


def test_the_tools_alone_give_the_instructions_when_asked(memory, lead):
    tools = memory.tools()
    assert "could it be written again" not in tools.call("next_lead").text
    first = tools.call("next_lead", {"instructions": True})
    assert first.data["instructions"] in first.text
    assert tools.learning_prompt(7).startswith(first.data["instructions"])
    assert first.data["lead"]["id"] == lead


def test_a_drafts_date_is_not_shown_as_its_commits(repo, lead, draft):
    draft()
    assert f"commit {lead}, lesson written 2" in repo.run("review", stdin="a\n").stdout


def test_replies_count_each_finished_lead_once(repo, memory, lead):
    repo.write("a.c", "int n;\n")
    repo.commit()
    repo.write("a.c", "/* The server counts from one, so\n * zero means unset. */\nint n = 1;\n")
    other = repo.commit("Fix the first page")[:12]
    memory.leads()
    tools = memory.tools()
    for _ in range(2):
        assert "1 drafted, 0 skipped" in tools.call("draft_lesson", {"lead": lead} | DRAFT).text
    for id in (other, other):
        assert "1 drafted, 1 skipped" in tools.call("skip_lead", {"lead": id}).text
    assert "1 drafted, 1 skipped" in tools.call("next_lead").data["notice"]


def test_a_partial_index_is_mentioned_once_and_for_the_user():
    session = ToolSession()
    first, later = (Coverage(60, n, None, 0, False, 0).gaps() for n in (16, 32))
    assert session.warnings([first]) == [f"carry on, and tell the user when you finish: {first}"]
    assert session.warnings([later, "another"]) == ["another"]
