"""Real reports, logs and API replies, against model-labelled expectations, whole and damaged."""

import json

import pytest
from hypothesis import given, strategies as st

KINDS = ("junit", "sarif", "ci_log", "github")


@pytest.mark.parametrize("kind", KINDS)
def test_every_sample_meets_its_expectation(shared, memory, kind):
    expected = json.loads((shared / "samples/expected.json").read_text(encoding="utf-8"))
    names = [name for name in expected if name.startswith(f"{kind}/")]
    assert names
    for name in names:
        wanted, learned = expected[name], memory.learn(shared / "samples" / name)
        records = [proposal.record.to_json() for proposal in learned.proposals]
        text = json.dumps(records, ensure_ascii=False).lower()
        assert not learned.failed, learned.warnings
        assert wanted["min"] <= len(records) <= wanted["max"], name
        assert not [x for x in wanted["contains"] if records and x.lower() not in text], name
        assert not [x for x in wanted["absent"] if x.lower() in text], name


JUNK = st.sampled_from(
    [None, True, -1, 10**30, 1.5, "", "x", "../../x", "\ud800", [], [None], {}, {"a": 1}]
)
PLACE = {"artifactLocation": {"uri": "a.py", "index": 0}, "region": {"startLine": 1, "endLine": 2}}
RULE = {"id": "R", "shortDescription": {"text": "t"}, "properties": {"security-severity": "5"}}
RESULT = {
    "ruleId": "R",
    "ruleIndex": 0,
    "message": {"text": "m"},
    "locations": [{"physicalLocation": PLACE}],
}
COMMENT = {"body": "Never do this again.", "path": "a.py", "line": 1, "user": {"login": "r"}}
DOCUMENTS = [
    {
        "version": "2.1.0",
        "runs": [{"tool": {"driver": {"name": "s", "rules": [RULE]}}, "results": [RESULT]}],
    },
    {
        "number": 1,
        "title": "Fix it",
        "body": "b",
        "mergedAt": "2026-01-01T00:00:00Z",
        "labels": [{"name": "bug"}],
        "files": [{"path": "a.py"}],
        "comments": [COMMENT],
    },
    {
        "jobs": [
            {
                "name": "j",
                "conclusion": "failure",
                "steps": [{"name": "s", "conclusion": "failure"}],
            }
        ]
    },
]


def damaged(value, draw):
    """`value` with one part, at any depth, replaced."""
    if not (isinstance(value, dict | list) and value) or draw(st.integers(0, 7)) == 7:
        return draw(JUNK)
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy = value.copy()
    copy[key] = damaged(value[key], draw)
    return copy


@given(data=st.data())
def test_a_value_of_the_wrong_type_never_crashes_a_learner(repo, memory, data):
    repo.write("a.py", "a = 1\n")
    document = damaged(data.draw(st.sampled_from(DOCUMENTS)), data.draw)
    learned = memory.learn(repo.write("in.json", json.dumps(document)))
    assert not [warning for warning in learned.warnings if "update it, or disable it" in warning]
