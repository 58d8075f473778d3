"""The manual's commands run, its links lead somewhere, and its schemas are the code's."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest

from hardwon._model.schema import RecordModel
from hardwon._plugins.config_schema import ConfigModel
from hardwon_plugins.guards.tool_schema import GuardArguments
from support import HARDWON, PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
SCHEMAS = {"record": RecordModel, "config": ConfigModel}


def schema(name):
    """The core does not know a guard's keys, so those come from the guards' own model."""
    found = SCHEMAS[name].model_json_schema()
    if name == "record":
        keys = GuardArguments.model_json_schema()["properties"]
        for key in keys.values():
            del key["title"]
            key.pop("default", None)
            if key.get("type") == "array":  # A file may give one text in place of a list.
                key["type"] = ["string", "array"]
                del key["items"], key["maxItems"]
        found["properties"]["guards"]["items"] = {"type": "object", "properties": keys}
    return found


def blocks(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    text = "\n".join(blocks(page, "console")).replace("\\\n", "")
    return re.findall(r"^ *\$ (.*)", text, re.M)


@pytest.mark.skipif(not shutil.which("bash"), reason="the pages show shell commands")
@pytest.mark.parametrize("page", [p for p in PAGES if commands(p)], ids=lambda page: page.name)
def test_the_commands_of_a_page_run(repo, page):
    run_page(repo, page)


@pytest.mark.skipif(not shutil.which("bash"), reason="the pages show shell commands")
def test_the_tutorial_prints_the_findings_that_the_readme_shows(repo):
    def lines(text):
        return {re.sub(r"\b[0-9a-f]{12}\b", "HASH", line) for line in text.splitlines()}

    shown = lines("".join(blocks(PAGES[0], "text"))) - {"$ hardwon check"}
    assert shown
    assert shown <= lines(run_page(repo, PROJECT / "docs/tutorial.md"))


def run_page(repo, page):
    shutil.copytree(PROJECT / "docs/examples/shop", repo.root, dirs_exist_ok=True)
    repo.commit()
    path = f"{Path(HARDWON).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-exc", "\n".join(commands(page))],
        cwd=repo.root,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*\]\([^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
            name, _, heading = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (heading and heading not in headings(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def headings(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("name", SCHEMAS)
def test_a_published_schema_is_the_one_that_the_code_gives(name):
    published = json.loads((PROJECT / f"docs/schemas/{name}.schema.json").read_bytes())
    assert published == schema(name), "run `python tests/test_manual.py`"


def test_what_hardwon_writes_fits_the_record_schema(repo, memory):
    memory.revoke(memory.remember("Use cents.", files="pay/*", ttl="1d", confidence="low").id)
    jsonschema.validate(json.loads(repo.run("export").stdout), schema("record"))


if __name__ == "__main__":
    for name in SCHEMAS:
        text = json.dumps(schema(name), indent=2) + "\n"
        (PROJECT / f"docs/schemas/{name}.schema.json").write_text(text, encoding="utf-8")
