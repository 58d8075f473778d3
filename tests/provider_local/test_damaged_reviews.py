"""Damage never activates a record, and an ordinary note is never taken for a damaged one."""

import random
from dataclasses import replace

import pytest

from hardwon import InputError, Record
from hardwon.plugin import advance, parse_record
from hardwon_local import _markdown

TEXT = "Retry payouts with an idempotency key."
JUNK = [
    *("", " ", "---", "--", "----", "...", "+++", "```", "<!-- note -->", "# Payouts", "Text."),
    *("title: Other", "owner:", "notes: |", "  - item", "  more: text", "\ufeff", "review:", "{"),
    *("status: approved", "review: approved", "  status: approved", "=======", "> quote"),
]


def written(*actions):
    values = {"title": "Payouts", "body": TEXT, "files": ["pay.py"], "review": "proposed"}
    record = parse_record(values | {"created": "2025-01-02", "origin": {"creator": "t"}}, "x")
    for action in actions:
        record = advance(record, action, "tester", "because")
    return _markdown.write(replace(record, id="x"), "x")


def is_active(text):
    try:
        record = _markdown.read(text, "x.md", "x", lambda warning: None)
    except InputError:
        return False
    return record.status == "approved" and not record.edited


INACTIVE = {
    "revoked": written("approve", "revoke"),
    "rejected": written("reject"),
    "proposed": written(),
    "by hand": f"---\ntitle: Payouts\nreview:\n  status: revoked\n---\n{TEXT}\n",
}


def damage(text, draw):
    lines = text.split("\n")
    for _ in range(draw.randint(1, 3)):
        at, action = draw.randrange(len(lines)), draw.choice(["insert", "delete", "move", "copy"])
        line = draw.choice(JUNK) if action == "insert" else lines[at]
        if action in ("delete", "move"):
            del lines[at]
        if action != "delete":
            lines.insert(draw.randint(0, len(lines)), line)
    return "\n".join(lines)


@pytest.mark.parametrize("name", INACTIVE)
def test_no_inserted_deleted_or_moved_line_activates_a_record(name):
    text, draw = INACTIVE[name], random.Random(name)
    status = next(line for line in text.split("\n") if line.startswith("  status:"))
    damaged = (damage(text, draw) for _ in range(1500))
    assert [each for each in damaged if status in each and is_active(each)] == []


@pytest.mark.parametrize("name", ["revoked", "rejected"])
def test_a_trail_without_its_review_and_status_lines_is_still_a_review(name):
    assert not is_active(INACTIVE[name].replace(f"review:\n  status: {name}\n", ""))


@pytest.mark.parametrize(
    "text",
    [
        *INACTIVE.values(),
        f"---\ntitle: Payouts\nstatus: proposed\n---\n{TEXT}\n",
        f"---\nreview: rejected\n---\n{TEXT}\n",
        f"---\nreview: {{status: revoked}}\n---\n{TEXT}\n",
        written("approve").replace("idempotency", "random"),
    ],
    ids=range(8),
)
@pytest.mark.parametrize(
    ("old", "new"),
    [
        *[("---", f"{above}\n---") for above in ("<!-- c -->", "# T", "x", "---\na: b\n---")],
        *[("---", fence) for fence in ("--", "----", "—", "x---", "- --", "")],
        *[("review:", key) for key in ("reviw:", "reveiw:", "Reviews:", " review:")],
        *[("status:", key) for key in ("staus:", "stauts:")],
        ("digest:", "digst:"),
        ("status: proposed", "status: propsed"),
    ],
)
def test_a_slip_in_the_front_matter_activates_nothing(text, old, new):
    assert not is_active(text.replace(old, new, 1))


def test_a_withheld_record_is_named_with_its_line_and_its_file_is_kept(repo):
    text = "<!-- moved -->\n" + INACTIVE["by hand"]
    repo.write(".hardwon/memory/payouts.md", text)
    with repo.open() as memory:
        recall = memory.recall("retry payouts")
    assert not recall.hits
    assert "payouts.md:5: this line belongs to a review that cannot be read" in recall.warnings[0]
    assert "payouts.md:5" in repo.spawn("doctor").stdout.decode()
    assert (repo.root / ".hardwon/memory/payouts.md").read_text(encoding="utf-8") == text


@pytest.mark.parametrize(
    "text",
    [
        f"---\nreviewer: sam\nreviewed: 2024-01-01\n---\n{TEXT}",
        f"---\nticket:\n  status: rejected\npreview: expired\n---\n{TEXT}",
        f"{TEXT}\n\nreviewer: sam\n\n---\nkind: Job\nstatus: active\n---\n\nMore.",
        f"# Payouts\n\nStatus: proposed\n\n---\n\n{TEXT}",
        f"---\ntitle: Payouts\n---\nStatus: Rejected\n\n{TEXT}",
        f"{TEXT} The bank answers with\nstatus: rejected\nand nothing else.",
        f"{TEXT}\n\npayout:\n  status: expired\n",
        f"{TEXT}\n\n```yaml\n{INACTIVE['revoked']}```\n",
        f"{TEXT}\n\n    review:\n      status: revoked\n",
        f"{TEXT}\n\n- status: rejected\n- review: pending\n",
    ],
    ids=range(10),
)
def test_an_ordinary_note_is_still_recalled(text):
    assert is_active(text)


@pytest.mark.parametrize("quoted", INACTIVE.values(), ids=INACTIVE)
def test_a_lesson_that_quotes_a_record_reads_back_whole(quoted):
    record = Record(id="x", title="Format", body=quoted.strip())
    assert _markdown.read(_markdown.write(record, "x"), "x.md", "x", print) == record
