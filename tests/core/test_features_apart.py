"""The kernel needs no feature, and a feature uses only what any plugin may."""

import json
import subprocess
import sys

import pytest

from support.setups import configure, install_plugin

OFF = ("guards", "history", "leads", "sessions")


def run_without(repo, modules, code):
    """Run Python in which these modules cannot be imported."""
    block = f"import sys; sys.modules.update(dict.fromkeys({[*modules]}))\n"
    command = [sys.executable, "-c", block + code]
    return subprocess.run(command, cwd=repo.root, capture_output=True, encoding="utf-8")


def command_without(repo, modules, *arguments):
    code = f"from hardwon_plugins.commands.app import app; app({[*arguments]})"
    return run_without(repo, modules, code)


def test_the_kernel_remembers_recalls_and_renders_with_four_features_off(repo):
    code = (
        "import hardwon, json; warnings = []\n"
        "with hardwon.open(on_warning=warnings.append) as memory:\n"
        "    memory.remember('Retry uploads on 503.', files='src/*')\n"
        "    recall = memory.recall('uploads', files='src/a.py')\n"
        "    print(json.dumps([memory.render(recall, 'markdown'), warnings]))\n"
    )
    done = run_without(repo, [f"hardwon_plugins.{name}" for name in OFF], code)
    page, warnings = json.loads(done.stdout)
    assert "Retry uploads on 503" in page
    assert [each.split('"')[1] for each in warnings] == list(OFF)


@pytest.mark.parametrize("cached", [False, True], ids=["first run", "tables cached"])
@pytest.mark.parametrize("feature", [*OFF, "anchors", "sharing", "upkeep"])
def test_a_feature_that_fails_to_load_costs_one_warning(repo, feature, cached):
    repo.lesson("retry", "Retry uploads on 503.", files=["src/*"])
    if cached:
        repo.run("recall", "uploads")
    for arguments in (("remember", "Use cents."), ("recall", "uploads")):
        done = command_without(repo, [f"hardwon_plugins.{feature}"], *arguments)
        assert done.returncode == 0, done.stderr
        (warning,) = done.stderr.splitlines()
        assert f'"{feature}"' in warning
    assert "Retry uploads" in done.stdout


def test_asking_for_a_feature_that_cannot_load_is_a_plain_error(repo):
    code = "import hardwon; hardwon.open(on_warning=len).check()"
    error = run_without(repo, ["hardwon_plugins.guards.engine"], code).stderr.splitlines()[-1]
    assert "ProviderError: hardwon_plugins.guards.check failed to load" in error


def test_a_third_party_can_refuse_records_find_things_in_a_change_and_add_a_tool(repo, site):
    source = """
        from pydantic import BaseModel
        from hardwon import InputError, hookimpl
        from hardwon.plugin import AgentTool, Violation

        class Text(BaseModel):
            text: str

        @hookimpl
        def hardwon_validate_record(record):
            if not record.files:
                raise InputError("it has no scope; name its files")

        @hookimpl
        def hardwon_detect_change(change):
            return [Violation("new-file", "warn", path=each.path) for each in change.files]

        @hookimpl
        def hardwon_freshness():
            return 1 / 0

        @hookimpl
        def hardwon_tools():
            return [AgentTool("echo", Text, Text, lambda _memory, _session, it: (it.text, it))]
    """
    install_plugin(site, "house_rules", source)
    configure(repo, plugins=["house_rules"], trust=False)
    assert "it has no scope" in repo.run("remember", "Use cents.", code=2).stderr
    for text in ("Use cents.", "Round cents down."):
        repo.run("remember", text, "--file", "pay/*")
    repo.write("pay/a.py", "1\n")
    assert [(f["kind"], f["path"]) for f in repo.json("check")["findings"]] == [
        ("new-file", "pay/a.py")
    ]
    recalled = repo.json("recall", "cents")
    assert len(recalled["hits"]) == 2
    assert ["ZeroDivisionError" in each for each in recalled["warnings"]] == [True]
    with repo.open() as memory:
        assert memory.tools().call("echo", {"text": "hi"}).data == {"text": "hi"}
