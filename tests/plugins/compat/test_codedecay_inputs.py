import json
import shlex

import pytest

TOKEN = "ghp_" + "a1B2" * 9
FAILURE = {"job": "unit", "message": "Refund off by one.", "files": ["src/pay.py"]}


@pytest.fixture
def learn(repo, memory):
    def run(content, **options):
        return memory.learn(repo.write("in/input.json", json.dumps(content)), **options)

    return run


@pytest.fixture
def take(repo, memory):
    def run(content, **options):
        return memory.import_records(repo.write("input.json", json.dumps(content)), **options)

    return run


def by_type(result):
    records = {proposal.record.type: proposal.record for proposal in result.proposals}
    assert len(records) == len(result.proposals)
    return records


def product(**target):
    return {"tool": "CodeDecay", "targets": [{"id": "shop", **target}]}


def test_a_ci_failure_gives_a_regression_and_its_command(learn):
    found = by_type(learn({"ciFailures": [FAILURE | {"testCommand": "make unit", "runId": 7}]}))
    regression, command = found["regression"], found["command"]
    assert (regression.title, regression.severity) == ("unit", "high")
    assert (regression.checks, regression.status) == (("make unit",), "proposed")
    assert "run 7" in regression.origin.evidence
    assert (command.title, command.command) == ("unit check", "make unit")


def test_colour_codes_are_left_out(learn):
    result = learn({"ciFailures": [FAILURE | {"message": "\x1b[31mToo slow\x1b[0m\r\nTwice."}]})
    assert by_type(result)["regression"].body == "Too slow\nTwice."


def test_the_same_failure_in_other_words_strengthens_its_proposal(learn, memory):
    (first,) = learn({"ciFailures": [FAILURE]}, apply=True).proposals
    assert learn({"ciFailures": [FAILURE]}, apply=True).proposals == ()
    learn({"ciFailures": [FAILURE | {"message": "The schema lacks a column."}]}, apply=True)
    (record,) = memory.list()
    assert record.confidence > first.record.confidence


def test_a_pull_request_is_a_regression_only_if_it_mentions_a_fix(learn):
    plain = {"title": "Prefix the ids", "files": [{"path": "src/db/ids.py"}]}
    assert by_type(learn({"pullRequests": [plain]})).keys() == {"architecture"}
    fix = plain | {"commits": ["fix the token clash"], "labels": [{"name": "Area: UI"}, "chore"]}
    regression = by_type(learn({"pullRequests": [fix]}))["regression"]
    assert regression.areas == ("auth", "database", "ui")
    assert regression.checks == ("Verify auth/session regression path for Prefix the ids",)
    assert regression.origin.trust_class == "pr-text-untrusted"


def test_a_lesson_about_one_source_file_is_not_scoped_to_all_source(learn):
    assert by_type(learn({"ciFailures": [FAILURE]}))["regression"].areas == ()


def test_an_incident_is_read_from_its_markdown_and_keeps_its_check(learn):
    incident = {"content": "intro\r\n# Cold cache\r\n## Why\r\nAll at once.", "check": "warm it"}
    found = by_type(learn({"incidents": [incident | {"severity": "sev9"}]}))
    assert (found["invariant"].title, found["invariant"].body) == (
        "Cold cache",
        "intro All at once.",
    )
    assert (found["regression"].checks, found["regression"].severity) == (("warm it",), "medium")


def test_two_untitled_incidents_stay_two(learn):
    result = learn({"incidentMarkdowns": [{"markdown": "Keep logs."}, {"markdown": "Keep keys."}]})
    rules = [p.record.body for p in result.proposals if p.record.type == "invariant"]
    assert rules == ["Keep logs.", "Keep keys."]


@pytest.mark.parametrize("path", ["../private.md", "link.md", "{root}/private.md", "absent.md"])
def test_a_listed_file_cannot_lie_outside_the_inputs_folder(repo, learn, path):
    private = repo.write("private.md", "# Private\n")
    repo.write("in/notes/ok.md", "# Kept\n")
    (repo.root / "in" / "link.md").symlink_to(private)
    result = learn({"incidentMarkdownFiles": [path.format(root=repo.root), "notes\\ok.md"]})
    assert [proposal.record.title for proposal in result.proposals] == ["Kept"]
    assert result.failed == ("in/input.json",)


def test_paths_of_the_build_machine_become_paths_of_the_repository(repo, learn):
    repo.write("src/pay.py")
    paths = ["/home/runner/work/shop/src/pay.py", "D:\\a\\shop\\src\\pay.py", "/usr/lib/x.py"]
    result = learn({"ciFailures": [FAILURE | {"files": paths}]})
    assert by_type(result)["regression"].files == ("src/pay.py",)


def test_a_low_finding_and_a_placeholder_without_evidence_teach_nothing(learn):
    findings = [{"title": "Gate", "severity": "high"}, {"severity": "low", "file": "a.py"}]
    result = learn({"failOnReports": [{"findings": findings}], "ciFailures": [{}]})
    assert (result.proposals, result.failed) == ((), ())
    findings.append({"ruleId": "big-function", "file": "src/a.py"})
    (proposal,) = learn({"tool": "CodeDecay", "findings": findings}).proposals
    assert (proposal.record.title, proposal.record.severity) == (
        "CodeDecay: big-function",
        "medium",
    )


