"""Parts of GitHub's replies, `go test -json`, SARIF and CODEOWNERS, read as their docs say."""

import json

import pytest

RULE = "Never log the card number here."
COMMENT = {"body": RULE, "path": "src/pay.py", "user": {"login": "reviewer"}}
LIMIT = {"message": "API rate limit exceeded", "documentation_url": "https://docs.github.com/rest"}
PULL = {"number": 7, "title": "Fix double payouts", "body": "A retry paid twice.", "merged": True}
LIMITED = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}


@pytest.fixture
def learn(repo, memory):
    def learn(content, name="in.json", **options):
        text = content if isinstance(content, str) else json.dumps(content)
        return memory.learn(repo.write(name, text), **options)

    return learn


def records(learned):
    assert not learned.failed, learned.warnings
    return [proposal.record for proposal in learned.proposals]


def graph(**connection):
    return {"data": {"repository": {"pullRequests": connection}}}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([COMMENT]) + json.dumps(LIMIT),
        json.dumps([COMMENT]) + json.dumps(LIMIT) + "gh: API rate limit exceeded (HTTP 403)\n",
        json.dumps([COMMENT])[:-1] + json.dumps(LIMIT, indent=2),
        json.dumps([[COMMENT], LIMIT]),
        json.dumps(graph(nodes=[PULL])) + json.dumps(LIMITED),
        json.dumps(graph(nodes=[PULL, None]) | LIMITED),
    ],
    ids=["pages", "with stderr", "an open array", "slurped", "graphql", "graphql in part"],
)
def test_the_pages_before_a_rate_limit_are_learned_and_the_cause_is_named(learn, memory, text):
    learned = learn(text, apply=True)
    assert len(memory.list(status="proposed")) == 1
    assert learned.failed
    assert learned.warnings == (
        'in.json: GitHub answered "API rate limit exceeded"; wait, then fetch the rest',
    )


@pytest.mark.parametrize("data", [{}, {"data": None}, {"data": {"repository": None}}])
def test_the_error_of_a_graphql_reply_is_named(learn, data):
    learned = learn(data | {"errors": [{"message": "Could not resolve to a Repository"}]})
    assert learned.failed
    assert 'GitHub answered "Could not resolve to a Repository"' in learned.warnings[0]


@pytest.mark.parametrize(
    "reply", [graph(nodes=[]), graph(edges=[]), {"data": {"search": {"nodes": []}}}]
)
def test_a_graphql_reply_without_nodes_is_nothing_to_learn_and_no_error(learn, reply):
    assert records(learn(reply)) == []


def test_a_file_that_graphql_calls_deleted_is_not_in_the_scope(learn):
    files = [
        {"path": "a/old.py", "changeType": "DELETED"},
        {"path": "a/b.py", "changeType": "ADDED"},
    ]
    [record] = records(learn(graph(nodes=[PULL | {"files": {"nodes": files}}])))
    assert record.files == ("a/b.py",)


@pytest.mark.parametrize("conclusion", ["startup_failure", "STARTUP_FAILURE"])
def test_a_run_that_failed_to_start_is_a_lesson_on_its_workflow(learn, conclusion):
    run = {"name": "CI", "workflow_id": 1, "path": ".github/workflows/ci.yml"}
    [record] = records(learn({"workflow_runs": [run | {"conclusion": conclusion}]}))
    assert (record.title, record.files) == ("CI workflow CI failed to start", (run["path"],))


def go_event(action, test="", output="", package="shop/till"):
    event = {"Time": "2026-03-01T10:00:00Z", "Action": action, "Package": package}
    event |= {key: value for key, value in (("Test", test), ("Output", output)) if value}
    return json.dumps(event, separators=(",", ":"))


GO_EVENTS = [
    go_event("start"),
    go_event("output", "TestPay", "=== RUN   TestPay\n"),
    go_event("output", "TestTax", "=== RUN   TestTax\n"),
    go_event("output", "TestPay", "    till_test.go:9: got 1, "),
    go_event("output", "TestTax", "    tax_test.go:5: only a log line\n"),
    go_event("output", output="ok  \tshop/other\t0.1s\n", package="shop/other"),
    go_event("pass", package="shop/other"),
    go_event("output", "TestPay", "want 2\n"),
    go_event("output", "TestTax", "--- PASS: TestTax (0.00s)\n"),
    go_event("output", "TestPay", "--- FAIL: TestPay (0.00s)\n"),
    go_event("fail", "TestPay"),
    go_event("output", output="FAIL\n"),
    go_event("output", output="FAIL\tshop/till\t0.005s\n"),
    go_event("fail"),
]


