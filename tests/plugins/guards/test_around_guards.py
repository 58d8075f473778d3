"""Guards in the demo, `doctor`, pre-commit, the manual's plugin and this project's own lessons."""

import re
import shlex
import shutil
import subprocess
import sys

import yaml

from support import PROJECT
from support.guards import guarded
from support.setups import configure, install_plugin

BLOCK = {"forbid": r"eval\(", "action": "block"}


def doctor_on_guards(repo):
    found = repo.json("doctor")["findings"]
    return [(each["status"], each["message"]) for each in found if each["check"] == "guards"]


def test_the_demo_ends_with_check_stopping_the_mistake():
    demo = [sys.executable, PROJECT / "docs/examples/demo.py"]
    done = subprocess.run(demo, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    ending = done.stdout.partition("$ hardwon check\n")[2]
    assert ending.startswith("1 finding, 1 blocking.")
    assert "src/auth/session.py:13" in ending


def test_doctor_tries_the_examples_and_lists_what_fired(repo):
    guarded(repo, BLOCK | {"bad": "eval(x)", "good": "literal(x)"})
    repo.write("a.py", "eval(x)\neval(y)  # hardwon: allow rule it is a constant\n")
    repo.run("check", code=1)
    assert doctor_on_guards(repo) == [("ok", "on 1 lesson, 2 examples judged as labelled")]
    assert "rule (forbid): 2 findings, 1 waived" in repo.run("doctor").stdout
    repo.lesson("rule", "No eval.", guards=[BLOCK | {"good": "literal_eval(x)"}])
    [(status, message)] = doctor_on_guards(repo)
    assert status == "warning"
    assert message.startswith('.hardwon/memory/rule.md: the good example "literal_eval(x)" is')


def test_the_pre_commit_hook_judges_only_what_is_staged(repo):
    hooks = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_bytes())
    [arguments] = [shlex.split(h["entry"])[1:] for h in hooks if h["id"] == "hardwon-check"]
    guarded(repo, BLOCK)
    repo.write("a.py", "eval(x)\n")
    repo.run(*arguments)
    repo.git("add", "a.py")
    assert "a.py:1" in repo.run(*arguments, code=1).stdout


def test_the_manuals_kind_of_guard_works(repo, site):
    page = (PROJECT / "docs/plugins.md").read_text("utf-8")
    source = re.search(r"^## Guards\n.*?^```python\n(.*?)^```", page, re.S | re.M)[1]
    install_plugin(site, "short_files", source)
    configure(repo, plugins=["short_files"], timeout=60, trust=False)
    assert "below 1" in repo.run("remember", "No.", "--guard", "{max_lines: 0}", code=2).stderr
    repo.run("remember", "Short files.", "--guard", "{max_lines: 2}", "--bad", "1\n2\n3\n")
    repo.write("a.py", "1\n2\n3\n")
    repo.write("b.py", "1\n2\n")
    assert [each["path"] for each in repo.json("check")["findings"]] == ["a.py"]


def test_this_projects_guards_run_and_judge_their_examples_rightly(repo):
    shutil.copytree(PROJECT / ".hardwon/memory", repo.root / ".hardwon/memory")
    [(status, message)] = doctor_on_guards(repo)
    assert status == "ok", message
    assert repo.json("check", "--strict")["guards"] >= 3
