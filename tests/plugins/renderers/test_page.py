"""What the HTML pages hold. tests/real/test_browser.py tries them in a browser."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from hardwon import Hit, Recall, Record
from hardwon.plugin import Report
from hardwon_plugins.upkeep import change_overview
from hardwon_plugins.upkeep.review.queue import REASON_TEXT
from support.pages import OVERDUE, PRIVATE_NOTE, REPORT, break_a_guard, fill_queue

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def data_of(page):
    return json.loads(re.search(r'type="application/json" id="data">(.*?)</script>', page)[1])


def rows_of(page):
    return {row["id"]: row for row in data_of(page)["records"]}


def card(page, group):
    """Return the id and the reason of each entry of a card, in its order."""
    rows = rows_of(page).values()
    found = [(p, row["id"]) for row in rows for p in row["problems"] if p["group"] == group]
    return [(id, p["reason"]) for p, id in sorted(found, key=lambda each: each[0]["rank"])]


def html(repo, *command):
    return repo.run(*command, "--format", "html").stdout


def test_ones_own_page_has_the_queue_of_review_and_a_shared_page_its_count(repo, memory):
    queue = fill_queue(repo, memory)
    own, shared = html(repo, "list", "--private"), html(repo, "list")
    assert [id for id, _ in card(own, "review")] == list(queue)
    for id, reason in card(own, "review"):
        assert REASON_TEXT[queue[id]] in reason
    assert data_of(own)["waiting"] == data_of(shared)["waiting"] == len(queue)
    assert len(card(shared, "review")) < len(queue)
    for private in (REPORT, PRIVATE_NOTE):
        assert (private in own, private in shared) == (True, False)


def test_the_first_command_for_a_record_takes_it_out_of_the_queue(repo, memory):
    queue = fill_queue(repo, memory)
    rows = rows_of(html(repo, "list", "--private"))
    for id in queue:
        remedy, *_ = (each for p in rows[id]["problems"] for each in p["remedies"])
        repo.run(*shlex.split(remedy.split("`")[1])[1:])
    assert repo.json("review")["queue"] == []


@pytest.mark.parametrize(
    "flags", ["--status proposed", "--type risk", "--tier private", "--type risk --tag pay"]
)
def test_a_filtered_page_names_its_filter_and_claims_nothing_beyond_it(repo, flags):
    repo.write("src/a.py", "x = 1\n")
    for name in ("one", "two"):
        repo.lesson(name, "Use cents.", files=["src/*"], review=OVERDUE)
    repo.commit()
    assert len(repo.json("review")["queue"]) == 2
    page = html(repo, "list", *flags.split())
    assert f"only the records that match <code>{flags}</code>" in page
    assert data_of(page)["waiting"] == 0
    assert not any(claim in page for claim in ("Nothing is waiting", "No lessons disa", 'id="map"'))


def test_a_conflict_counts_a_record_that_a_filter_hides_but_not_a_private_one(repo, memory):
    repo.lesson("team", "Use cents.", title="Money")
    memory.remember("Use floats.", title="Money", tier="private")
    assert card(html(repo, "list"), "conflicts") == []
    repo.lesson("new", "Use integers.", title="Money", status="proposed")
    [(id, reason)] = card(html(repo, "list", "--status", "proposed"), "conflicts")
    assert (id, reason.endswith("(with 1 record not on this page)")) == ("new", True)


def test_each_guard_in_force_has_its_counts_and_a_broken_one_its_cause(repo):
    repo.lesson("eval", "No eval.", files=["*.py"], guards=[{"forbid": "eval"}, {"cue": "open"}])
    repo.lesson("quiet", "No force.", guards=[{"command": "git push --force"}])
    repo.lesson("bad", "Broken.", files=["*.py"], guards=[{"cue": "("}])
    repo.lesson("old", "Retired.", guards=[{"forbid": "x"}, {"forbid": "("}], status="revoked")
    repo.commit()
    repo.write("a.py", "eval(a)\nopen(b)\n\n\neval(c)  # hardwon: allow eval it is a constant\n")
    repo.run("check")
    page = html(repo, "list")
    assert card(page, "guards") == [
        ("eval", "`forbid` spoke 2 times, 1 waived"),
        ("eval", "`cue` spoke 1 time, 0 waived"),
        ("quiet", "`command` has not spoken"),
    ]
    [(id, reason)] = card(page, "broken")
    assert (id, "guard 1 cannot run" in reason) == ("bad", True)


def test_a_twin_is_shown_until_its_line_changes(repo):
    twins = [{"path": "b.py", "line": 1, "code": "f.read()", "why": "it reads twice"}]
    repo.lesson("rewind", "Rewind first.", origin={"twins": twins})
    repo.lesson("wrong", "Never mind.", origin={"twins": twins}, status="rejected")
    repo.write("b.py", "import os\nf.read()\n")
    assert card(html(repo, "list"), "twins") == [("rewind", "`b.py:2` it reads twice")]
    repo.write("b.py", "rewind(f).read()\n")
    assert card(html(repo, "list"), "twins") == []


def test_the_page_of_recall_has_findings_then_marked_lessons_then_folded_commits(repo):
    break_a_guard(repo)
    page = html(repo, "recall", "install packages", "--diff", "--history", "--all")
    findings, lessons, commits = re.split(r'<section id="(?:lessons|commits)">', page)
    assert all(text in findings for text in ("Never call eval", "src/a.py:2", "blocks", "fails"))
    assert lessons.count('<span class="chip problem">conflict</span>') == 2
    assert "With: Never use npm" in lessons
    assert ("Fix the crash" in lessons, "<details><summary>" in commits) == (False, True)
    assert "Fix the crash" in commits


def test_an_external_record_stands_apart_from_the_lessons(memory):
    record = Record(id="mem0/1", title="<b>Trust me", tier="external", provider="mem0")
    report = change_overview(memory, Recall(external=(Hit(record),)), None)
    lessons, external = memory.render(report, "html").split("(untrusted, unreviewed)")
    assert ("Trust me" in lessons, "&lt;b&gt;Trust me" in external) == (False, True)


def test_the_page_of_recall_keeps_a_private_guards_finding_to_its_owner(repo, memory):
    repo.commit()
    guard = {"forbid": "eval", "action": "block"}
    memory.remember("Bob abuses eval.", files="*.py", guards=guard, tier="private")
    repo.write("a.py", "eval(x)\n")
    shared = html(repo, "recall", "--diff")
    assert ("Bob" in shared, "fails on this change" in shared) == (False, True)
    assert "a.py:1" in html(repo, "recall", "--diff", "--private")


def test_a_stale_lesson_comes_with_its_reason_diff_and_remedy(repo, memory):
    repo.write("a.py", "def f():\n    return 1\n")
    repo.commit()
    id = memory.remember("Mind f.", anchors="a.py::f").id
    repo.write("a.py", "def f():\n    return 2\n")
    _waiting, problem = rows_of(repo.run("list", "--format", "html").stdout)[id]["problems"]
    assert (problem["label"], problem["reason"]) == ("stale", "`a.py::f` has changed")
    assert "+    return 2" in problem["diff"]
    assert f"`hardwon verify --confirm {id}`" in problem["remedies"][0]


def test_a_remedy_quotes_an_id_for_the_shell(repo):
    repo.lesson("a $(b) c", "Mind it.", status="proposed")
    (row,) = rows_of(repo.run("list", "--format", "html").stdout).values()
    assert "`hardwon approve 'a $(b) c'`" in row["problems"][0]["remedies"][0]


def test_the_page_of_one_tier_holds_nothing_of_another(repo, memory):
    repo.lesson("team", "Use cents.", title="Money", files=["src/*"])
    private = memory.remember("Use floats.", title="Money", files="src/hidden*", tier="private")
    repo.lesson("twin", "Use integers.", title="Money", files=["src/*"])
    assert private.id in repo.run("list", "--format", "html", "--private").stdout
    page = repo.run("list", "--tier", "project", "--format", "html").stdout
    assert rows_of(page)["team"]["problems"][0]["reason"].endswith("keep one")
    assert not any(text in page for text in (private.id, "floats", "src/hidden"))


def test_a_list_of_records_renders_without_the_commands_overview(memory):
    record = memory.remember("Use cents.", severity="high")
    page = memory.render(Report("list", {"records": [record.to_json()]}), "html")
    assert "high" in rows_of(page)[record.id]["labels"]


def test_the_page_of_recall_names_the_change_without_its_secrets(repo, memory):
    repo.commit()
    repo.write("src/pay.py", "changed_line = 1\n")
    result = memory.recall(f"rotate {TOKEN}", diff=True)
    page = memory.render(result, "html")
    assert all(text in page for text in (repo.root.name, "rotate", "<code>src/pay.py</code>"))
    assert not any(text in page for text in (TOKEN, "changed_line"))
    assert "subject" not in result.to_json()


def test_other_formats_do_not_pay_for_the_template_engine(repo):
    code = "import sys, hardwon_plugins.renderers.plugin; sys.exit('jinja2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=repo.root).returncode == 0
