import pytest

NYGARD = """\
# 7. Keep money in cents

Date: 2026-02-03

## Status

{status}

## Context

Floats lost a cent in `src/billing/total.py`.

## Decision

We will store every amount as whole cents.

## Consequences

TBC
"""

MADR = """\
---
status: accepted
date: 2026-04-01
---
# ADR-0012: Use UUIDs as keys

## Context and Problem Statement

Serial keys reveal our volume. Which keys should we use?

## Considered Options

### Serial keys

Decision: keep them, and hide them in URLs.

## Decision Outcome

Chosen option: "UUIDs", because they reveal nothing.

### Consequences

* Bad, because indexes grow.

### Confirmation

A schema test fails on a serial key.

```markdown
## Decision
An example in a fence.
```
"""


@pytest.fixture
def learn(repo, memory):
    def learn(text, **options):
        learned = memory.learn(repo.write("doc.md", text), **options)
        assert not learned.failed, learned.warnings
        return [proposal.record for proposal in learned.proposals]

    return learn


def test_a_nygard_record_gives_its_decision_reason_and_scope(repo, learn):
    repo.write("src/billing/total.py")
    (record,) = learn(NYGARD.format(status="Accepted"))
    assert (record.type, record.title) == ("decision", "Keep money in cents")
    assert record.body.split("\n\n") == [
        "We will store every amount as whole cents.",
        "Context: Floats lost a cent in `src/billing/total.py`.",
    ]
    assert (record.created, record.files) == ("2026-02-03", ("src/billing/total.py",))
    assert (record.status, record.tags) == ("proposed", ("adr", "accepted"))


def test_a_madr_record_gives_the_chosen_option_and_not_the_others(learn):
    (record,) = learn(MADR)
    assert (record.title, record.created) == ("Use UUIDs as keys", "2026-04-01")
    assert record.body.split("\n\n") == [
        'Chosen option: "UUIDs", because they reveal nothing.',
        "Context: Serial keys reveal our volume.",
        "Consequences: Bad, because indexes grow.",
    ]
    assert record.checks == ("A schema test fails on a serial key.",)


@pytest.mark.parametrize(
    ("stated", "status"),
    [
        ("❌ Rejected", "rejected"),
        ("Not accepted", "rejected"),
        ("Superseded by [9. Decimals](0009.md)", "superseded"),
        ("Accepted\n\nSuperceded by [9. Decimals](0009.md)", "superseded"),
        ("~~Accepted~~ Deprecated", "superseded"),
        ("Accepted, later superseded by ADR-9", "superseded"),
        ("Accepted\n\n| | |\n|-|-|\n| Superseded by | ADR-9 |", "superseded"),
        ("Accepted\n\n| | |\n|-|-|\n| Superseded by: | N/A |", "proposed"),
        ("Accepted\n\nSupersedes [2. Rejected payments](0002.md)", "proposed"),
        ("Accepted (partially superseded by 9)", "proposed"),
        ("Proposed | Accepted | Deprecated | Superseded", "proposed"),
    ],
)
def test_only_a_retired_decision_is_kept_out_of_review(learn, stated, status):
    assert learn(NYGARD.format(status=stated))[0].status == status


@pytest.mark.parametrize("stated", ["Rejected", "Superseded by 9"])
def test_a_retired_decision_is_never_recalled(learn, memory, stated):
    (record,) = learn(NYGARD.format(status=stated), apply=True, approve=True)
    assert record.body.startswith(f"Status: {stated}")
    assert not memory.recall("cents", files=["src/billing/total.py"]).hits


def test_retiring_an_approved_decision_gives_a_warning(repo, memory, learn):
    (record,) = learn(NYGARD.format(status="Accepted"), apply=True, approve=True)
    learned = memory.learn(repo.write("doc.md", NYGARD.format(status="Superseded by 9")))
    assert not learned.proposals
    assert f"hardwon supersede {record.id}" in learned.warnings[0]


def test_the_status_of_an_option_is_not_that_of_the_decision(learn):
    text = MADR.replace("status: accepted\n", "").replace(
        "Decision: keep", "Status: rejected. Keep"
    )
    assert learn(text)[0].status == "proposed"


def test_a_status_in_the_title_counts(learn):
    assert learn(MADR.replace("as keys", "as keys [DEPRECATED]"))[0].status == "superseded"


