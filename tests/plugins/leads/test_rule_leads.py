import pytest

RULE = "Never call `print()` in library code; use the logger."
RULES = f"# Rules\n\n- {RULE}\n- Keep functions short.\n"
DRAFT = {"title": "Log, do not print", "text": "Use the logger.", "quote": "Never call `print()`"}


@pytest.fixture
def lesson(repo, memory):
    repo.write("AGENTS.md", RULES)
    repo.write("src/app.py", "start()\n")
    repo.commit()
    tools = memory.tools()
    lead = tools.call("next_lead", {"rules": True}).data["lead"]
    guards = [{"forbid": r"\bprint\(", "action": "block"}]
    reply = tools.call("draft_lesson", DRAFT | {"lead": lead["id"], "files": "*", "guards": guards})
    assert reply.data["lead"]["text"].startswith("Keep functions short")
    return memory.approve(reply.data["id"])


def test_each_passage_of_each_rule_file_is_one_lead(repo):
    repo.write("AGENTS.md", f"{RULES}\n@docs/style.md\n")
    repo.write("CLAUDE.md", RULES)
    repo.write("docs/style.md", "# Style rules\n\n- Always quote YAML strings.\n")
    repo.write("web/AGENTS.md", "- Do not use `any`.\n")
    repo.write("examples/AGENTS.md", "- Never do this.\n")
    repo.commit("Fix the rules")
    leads = repo.json("leads", "--rules")["leads"]
    assert {lead["kind"] for lead in leads} == {"rule"}
    assert sorted((lead["source"], lead["text"].split("\n")[0]) for lead in leads) == [
        ("AGENTS.md", "Keep functions short."),
        ("AGENTS.md", RULE),
        ("docs/style.md", "Always quote YAML strings."),
        ("web/AGENTS.md", "Do not use `any`."),
    ]
    assert leads[-1]["text"].startswith("Keep functions short")


def test_a_passage_that_several_folders_hold_is_one_lead_with_each_scope(repo, memory):
    repo.write("web/AGENTS.md", f"- {RULE}\n")
    repo.write("api/AGENTS.md", f"- {RULE[:-1]}\n")
    [lead] = memory.leads(rules=True).leads
    assert lead.text.endswith("applies to: api/; web/")
    repo.write("CLAUDE.md", f"- {RULE}\n")
    [widest] = memory.leads(rules=True).leads
    assert (widest.source, widest.id) == ("CLAUDE.md", "rule-1dfcc9de33")
    memory.skip_lead(lead.id)
    assert memory.leads(rules=True).leads == []


@pytest.mark.parametrize(
    ("text", "context"),
    [
        (
            "Tests should follow this pattern:\n\n```py\na()\nb()\nc()\nd()\n```",
            "It introduces: ```\na()\nb()",
        ),
        (
            "CI has two jobs:\n\n- lint\n\nAll of these must pass.",
            "after: CI has two jobs:\n- lint",
        ),
        ("On the shared queue:\n\n- Never drain it.", "It comes after: On the shared queue:"),
    ],
)
def test_a_passage_that_cannot_stand_alone_comes_with_what_it_needs(repo, memory, text, context):
    repo.write("AGENTS.md", f"# Guide\n\n## Work\n\n{text}\n")
    lead = memory.next_lead(rules=True).leads[0]
    assert context in lead.text
    assert context not in lead.origin["quote"]


def test_a_line_that_only_announces_the_rules_is_no_lead(repo, memory):
    repo.write("AGENTS.md", f"This is a shop. Please follow these guidelines:\n\n{RULES}")
    assert len(memory.leads(rules=True).leads) == 2


def test_a_drafted_rule_is_guarded_and_stays_in_its_file(repo, memory, lesson):
    assert (repo.root / "AGENTS.md").read_text(encoding="utf-8") == RULES
    repo.write("src/app.py", "print('started')\n")
    assert [each.record_id for each in memory.check().findings] == [lesson.id]
    assert all(RULE not in lead.text for lead in memory.leads(rules=True).leads)


def test_a_rule_is_not_drafted_as_prose_alone(repo, memory):
    repo.write("AGENTS.md", RULES)
    draft = DRAFT | {"lead": memory.next_lead(rules=True).leads[0].id, "files": "*"}
    assert "give it a guard or a cue" in memory.tools().call("draft_lesson", draft).text


def test_a_rule_is_not_sent_again_to_a_host_that_loads_its_file(memory, lesson):
    def sent(name, **options):
        session = memory.session(name, **options)
        return session.prefix + session.tail("Log, do not print: use the logger")

    assert lesson.title in sent("plain", instructions=False)
    assert lesson.title not in sent("loading", instructions=False, loaded=["/AGENTS.md"])


def test_the_guard_goes_to_review_only_when_its_own_passage_changes(repo, memory, lesson):
    repo.write("AGENTS.md", RULES.replace("short", "small"))
    assert repo.json("review")["queue"] == []
    repo.write("AGENTS.md", RULES.replace("in library code", "outside scripts"))
    assert [each["record"]["id"] for each in repo.json("review")["queue"]] == [lesson.id]
    repo.write("src/app.py", "print('started')\n")
    assert memory.check().findings
