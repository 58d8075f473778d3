import pytest

GUIDE = """\
# Guide

This file provides guidance to agents. The shop sells teapots.

## Project structure

- `src/` - the code
- Built with Flask

## Commands

```bash
make test   # all tests
make lint
```

## Code style

- Never use floats for money. They lose cents.
- Indent: 4 spaces
- Quotes: double

Do NOT edit these by hand:
- `src/schema.py`
- `docs/api.json`

## Testing

- Use real files, not mocks

## Releasing

1. Bump the version
2. Push a tag
"""


@pytest.fixture
def learn(repo, memory):
    def learn(text, name="AGENTS.md", **options):
        learned = memory.learn(repo.write(name, text), **options)
        assert not learned.failed, learned.warnings
        return [proposal.record for proposal in learned.proposals]

    return learn


def test_a_rule_file_is_cut_into_rules_without_its_descriptions(learn):
    records = learn(GUIDE)
    assert [(record.type, record.title) for record in records] == [
        ("command", "Commands: `make test`: all tests; `make lint`"),
        ("convention", "Never use floats for money"),
        ("convention", "Do NOT edit these by hand"),
        ("convention", "Code style: Indent, Quotes"),
        ("convention", "Use real files, not mocks"),
        ("convention", "Releasing: Bump the version; Push a tag"),
    ]
    assert {record.origin.source for record in records} == {"AGENTS.md"}


def test_a_rule_of_the_root_is_scoped_by_the_files_it_names_or_by_its_topic(repo, learn):
    repo.write("src/schema.py")
    _, money, generated, _, testing, _ = learn(GUIDE)
    assert not money.scoped
    assert (generated.files, testing.areas) == (("src/schema.py",), ("test",))


@pytest.mark.parametrize(
    "text",
    [
        "## Don'ts\n- Use `eval`\n- Push to main\n",
        "## Style\n**Never**\n- Use `eval`\n",
        "## Style\nNever\n- Use `eval`\n",
        "## Style\nDo not do any of the following.\n\n- Use `eval`\n",
        "## Forbidden\n### Python\n- Use `eval`\n",
        "## Avoid\nUse `eval` on input.\n",
        "## Style\n- Never:\n  - Use `eval`\n",
        "## Style\n| Do | Don't |\n|-|-|\n| Parse | Use `eval` |\n",
    ],
)
def test_a_forbidden_thing_is_never_separated_from_its_ban(learn, text):
    (record,) = learn(f"# Guide\n{text}")
    for said in (record.title, record.body):
        before = said.partition("Use `eval`")[0].lower()
        assert any(ban in before for ban in ("don't", "never", "do not", "forbidden", "avoid"))


def test_a_command_shown_as_a_bad_example_is_not_offered(learn):
    records = learn("# Guide\n## Git\n### ❌ Bad\n```sh\ngit push --force\n```\n")
    assert records == []


def test_a_heading_that_is_a_rule_keeps_its_explanation(learn):
    (record,) = learn("# Guide\n## 1. Always open a transaction\nHalf a write corrupts stock.\n")
    assert record.title == "Always open a transaction"
    assert "corrupts stock" in record.body


@pytest.mark.parametrize("task", ["", "use a package manager"])
def test_a_rule_of_one_folder_does_not_bleed_into_another(repo, memory, task):
    web = repo.write("web/AGENTS.md", "## Testing\nUse pnpm as the package manager.\n")
    api = repo.write("api/AGENTS.md", "This package uses uv.\n")
    memory.learn(web, api, apply=True, approve=True)
    for path in ("api/app.py", "api/tests/test_app.py"):
        titles = [hit.record.title for hit in memory.recall(task, files=[path]).hits]
        assert titles == ["This package uses uv"]


