"""The packages as users get them: built, and installed by pip."""

import importlib.metadata
import json
import os
import re
import runpy
import shutil
import sqlite3
import subprocess
import sys
import sysconfig

import pytest

from support import PROJECT, Repo
from support.setups import configure, pip

ADAPTERS = ("provider_mem0", "provider_supermemory")
EXAMPLE = PROJECT / "docs/examples/hardwon-example"
OFFLINE = ("--no-index", "--no-deps", "--no-build-isolation")


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    pip("wheel", *OFFLINE, "--wheel-dir", folder, PROJECT, *(PROJECT / each for each in ADAPTERS))
    return sorted(folder.iterdir())


def git_urls(folder):
    source = Repo.create(folder)
    for name in ADAPTERS:
        shutil.copytree(PROJECT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    source.commit()
    return [f"git+{folder.as_uri()}#subdirectory={name}" for name in ADAPTERS]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_adapters_install_beside_hardwon(repo, mem0, supermemory, wheels, tmp_path, source):
    packages = wheels if source == "wheel" else [wheels[0], *git_urls(tmp_path / "source")]
    pip("install", *OFFLINE, "--no-compile", "--target", target := tmp_path / "target", *packages)
    installed = list(importlib.metadata.distributions(path=[str(target)]))
    assert len(installed) == 3
    assert not [need for each in installed for need in each.requires if "hardwon" in need.lower()]

    for service in (mem0, supermemory):
        service.put("Uploads need a checksum.")
    configure(repo, mem0.entry(), supermemory.entry(), timeout=60)
    # Without `site`, the editable installs are out of reach, and the libraries are not.
    path = os.pathsep.join([str(target), sysconfig.get_path("purelib")])
    command = ["-S", "-m", "hardwon", "recall", "uploads", "--external", "--format", "json"]
    output = subprocess.check_output(
        [sys.executable, *command], cwd=repo.root, env=os.environ | {"PYTHONPATH": path}
    )
    found = [hit["record"]["provider"] for hit in json.loads(output)["external"]]
    assert found == ["mem0", "supermemory"]


def test_the_example_plugin_works_by_yaml_and_trust_alone(repo, site):
    pip("install", *OFFLINE, "--target", site, EXAMPLE)
    tickets = EXAMPLE / "tests/tickets.csv"
    repo.run("learn", tickets, code=1)
    repo.write(
        ".hardwon/config.yml",
        "plugins: [example]\n"
        "memoryProviders:\n"
        "  timeout: 60\n"
        "  providers:\n"
        "    - {provider: sql, database: ../lessons.db}\n",
    )
    repo.run("learn", tickets, "--apply", "--approve")
    repo.run("sync", "sql", "--apply", code=1)
    repo.run("trust", "--yes")
    assert len(repo.json("sync", "sql", "--apply")["added"]) == 1
    assert repo.json("sync", "sql")["unchanged"] == 1

    db = sqlite3.connect(repo.root.parent / "lessons.db", isolation_level=None)
    db.execute("""INSERT INTO lessons VALUES ('fee', '{"body": "A refund keeps its fee."}')""")
    db.close()
    checklist = repo.run("recall", "refund", "--external", "--format", "checklist").stdout
    assert sorted(checklist.splitlines()) == [
        "[ ] A refund keeps its fee. (sql)",
        "[ ] Refund sent twice (local)",
        "[ ] Refund sent twice (sql)",
    ]

    own_tests = runpy.run_path(EXAMPLE / "tests/test_conformance.py")
    own_tests["test_provider"](repo.root)
    own_tests["test_learner"]()
    own_tests["test_renderer"]()


def test_the_tutorial_works_as_written(repo, site, home):
    page = (PROJECT / "docs/plugins.md").read_text("utf-8")
    blocks = re.findall(r"^```(?:toml|python|yaml)\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    project, module, config, _command, _guard, test = blocks
    repo.write(home / "plugin/pyproject.toml", project)
    repo.write(home / "plugin/hardwon_handbook/__init__.py", module)
    repo.write(home / "handbook/keys.md", "Rotate the signing key every quarter.")
    repo.write(".hardwon/config.yml", config)
    pip("install", *OFFLINE, "--target", site, home / "plugin")
    repo.run("trust", "--yes")
    (hit,) = repo.json("recall", "rotate the signing key", "--external")["external"]
    assert hit["record"]["id"] == "keys.md"
    runpy.run_path(repo.write(home / "test.py", test))["test_it_conforms"](repo.root)


def test_the_manuals_command_installs_and_runs(repo, site, home):
    page = (PROJECT / "docs/plugins.md").read_text("utf-8")
    project, _, module, *_ = re.findall(r"^```(?:toml|python)\n(.*?)^```", page, re.S | re.M)
    assert len(module.splitlines()) < 20
    repo.write(home / "plugin/pyproject.toml", project.replace("handbook", "tags"))
    repo.write(home / "plugin/hardwon_tags/__init__.py", module)
    pip("install", *OFFLINE, "--target", site, home / "plugin")
    repo.lesson("retry", "Retry uploads on 503.", tags=["http"])
    assert repo.spawn("tags").stdout == b"http  [1]\n"
    assert repo.json("tags") == {"tags": {"http": 1}, "warnings": []}
