import json

import pytest

LINK = "https://github.com/acme/shop/pull/7"
BODY = """\
<!-- Describe your change -->
## Why
A retry of POST /api/payouts/{id} paid twice.

![screen](https://example.invalid/a.png)

Fixes #3

## Test plan
- [x] Send one webhook twice

## Checklist
- [x] I read the guide
"""
REST_PULL = {
    "number": 7,
    "html_url": LINK,
    "title": "Fix double payouts",
    "body": BODY,
    "state": "closed",
    "merged_at": "2026-03-01T10:00:00Z",
    "labels": [{"name": "area: billing"}, {"name": "source"}],
}
GH_PULL = {
    "number": 7,
    "url": LINK,
    "title": "Fix double payouts",
    "body": BODY,
    "state": "MERGED",
    "mergedAt": "2026-03-01T10:00:00Z",
    "files": [{"path": "src/payout.py"}, {"path": "CHANGELOG.md"}, {"path": "uv.lock"}],
}
RULE = "Never log the card number here."


def comment(body, **more):
    user = {"login": "reviewer", "type": "User"}
    return {"body": body, "path": "src/payout.py", "user": user, "html_url": f"{LINK}#r1", **more}


def job(name="lint", conclusion="failure", step="Run npm run lint", **more):
    steps = [
        {"name": "Set up job", "conclusion": "success"},
        {"name": step, "conclusion": conclusion},
    ]
    return {"name": name, "conclusion": conclusion, "steps": steps, **more}


@pytest.fixture
def learn(repo, memory):
    def learn(*documents, between=""):
        learned = memory.learn(repo.write("in.json", between.join(map(json.dumps, documents))))
        assert not learned.failed, learned.warnings
        return [proposal.record for proposal in learned.proposals]

    return learn


def test_a_fix_becomes_a_regression_without_the_template(learn):
    (record,) = learn(REST_PULL)
    assert (record.type, record.title) == ("regression", "Fix double payouts (#7)")
    assert record.body == "A retry of POST /api/payouts/{id} paid twice."
    assert record.checks == ("Send one webhook twice",)
    assert (record.routes, record.areas) == (("/api/payouts/{id}",), ("billing",))
    assert (record.created, record.origin.repository) == ("2026-03-01T10:00:00Z", "acme/shop")
    assert record.origin.trust_class == "pr-text-untrusted"
    assert LINK in record.origin.evidence


def test_one_pull_request_is_one_lesson_in_every_shape(learn):
    shapes = [
        REST_PULL,
        [GH_PULL],
        {"action": "closed", "pull_request": REST_PULL},
        {"total_count": 1, "items": [REST_PULL]},
        {"data": {"repository": {"pullRequests": {"edges": [{"node": GH_PULL}]}}}},
    ]
    assert len({record.id for shape in shapes for record in learn(shape)}) == 1
    assert all(learn(shape) for shape in shapes)


def test_the_scope_comes_from_the_listed_files_or_else_from_the_merge_commit(repo, learn):
    assert learn(GH_PULL)[0].files == ("src/payout.py",)
    assert learn(REST_PULL, [{"filename": "src/a.py", "sha": "1"}])[0].files == ("src/a.py",)
    repo.commit()
    repo.write(".gitignore", "*.json")
    repo.commit()
    repo.write("src/merged.py")
    assert learn(REST_PULL | {"merge_commit_sha": repo.commit()})[0].files == ("src/merged.py",)


def test_a_wide_change_is_scoped_by_its_folders(learn):
    files = [{"path": f"src/{folder}/{n}.py"} for folder in "ab" for n in range(15)]
    assert learn(GH_PULL | {"files": files})[0].files == ("src/a/", "src/b/")


@pytest.mark.parametrize(
    "change",
    [
        {"title": "Add dark mode", "body": "It looks nice."},
        {"title": "Fix a typo"},
        {"merged_at": None},
        {"draft": True},
        {"user": {"login": "dependabot[bot]"}},
    ],
)
def test_features_chores_and_abandoned_changes_give_no_lesson(learn, change):
    assert learn(REST_PULL | change) == []


@pytest.mark.parametrize(
    "change", [{"body": "This PR fixes double payouts."}, {"labels": [{"name": "type: bug"}]}]
)
def test_a_fix_is_also_detected_by_its_description_or_its_label(learn, change):
    assert learn(REST_PULL | {"title": "Take the lock"} | change)[0].type == "regression"


def test_a_feature_that_states_a_rule_is_a_decision(learn):
    (record,) = learn(REST_PULL | {"title": "Add a queue", "body": "Jobs must be idempotent."})
    assert record.type == "decision"