@pytest.mark.parametrize(
    "lines",
    [
        GO_EVENTS,
        ["go: downloading example.invalid/money v1.0.0", *GO_EVENTS],
        [f"2026-03-01T10:00:00.1234567Z {line}" for line in GO_EVENTS],
        [*GO_EVENTS[:-1], GO_EVENTS[-1][:50]],
    ],
    ids=["alone", "after stderr", "in a job's log", "cut off"],
)
def test_go_test_json_gives_the_lesson_that_its_text_gives(learn, lines):
    text = "=== RUN   TestPay\n    till_test.go:9: got 1, want 2\n--- FAIL: TestPay (0.00s)\n"
    [plain] = records(learn(f"{text}FAIL\nFAIL\tshop/till\t0.005s\n", "plain.log"))
    [record] = records(learn("\n".join(lines)))
    assert "got 1, want 2" in record.title
    assert (record.title, record.command, record.files) == (plain.title, plain.command, plain.files)


def test_a_build_error_in_go_test_json_is_learned(learn):
    outputs = ("# shop/till\n", "till/pay.go:3:9: undefined: total\n")
    events = [{"ImportPath": "shop/till", "Action": "build-output", "Output": x} for x in outputs]
    [record] = records(learn("\n".join([*map(json.dumps, events), go_event("fail")])))
    assert "undefined: total" in record.title


def sarif(result, tool=None, **run):
    location = {"physicalLocation": {"artifactLocation": {"uri": "src/pay.py"}}}
    results = [{"message": {"text": "Wrong."}, "locations": [location]} | result] if result else []
    tool = tool or {"driver": {"name": "scan"}}
    return {"version": "2.1.0", "runs": [{"tool": tool, "results": results} | run]}


@pytest.mark.parametrize(
    ("reference", "title"),
    [
        ({"index": 1}, "D1: Close files"),
        ({"index": 0, "toolComponent": {"index": 0}}, "E0: Lock it"),
    ],
)
def test_a_sarif_rule_is_found_by_its_index_alone(learn, reference, title):
    def rule(id, text):
        return {"id": id, "shortDescription": {"text": text}}

    driver = {"name": "scan", "rules": [rule("D0", "Other."), rule("D1", "Close files.")]}
    tool = {"driver": driver, "extensions": [{"name": "pack", "rules": [rule("E0", "Lock it.")]}]}
    assert [record.title for record in records(learn(sarif({"rule": reference}, tool)))] == [title]


def test_doubled_braces_in_a_sarif_message_are_single_and_no_placeholder(learn):
    message = {"text": "Use {{0}} or {{{0}}} for {1}.", "arguments": ["name", "{{x}}"]}
    [record] = records(learn(sarif({"ruleId": "R1", "message": message})))
    assert record.title == "R1: Use {0} or {name} for {{x}}"


@pytest.mark.parametrize("result", [{}, {"ruleId": "R1"}])
def test_a_scan_that_did_not_finish_is_named_and_its_findings_are_kept(learn, result):
    notes = [{"level": "error", "message": {"text": "Out of memory"}}]
    invocation = {"executionSuccessful": False, "toolExecutionNotifications": notes}
    learned = learn(sarif(result, invocations=[invocation]))
    assert (len(learned.proposals), bool(learned.failed)) == (len(result), True)
    assert 'scan did not finish ("Out of memory")' in learned.warnings[0]


def test_a_question_mark_in_codeowners_is_exactly_one_character(repo, memory, learn):
    repo.write("docs/vX/a.md")
    repo.write("db/2026/a.sql")
    text = "* @all\n/docs/v?/ @docs\n*.? @c\n/db/20??/ @db\n/what\\?.md @faq\n"
    learned = learn(text, "CODEOWNERS", apply=True, approve=True)
    expected = {
        **dict.fromkeys(("docs/v2/a.md", "docs/vX/b.md"), "@docs"),
        **dict.fromkeys(("docs/v/a.md", "docs/v10/a.md", "docs/v1x/y/a.md"), "@all"),
        **dict.fromkeys(("lib/a.py", "db/20/a.sql", "db/20266/a.sql", "whats.md"), "@all"),
        "lib/a.c": "@c",
        "db/2026/b.sql": "@db",
        "what?.md": "@faq",
    }
    found = {path: memory.recall(files=[path]).hits for path in expected}
    assert {p: " ".join(h.record.title.split()[0] for h in found[p]) for p in found} == expected
    assert "@docs owns /docs/v?/" in [record.title for record in records(learned)]
    assert "CODEOWNERS:4: with more than one `?`" in learned.warnings[0]
