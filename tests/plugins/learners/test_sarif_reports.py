import json

import pytest


def result(rule, uri="src/pay.py", line=1, text="Something is wrong.", **more):
    physical = {
        "artifactLocation": {"uri": uri},
        "region": {"startLine": line, "endLine": line + 1},
    }
    locations = [{"physicalLocation": physical}] if uri else []
    return {"ruleId": rule, "message": {"text": text}, "locations": locations, **more}


def log(*results, rules=(), **more):
    run = {"tool": {"driver": {"name": "scan", "rules": list(rules)}}, "results": list(results)}
    return {"version": "2.1.0", "runs": [run | more]}


@pytest.fixture
def learn(repo, memory):
    repo.write("src/pay.py", "a = 1\nb = 2\nc = 3\n")
    return lambda data, **options: memory.learn(repo.write("in.sarif", json.dumps(data)), **options)


def records(learned):
    assert not learned.failed, learned.warnings
    return [proposal.record for proposal in learned.proposals]


def test_findings_are_grouped_by_rule_and_anchored_where_the_file_exists(learn):
    rule = {"id": "R1", "shortDescription": {"text": "Close every file."}}
    runner = "file:///home/runner/work/shop/shop/src/"
    results = [
        result("R1", runner + "pay.py", 2),
        result("R1", runner + "old%20pay.py"),
        result("R2"),
    ]
    first, second = records(learn(log(*results, rules=[rule])))
    assert (first.title, second.title) == ("R1: Close every file", "R2: Something is wrong")
    assert first.files == ("src/pay.py", "src/old pay.py")
    assert first.anchors == ("src/pay.py:2-3",)
    assert "runner" not in first.body


def test_a_later_scan_strengthens_the_proposal_though_the_lines_moved(learn):
    (first,) = records(learn(log(result("R1", line=1)), apply=True))
    (later,) = records(learn(log(result("R1", line=2)), apply=True))
    assert later.id == first.id
    assert later.confidence > first.confidence


@pytest.mark.parametrize(
    "quiet",
    [
        {"suppressions": [{"kind": "inSource"}]},
        {"suppressions": [{"kind": "external", "status": "accepted"}]},
        {"baselineState": "absent"},
        {"kind": "pass"},
        {"level": "none"},
        {"message": {}},
    ],
)
def test_a_result_that_is_not_a_current_problem_gives_no_lesson(learn, quiet):
    assert records(learn(log(result("R1", **quiet)))) == []


def test_a_rejected_suppression_hides_nothing(learn):
    assert len(records(learn(log(result("R1", suppressions=[{"status": "rejected"}]))))) == 1


def test_findings_without_a_location_are_counted_and_skipped(learn):
    learned = learn(log(result("R1", uri="")))
    assert records(learned) == []
    assert learned.warnings == ("in.sarif: skipped 1 finding without a location",)


def test_a_clean_scan_is_no_error(learn):
    learned = learn(log())
    assert (learned.proposals, learned.failed, learned.warnings) == ((), (), ())


def test_security_findings_are_risks_and_survive_the_cap(learn):
    rule = {"id": "py/sql-injection", "properties": {"security-severity": "9.1"}}
    data = log(*(result(f"R{n}") for n in range(30)), result(rule["id"], text="From [input](1)."))
    data["runs"][0]["tool"]["extensions"] = [{"name": "queries", "rules": [rule]}]
    learned = learn(data)
    first, *rest = records(learned)
    assert first.title == "py/sql-injection: From input"
    assert (first.type, first.severity, len(rest)) == ("risk", "critical", 24)
    assert "left out 6 more lessons" in learned.warnings[0]


def test_rules_messages_and_files_may_be_given_by_reference(learn):
    rule = {"id": "R1", "messageStrings": {"default": {"text": "{0} is never read."}}}
    found = {
        "ruleIndex": 0,
        "message": {"id": "default", "arguments": ["total"]},
        "locations": [{"physicalLocation": {"artifactLocation": {"index": 0}}}],
    }
    artifacts = [{"location": {"uri": "pay.py", "uriBaseId": "SRC"}}]
    bases = {"SRC": {"uri": "file:///D:/a/shop/shop/src/"}}
    (record,) = records(
        learn(log(found, rules=[rule], artifacts=artifacts, originalUriBaseIds=bases))
    )
    assert (record.title, record.files) == ("R1: total is never read", ("src/pay.py",))


def test_version_one_is_read(learn):
    place = {"resultFile": {"uri": "file:///C:/shop/src/pay.py", "region": {"startLine": 3}}}
    found = {"ruleId": "CS0168", "level": "warning", "message": "Unused", "locations": [place]}
    run = {"tool": {"name": "csc"}, "results": [found]}
    (record,) = records(learn({"version": "1.0.0", "runs": [run]}))
    assert (record.title, record.anchors) == ("CS0168: Unused", ("src/pay.py:3",))


@pytest.mark.parametrize("renamed", [False, True])
def test_hardwons_own_sarif_gives_no_lesson_even_reformatted(repo, memory, learn, renamed):
    memory.remember("Refunds must be idempotent.", files=["src/pay.py"])
    own = json.loads(repo.run("recall", "--file", "src/pay.py", "--format", "sarif").stdout)
    assert own["runs"][0]["results"]
    if renamed:
        own["runs"][0]["tool"]["driver"]["name"] = "merged"
    own["runs"] += log(result("R1"))["runs"]
    found = records(learn(json.loads(json.dumps(own, sort_keys=True))))
    assert [record.title for record in found] == ["R1: Something is wrong"]


def test_truncated_sarif_is_named_with_the_reason(repo, memory):
    learned = memory.learn(repo.write("cut.sarif", json.dumps(log(result("R1")), indent=2)[:-40]))
    assert learned.failed
    assert "cut.sarif: the JSON is truncated" in learned.warnings[0]