@pytest.mark.parametrize(
    ("body", "title"),
    [
        (f"Good catch. {RULE}", "Never log the card number here"),
        ("@dev please don’t call the ORM from views.", "Don’t call the ORM from views"),
        ("`amount` must be in cents.\n```suggestion\nx\n```", "`amount` must be in cents"),
        ("We use the outbox for all mail.", "We use the outbox for all mail"),
        ("This should hold the lock. Otherwise two workers pay.", "This should hold the lock"),
        ("金额必须使用整数，不能用浮点数。", "金额必须使用整数，不能用浮点数。"),
    ],
)
def test_a_comment_that_states_a_rule_is_scoped_by_its_path(learn, body, title):
    (record,) = learn([comment(body)])
    assert (record.type, record.title, record.files) == ("convention", title, ("src/payout.py",))


@pytest.mark.parametrize(
    "body",
    [
        "LGTM, thanks!",
        "Should we always retry here?",
        "nit: always put a space here",
        "I never thought of that.",
        "I must have missed it.",
        "Don't worry about this one.",
        "This should be `total`.",
        f"> {RULE}\n\nDone.",
        "```suggestion\n# never do this again\n```",
        "",
    ],
)
def test_chatter_gives_no_lesson(learn, body):
    assert learn([comment(body)]) == []


def test_a_bots_comment_gives_no_lesson(learn):
    assert learn([comment(RULE, user={"login": "helper", "type": "Bot"})]) == []


def test_a_comment_is_anchored_where_its_line_stands_now(repo, learn):
    repo.write("src/payout.py", "import log\n\n\nlog.info(card)\n")
    moved = comment(RULE, line=1, diff_hunk="@@ -0,0 +1 @@\n+log.info(card)")
    assert learn([moved])[0].anchors == ("src/payout.py:4",)
    assert learn([moved | {"diff_hunk": "@@ -0,0 +1 @@\n+print(card)"}])[0].anchors == ()


def test_one_rule_on_two_files_is_one_lesson(learn):
    (record,) = learn([comment(RULE), comment(RULE, path="src/refund.py")])
    assert record.files == ("src/payout.py", "src/refund.py")


def test_a_review_thread_gives_its_path_to_its_comments(learn):
    thread = {"path": "src/a.py", "comments": {"nodes": [{"body": RULE, "author": {"login": "r"}}]}}
    pull = {"number": 7, "title": "Add a page", "reviewThreads": {"nodes": [thread]}}
    (record,) = learn({"data": {"repository": {"pullRequest": pull}}})
    assert record.files == ("src/a.py",)
    assert "#7" in record.body


@pytest.mark.parametrize("format", ["markdown", "text", "prompt"])
@pytest.mark.parametrize("lead", ["", "> "])
def test_hardwons_own_report_in_a_comment_gives_no_lesson(repo, memory, learn, format, lead):
    memory.remember(RULE, files=["src/payout.py"])
    report = repo.run("recall", "--file", "src/payout.py", "--format", format).stdout
    assert RULE in report
    pasted = "FYI:\n\n" + "".join(lead + line for line in report.splitlines(keepends=True))
    assert learn([comment(pasted), REST_PULL | {"title": "Add a page", "body": pasted}]) == []


@pytest.mark.parametrize("between", ["", "\n"])
def test_pages_that_follow_each_other_are_all_read(learn, between):
    pages = [[comment(RULE)], [], [comment("Always round half to even.")]]
    assert len(learn(*pages, between=between)) == len(learn(pages)) == 2


def test_a_failed_job_names_its_step_and_command(learn):
    jobs = [job("lint (20)"), job("lint (22)"), job("docs", "success"), job("e2e", "cancelled")]
    (record,) = learn({"total_count": 4, "jobs": jobs})
    assert (record.title, record.command) == ("CI job lint failed at npm run lint", "npm run lint")
    assert record.origin.trust_class == "tool-evidence"


def test_a_run_leaves_the_lesson_to_its_jobs(learn):
    run = {"workflowName": "CI", "conclusion": "failure", "jobs": [job(step="Run tests")]}
    (record,) = learn(run)
    assert "of the workflow `CI`" in record.body
    assert record.command is None


@pytest.mark.parametrize("empty", [[], {"total_count": 0, "jobs": []}, job(conclusion="success")])
def test_nothing_found_and_nothing_failed_are_no_error(learn, empty):
    assert learn(empty) == []


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (json.dumps([comment(RULE)]) + '[{"body": "Nev', "the JSON is truncated"),
        ('{"message": "Not Found", "documentation_url": "https://docs.github.com"}', '"Not Found"'),
        ('{"name": "shop", "version": "1.0.0"}', "the format is unknown"),
    ],
)
def test_bad_input_is_named_with_the_reason(repo, memory, text, reason):
    learned = memory.learn(repo.write("in.json", text))
    assert learned.failed
    assert learned.warnings[0].startswith("in.json: ")
    assert reason in learned.warnings[0]