def test_the_kind_and_number_are_no_part_of_the_title(learn):
    text = "# Architecture Decision Record 7: Queues\n## Context\nLoad.\n## Decision\nWe use one.\n"
    assert learn(text)[0].title == "Queues"


def test_a_context_is_not_cut_between_a_list_and_its_introduction(learn):
    context = f"Load grew. It hurt in these ways:\n\n- {'Slow pages and ' * 30}more."
    (record,) = learn(f"# Queues\n## Context\n{context}\n## Decision\nWe use one.\n")
    assert record.body.endswith("Context: Load grew.")


def test_a_draft_says_that_it_is_one(learn):
    (draft,) = learn(NYGARD.format(status="Proposed"))
    assert draft.body.startswith("Status: Proposed")
    assert draft.confidence < learn(NYGARD.format(status="Accepted"))[0].confidence


def test_a_log_of_decisions_gives_each_its_own_status(learn):
    old, new = learn(
        "# Decision log\n## ADR-1: Use MySQL\n**Status:** Deprecated\n### Decision\nWe use MySQL.\n"
        "## ADR-2: Use Postgres\n**Status:** Accepted\n\n**Decision:** We use Postgres.\n"
    )
    assert (old.title, old.status) == ("Use MySQL", "superseded")
    assert (new.title, new.status) == ("Use Postgres", "proposed")


@pytest.mark.parametrize(
    "text",
    [
        "# {title}\n## Context\n{Describe it.}\n## Decision Outcome\nChosen: {a}, because {b}.\n",
        "# 1. Title\n## Status\nProposed\n## Context\nWhy?\n## Decision\nWhat are we doing?\n",
    ],
)
def test_a_blank_template_gives_no_lesson(learn, text):
    assert learn(text) == []


def test_a_decision_that_is_only_an_options_number_links_to_its_record(learn):
    (record,) = learn("# Queues\n## Context\nLoad grew.\n## Decision\nChosen option 5.\n")
    assert record.body.endswith("See doc.md for the full account.")
    assert record.confidence < 0.5


def adr(decision, more=""):
    return f"# Queues\n## Context\nLoad grew.\n{more}\n## Decision\n{decision}\n"


@pytest.mark.parametrize(
    "options", ["1. Polling\n1. A broker", "### Option 1: Polling\n### Option 2: A broker\nFast."]
)
def test_an_option_cited_by_number_gets_its_name(learn, options):
    (record,) = learn(adr("Chosen option 2.", f"## Considered Options\n{options}"))
    assert record.body.startswith("Chosen option 2 (A broker).")


def test_a_number_that_two_options_share_gets_no_name(learn):
    options = "## Options\n### Option 2: Disk\nSlow.\n## Other options\n### Option 2: Gzip\nSmall."
    assert learn(adr("Chosen option 2.", options))[0].body.startswith("Chosen option 2.")


def test_usage_notes_are_neither_the_decision_nor_its_scope(learn):
    (record,) = learn(adr("We use a broker.\n### Usage\nRun `demo/send.py` with /new."))
    assert record.body.split("\n\n")[0] == "We use a broker."
    assert record.body.endswith("See doc.md for the full account.")
    assert (record.files, record.routes) == ((), ())


def test_a_decision_in_subsections_gives_each_with_its_heading(learn):
    (record,) = learn(adr("### Storage\nUse disks. They last.\n### Format\nUse plain JSON."))
    assert record.body.startswith("Storage — Use disks. Format — Use plain JSON.\n")


def test_consequences_of_the_problem_are_not_those_of_the_decision(learn):
    (record,) = learn(adr("We use a broker.", "### Consequences\nPages are slow today."))
    assert "Consequences" not in record.body


def test_a_list_is_quoted_whole_or_says_what_is_left_out(learn):
    (short,) = learn(adr("The broker owns:\n- retry delays\n- message order"))
    assert short.body.startswith("The broker owns: retry delays; message order.\n")
    (long,) = learn(adr("The broker owns:\n" + f"- {'retry delays and ' * 14}order\n" * 5))
    assert long.body.split("\n")[0].endswith("order; and 3 more.")


def test_a_colon_in_a_wrapped_line_does_not_start_another_part(learn):
    context = "Nodes are machines, with all the\nsetup options that this implies: disks and more."
    (record,) = learn(f"# Nodes\n## Context\n{context}\n## Decision\nWe use managed ones.\n")
    assert context.replace("\n", " ") in record.body
