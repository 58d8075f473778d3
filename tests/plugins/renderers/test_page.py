"""What the HTML pages hold. tests/real/test_browser.py tries them in a browser."""

import json
import re
import subprocess
import sys

from hardwon.plugin import Report

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def rows_of(page):
    data = re.search(r'<script type="application/json" id="data">(.*?)</script>', page)[1]
    return {row["id"]: row for row in json.loads(data)["records"]}


def test_a_stale_lesson_comes_with_its_reason_diff_and_remedy(repo, memory):
    repo.write("a.py", "def f():\n    return 1\n")
    repo.commit()
    id = memory.remember("Mind f.", anchors="a.py::f").id
    repo.write("a.py", "def f():\n    return 2\n")
    (problem,) = rows_of(repo.run("list", "--format", "html").stdout)[id]["problems"]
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
    assert rows_of(page)["team"]["problems"][0]["others"] == ["twin"]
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