@pytest.mark.parametrize(
    ("name", "front", "files"),
    [
        (".cursor/rules/a.mdc", "globs: *.go, src/**/*.{ts,tsx}", ("*.go", "src/**/*.{ts,tsx}")),
        (".cursor/rules/a.mdc", "globs: *.go\nalwaysApply: true", ()),
        (".cursor/rules/a.mdc", 'globs: ["Makefile", "!old/**"]', ("**/Makefile", "!old/**")),
        ("web/.cursor/rules/a.mdc", "globs: *.ts,lib/*", ("web/**/*.ts", "web/lib/*")),
        ("web/.cursor/rules/a.mdc", "globs:", ("web/",)),
        (".claude/rules/deep/a.md", 'paths:\n  - "src/api/**"', ("src/api/**",)),
        (".github/instructions/a.instructions.md", 'applyTo: "a/*,b/*"', ("a/*", "b/*")),
        (".github/instructions/a.instructions.md", 'applyTo: "**"', ()),
        (".github/copilot-instructions.md", "", ()),
        (".claude/CLAUDE.md", "", ()),
        (".claude/rules/a.md", 'paths: ["*.[ch]", "v[0-9]/a?.go"]', ("*.{c,h}", "v*/a*.go")),
        (".claude/rules/a.md", 'paths: ["app/[id]/*.tsx"]', ("app/[id]/*.tsx",)),
        ("apps/web/claude.md", "", ("apps/web/",)),
        ("saved/rule.txt", "globs: *.go", ("*.go",)),
    ],
)
def test_the_scope_is_the_one_that_the_tool_gives_the_file(learn, name, front, files):
    (record,) = learn(f"---\n{front}\n---\n- Never log tokens.\n", name)
    assert (record.files, record.areas) == (files, ())


def test_one_rule_in_two_tools_files_is_one_lesson_but_not_across_folders(repo, memory):
    names = ("AGENTS.md", "CLAUDE.md", "web/AGENTS.md")
    learned = memory.learn(*(repo.write(name, "- Never log tokens.\n") for name in names))
    assert [proposal.record.files for proposal in learned.proposals] == [(), ("web/",)]


def test_hardwons_own_block_and_imports_give_no_lesson(repo, memory):
    repo.write("AGENTS.md", "@docs/more.md\n\n- Never log tokens.\n")
    repo.run("setup", "agents-md", "--apply")
    assert "hardwon recall" in (repo.root / "AGENTS.md").read_text(encoding="utf-8")
    (proposal,) = memory.learn(repo.root / "AGENTS.md").proposals
    assert proposal.record.title == "Never log tokens"


@pytest.mark.parametrize("text", [GUIDE, "- Never log tokens.\n- Use tabs.\n"])
def test_rules_are_detected_by_their_content_on_stdin(repo, text):
    proposals = repo.json("learn", "-", stdin=text)["proposals"]
    assert "convention" in {proposal["record"]["type"] for proposal in proposals}


@pytest.mark.parametrize(
    "text",
    [
        "This repository contains a small shop.\n\nNever log tokens.\n",
        "## Commits\nNever log tokens.\n\nExamples: `fix: rounding` and `docs: a typo`.\n",
    ],
)
def test_a_description_or_an_example_alone_is_no_rule(learn, text):
    assert ["Never log" in record.title for record in learn(text, "AGENTS.md")] == [True]


def test_a_file_without_rules_says_so(repo, memory):
    learned = memory.learn(repo.write("AGENTS.md", "# Shop\n## Layout\n- `src/` - the code\n"))
    assert (learned.proposals, learned.failed) == ((), ())
    assert learned.warnings[0].startswith("AGENTS.md: no rule found")


def test_rules_past_the_limit_are_reported(repo, memory):
    text = "".join(f"- Never use port {number}.\n" for number in range(510))
    learned = memory.learn(repo.write("AGENTS.md", text))
    assert len(learned.proposals) == 500
    assert "first 500 rules" in learned.warnings[0]


def test_a_folder_of_documents_gives_postmortems_and_decisions_and_points_to_leads(repo):
    repo.write("docs/brand.md", "# Brand guidelines\n\n- Never tilt the logo.\n- Use blue.\n")
    repo.write("docs/runbook.md", "# Restart\n\n- Always drain first.\n- Never kill the leader.\n")
    repo.write("docs/guides/agents.md", "# Agents\n\n- Do not close the tab.\n")
    repo.write("docs/notes.md", "# Pools\n\nA cursor lives on one connection.\n")
    assert "`hardwon leads docs`" in repo.run("learn", "docs").stderr
    assert "`hardwon leads docs/notes.md`" in repo.run("learn", "docs/notes.md", code=1).stderr
    repo.write("docs/incidents/pay.md", "Payouts failed on Monday because the id was ignored.\n")
    repo.write(
        "docs/adr/1.md", "# Queues\n\n## Context\n\nLoad.\n\n## Decision\n\nWe use a queue.\n"
    )
    sources = [p["record"]["origin"]["source"] for p in repo.json("learn", "docs")["proposals"]]
    assert sources == ["docs/adr/1.md", "docs/incidents/pay.md"]
