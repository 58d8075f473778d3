"""Real documents from other projects, against their model-labelled expectations."""

import json
import re

import pytest

from support import SHARED

KINDS = ("postmortem/", "adr/", "instructions/", "cursor/", "codeowners/")
LABELS = SHARED / "samples" / "expected.json"
EXPECTED = json.loads(LABELS.read_text(encoding="utf-8")) if LABELS.exists() else {}


@pytest.mark.parametrize("by", ["name", "stdin"])
@pytest.mark.parametrize("name", [name for name in EXPECTED if name.startswith(KINDS)])
def test_a_real_document_meets_its_labels(shared, repo, memory, name, by):
    expected, path = EXPECTED[name], shared / "samples" / name
    with path.open("rb") as stream:
        learned = memory.learn(path if by == "name" else stream)
    records = [proposal.record for proposal in learned.proposals]
    text = json.dumps([record.stored() for record in records], ensure_ascii=False).lower()
    assert not learned.failed
    assert expected["min"] <= len(records) <= expected["max"]
    assert [word for word in expected["contains"] if word.lower() not in text] == []
    assert [word for word in expected["absent"] if word.lower() in text] == []
    for record in records:
        assert list(record.files) == expected.get("scope", list(record.files))
        if status := expected.get("status"):
            assert status in record.tags
            assert record.status == ("proposed" if status == "accepted" else status)


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.startswith("codeowners/")])
def test_real_owners_are_recalled_for_their_paths_alone(shared, memory, name):
    memory.learn(shared / "samples" / name, apply=True, approve=True)
    for path, owners in EXPECTED[name]["owners"].items():
        said = " ".join(hit.record.body for hit in memory.recall(files=[path]).hits)
        assert re.findall(r"@[\w/-]+", said) == owners


def test_a_real_postmortem_is_proposed_then_approved_then_recalled(shared, repo, memory):
    sample = shared / "samples" / "postmortem" / "dfds-coredns-upgrade.md"
    (proposal,) = memory.learn(sample, apply=True).proposals
    assert not memory.recall("upgrade CoreDNS").hits
    repo.run("approve", proposal.record.id)
    assert [hit.record.id for hit in memory.recall("upgrade CoreDNS").hits] == [proposal.record.id]