def test_a_passed_run_gives_a_flow_for_each_test_that_destroys_nothing(learn):
    tests = [{"id": "1", "title": "Cart", "pageUrl": "http://h/cart/"}, {"destructive": True}]
    report = product(generatedTests={"tests": tests}, generatedTestRun={"status": "passed"})
    flow = by_type(learn({"productReports": [report]}))["flow"]
    assert (flow.title, flow.routes) == ("Product check: shop: Cart", ("/cart",))


@pytest.mark.parametrize(
    "error",
    [
        'Got 500 {"card": "CANARY"}',
        "Error: Got 500\n  at CANARY.js:1",
        "Got 500: CANARY",
        "Got 500, body CANARY",
        "Got 500 <html>CANARY",
    ],
)
def test_nothing_of_a_products_traffic_or_output_is_kept(learn, error):
    leaks = dict.fromkeys(("source", "stdout", "stderr", "trace", "screenshot", "actual"), "CANARY")
    request = {"url": "http://u:CANARY@h/pay/7?a=CANARY#CANARY", "headers": leaks, "body": "CANARY"}
    failure = {"title": "a.spec.ts › GET /pay?CANARY", "error": error, "request": request, **leaks}
    failure |= {"rerunCommand": "curl 'http://h/pay?a=CANARY'", "response": request}
    tests = [{"title": "GET /pay?CANARY", "operationPath": "/pay/{id}", **leaks}]
    report = product(
        generatedApiTests={"tests": tests}, generatedApiTestRun={"failures": [failure], **leaks}
    )
    report["targets"].append({"status": "timed_out", "start": leaks})
    result = learn(report)
    assert "CANARY" not in json.dumps(result.to_json())
    failed, stopped = (proposal.record for proposal in result.proposals)
    assert (failed.routes, failed.checks) == (("/pay/{id}", "/pay/7"), ("curl 'http://h/pay'",))
    assert failed.body.endswith("Got 500")
    assert (stopped.title, stopped.severity) == ("Product workflow: product: timed out", "medium")


def test_a_targets_name_stays_one_word_of_its_rerun_command(learn):
    (check,) = by_type(learn(product(id="a; echo $HOME", status="failed")))["regression"].checks
    assert shlex.split(check)[3:6] == ["--target", "a; echo $HOME", "--format"]


def test_a_secret_is_redacted_before_a_long_text_is_cut(learn):
    result = learn(
        {"incidents": [{"title": "Leak", "markdown": "x" * 480 + "/" + TOKEN + " y" * 9}]}
    )
    assert "ghp_" not in json.dumps(result.to_json())
    assert "in/input.json: redacted GitHub token" in result.warnings


def test_learn_points_at_import_for_finished_records(learn):
    result = learn({"version": 1, "flows": [{"name": "Pay"}]})
    assert result.proposals == ()
    assert "hardwon import" in result.warnings[0]


def test_another_tools_list_of_reports_is_not_taken_for_codedecays(learn):
    assert learn({"reports": [{"name": "weekly"}]}).failed


def test_import_infers_nothing_and_is_active_at_once(take, memory):
    change = {"title": "Fix auth", "checks": ["one", "two"], "command": "make", "files": ["a/*"]}
    found = by_type(take({"pullRequests": [change]}, apply=True))
    assert (found["flow"].checks, found["regression"].checks) == (("one", "two"), ("one",))
    assert (found["command"].title, found["architecture"].areas) == ("Fix auth check", ())
    assert len(memory.recall(files="a/b.py").hits) == 4


def test_a_later_import_merges_into_the_entry_with_its_title(take, memory):
    old = {"name": "Grams", "description": "Old.", "severity": "high", "files": ["a/*"]}
    take({"invariants": [old]}, apply=True)
    take({"invariants": [{"name": "GRAMS", "description": "New.", "files": ["b/*"]}]}, apply=True)
    (record,) = memory.list()
    assert (record.body, record.severity, record.files) == ("Old.", "high", ("a/*", "b/*"))


def test_regressions_merge_only_within_a_scope_and_commands_only_if_they_are_the_same(take):
    incidents = [{"title": "Lost", "files": [file]} for file in ("a/*", "a/*", "b/*")]
    commands = [{"name": "Lint", "command": command} for command in ("ruff", "RUFF", "mypy")]
    assert len(take({"incidents": incidents, "commands": commands}).proposals) == 4


def test_json_lines_with_a_field_named_like_a_section_stay_json_lines(repo, memory):
    line = {"title": "Ours", "body": "Text.", "commands": ["make"]}
    for count in (1, 2):
        lines = "".join(json.dumps(line | {"id": f"n{n}"}) + "\n" for n in range(count))
        assert len(memory.import_records(repo.write("in.jsonl", lines)).proposals) == count


@pytest.mark.parametrize("command", ["learn", "import"])
def test_a_bad_entry_or_file_is_named_and_the_rest_is_still_taken(repo, command):
    mixed = repo.write("mixed.json", json.dumps({"pullRequests": [{}, "x", {"title": "Kept"}]}))
    cut = repo.write("cut.json", '{"pullRequests": [{"title": "Lo')
    result = repo.json(command, cut, mixed, code=1)
    assert [proposal["record"]["title"] for proposal in result["proposals"]] == ["Kept"]
    said = "\n".join(result["warnings"])
    assert "cut.json:1: the JSON is truncated" in said
    assert "The formats understood" in said
    assert "mixed.json: pullRequests[0]: title is missing" in said
    assert "mixed.json: pullRequests[1]: this is not a JSON object" in said
