"""What `pull-request` says, and what it does with each kind of job and each reply from GitHub."""

import json
import re

import pytest

from hardwon.plugin import Violation
from hardwon.results import Checked
from hardwon_plugins.history import indexer
from hardwon_plugins.pull_requests import api
from hardwon_plugins.pull_requests.report import as_report
from hardwon_plugins.renderers.findings import Findings
from support import Repo
from support.branches import HOSTILE, PAY, branch_with_everything
from support.github import COMMENTS, SARIFS, TOKEN, job_variables, serving

MARKER = "<!-- hardwon-report -->"


@pytest.fixture
def github():
    with serving() as server:
        yield server


@pytest.fixture
def publish(repo, github, tmp_path, monkeypatch):
    monkeypatch.setattr(api, "_RETRY_PAUSES", (0, 0))
    monkeypatch.setattr(api, "_PROCESSING_PAUSES", (0, 0, 0))

    def publish(code=1, variables=None, checkout=repo, **event):
        given = job_variables(repo, github, tmp_path, **event) | {"GITHUB_TOKEN": TOKEN}
        for name, value in (given | (variables or {})).items():
            monkeypatch.setenv(name, value)
        return checkout.run("pull-request", "--github", code=code)

    return publish


def levels(output):
    return re.findall(r"(?m)^::(\w+) ", output)


def test_the_comment_has_findings_then_undone_fixes_then_other_lessons(repo, github, publish):
    branch_with_everything(repo)
    assert publish().stdout == "2 findings, 1 blocking, 1 lesson.\n"
    [comment], [upload], head = github.comments, github.uploads, repo.git("rev-parse", "HEAD")
    assert re.findall(r"(?m)^#+ (.*)", comment["body"]) == [
        *("Guards", "Blocks: Money is in cents"),
        *("Undone fixes", "Warning: Fix duplicate payouts"),
        *("Lessons", "The ledger is locked before a transfer."),
    ]
    assert f"(https://example.invalid/team/shop/blob/{head}/src/tax.py#L2)" in comment["body"]
    assert (upload["commit_sha"], upload["ref"]) == (head, "refs/pull/7/head")
    found = upload["sarif"]["runs"][0]["results"]
    assert [each["level"] for each in found] == ["error", "warning", "note"]


def test_only_a_few_lessons_are_shown_and_no_private_note_or_rule_file(repo):
    for number in range(5):
        repo.lesson(f"n{number}", f"Rule {number} of the shop.", files=["a.py"])
    repo.write("lib/AGENTS.md", "# Payouts\n\nAlways retry a payout with care.\n")
    repo.commit()
    repo.write("lib/b.py", "# retry the payout\n")
    repo.run("remember", "Ask me first.", "--file", "lib/b.py", "--tier", "private")
    assert len(repo.json("recall", "--diff", "HEAD")["hits"]) == 2
    assert repo.run("pull-request", "--diff", "HEAD").stdout == ""
    repo.write("a.py", "a = 1\n")
    assert len(repo.json("pull-request", "--diff", "HEAD")["hits"]) == 3


def headings(repo):
    return re.findall(r"(?m)^#### (.*)", repo.run("pull-request", "--diff", "HEAD").stdout)


def test_a_lesson_is_shown_for_the_file_that_it_names_and_never_for_a_wide_scope(repo):
    scopes = ["src", "src/", "src/*", "*.py", "src/b.py", "src/a.py", "a.py", "src/{a,c}.py"]
    for number, scope in enumerate(scopes):
        repo.lesson(f"n{number}", f"Mind retry_payout {number}.", files=[scope])
    repo.commit()
    repo.write("src/a.py", "retry_payout()\n")
    hits = repo.json("pull-request", "--diff", "HEAD", "--limit", "9")["hits"]
    assert sorted(hit["record"]["id"] for hit in hits) == ["n5", "n6", "n7"]


def test_an_anchored_lesson_is_shown_only_when_its_own_function_changes(repo):
    code = "def pay():\n    return {}\n\n\ndef tax():\n    return {}\n"
    repo.write("src/a.py", code.format(1, 2))
    repo.run("remember", "Pay once.", "--anchor", "src/a.py::pay")
    repo.commit()
    repo.write("src/a.py", code.format(1, 3))
    assert headings(repo) == []
    repo.write("src/a.py", code.format(3, 2))
    assert headings(repo) == ["Pay once."]


def test_three_reminders_are_shown_on_their_lines_and_fail_nothing(repo):
    for number in range(5):
        repo.lesson(f"n{number}", f"Rule {number}.", files=["a.py"], guards=[{"cue": f"f{number}"}])
    repo.commit()
    repo.write("a.py", "".join(f"f{number}()\n" for number in (0, 0, 1, 2, 3, 4)))
    comment = repo.run("pull-request", "--diff", "HEAD", "--strict").stdout
    assert headings(repo) == [f"Reminder: Rule {number}." for number in (1, 2, 3)]
    assert all(part in comment for part in ("a.py:3", "2 more reminders"))
    assert "waive" not in comment
    sarif = repo.run("pull-request", "--diff", "HEAD", "--format", "sarif").stdout
    results = json.loads(sarif)["runs"][0]["results"]
    places = [each["locations"][0]["physicalLocation"]["region"] for each in results]
    assert [each["level"] for each in results] == ["note"] * 3
    assert [each["startLine"] for each in places] == [3, 4, 5]


def test_a_guard_that_could_not_judge_does_not_read_as_a_verdict(memory):
    found = Violation("forbid", "block", "cents", title="Cents", message="slow", unjudged=True)
    text = memory.render(as_report(Findings(Checked(findings=[found]), branch=True)), "markdown")
    assert "Blocks: could not judge “Cents”" in text


def test_a_merge_queue_is_checked_with_no_comment(repo, github, publish, tmp_path):
    branch_with_everything(repo)
    event = {"merge_group": {"base_sha": repo.git("rev-parse", "main"), "base_ref": "main"}}
    (tmp_path / "queue.json").write_text(json.dumps(event), encoding="utf-8")
    job = {"GITHUB_EVENT_NAME": "merge_group", "GITHUB_EVENT_PATH": str(tmp_path / "queue.json")}
    assert "error" in levels(publish(variables=job).stdout)
    assert github.requests == []


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ({"processing_status": "failed", "errors": ["bad location"]}, "bad location"),
        ({"processing_status": "pending"}, "had not processed"),
    ],
)
def test_annotations_stay_unless_the_upload_was_processed(repo, github, publish, state, cause):
    branch_with_everything(repo)
    github.replies = {f"{SARIFS}/1": (200, state)}
    output = publish().stdout
    assert cause in output
    assert "error" in levels(output)
    assert "security-events" not in output


def test_a_server_error_is_retried_and_not_blamed_on_permissions(repo, github, publish):
    branch_with_everything(repo)
    github.once = {path: [(502, b"<html>")] for path in (COMMENTS, SARIFS)}
    assert levels(publish().stdout) == []
    assert (len(github.comments), len(github.uploads)) == (1, 1)
    github.replies = dict.fromkeys((COMMENTS, SARIFS), (502, b"<html>"))
    assert ": write" not in publish().stdout


def test_a_history_that_one_check_cannot_index_is_read_further(repo, monkeypatch):
    branch_with_everything(repo)
    fill, calls = indexer.CommitIndexer._fill, []

    def out_of_time_at_first(*arguments):
        calls.append(fill(*arguments) if calls else None)

    monkeypatch.setattr(indexer.CommitIndexer, "_fill", out_of_time_at_first)
    monkeypatch.setattr(indexer.CommitIndexer, "_continue_in_background", lambda _self: None)
    result = repo.json("pull-request", "--diff", "main", code=1)
    assert [each["kind"] for each in result["findings"]] == ["forbid", "undone-fix"]
    assert (result["warnings"], len(calls) > 1) == ([], True)


def test_nothing_to_say_posts_nothing(repo, github, publish):
    repo.commit()
    assert publish(code=0).stdout == "Nothing to report.\n"
    assert github.comments == []


def test_a_waiver_is_shown_to_the_reviewer_and_fails_nothing(repo, github, publish):
    fix = branch_with_everything(repo)
    repo.commit(f"Waive\n\nHardwon-Allow: cents a rate\nHardwon-Allow: {fix} moved to the queue")
    publish(code=0)
    assert re.search(r"(?s)### Waived.*a rate.*moved to the queue", github.comments[0]["body"])


def test_the_comment_is_found_on_a_later_page_and_a_second_one_is_removed(repo, github, publish):
    branch_with_everything(repo)
    for number in range(120):
        github.add_comment(f"Coverage is {number}.")
    first, _second = (github.add_comment(f"{MARKER} old") for _ in range(2))
    publish()
    assert (len(github.comments), github.comments[-1]["id"]) == (121, first["id"])
    assert "Money is in cents" in first["body"]
    github.requests.clear()
    publish()
    assert [method for method, path in github.requests if SARIFS not in path] == ["GET", "GET"]


@pytest.mark.parametrize(
    "job",
    [
        {"head_repo": "someone/shop"},
        {"head_repo": None},
        {"variables": {"GITHUB_ACTOR": "dependabot[bot]"}},
    ],
    ids=["a fork", "a deleted fork", "dependabot"],
)
def test_a_fork_gets_the_job_summary_and_annotations(repo, github, publish, tmp_path, job):
    branch_with_everything(repo)
    output = publish(**job).stdout
    assert github.requests == []
    assert "Money is in cents" in (tmp_path / "summary.md").read_text("utf-8")
    assert re.findall(r"(?m)^::(\w+) .*file=(.*),line=(\d+)::", output) == [
        ("error", "src/tax.py", "2"),
        ("warning", PAY, "3"),
        ("notice", PAY, "3"),
    ]


def test_stored_text_and_a_file_name_stay_inside_their_annotation(repo, publish):
    branch_with_everything(repo, title=HOSTILE)
    repo.git("mv", "src/tax.py", "src/a,line=9%.py")
    output = publish(head_repo="someone/shop").stdout
    assert levels(output) == ["error", "warning", "notice"]
    assert len(output.splitlines()) == 4
    assert all(part in output for part in ("file=src/a%2Cline=9%25.py,line=2::", "100%250A"))


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((403, {"message": "Resource not accessible"}), '403 "Resource not accessible"'),
        ((502, b"<html>"), '502 "Bad Gateway"'),
        ((200, b"<html>"), "no list of comments"),
    ],
)
def test_a_refusal_is_named_and_fails_nothing(repo, github, publish, tmp_path, reply, cause):
    branch_with_everything(repo)
    repo.git("rm", "src/tax.py")
    github.replies = {COMMENTS: reply, SARIFS: (403, {"message": "Code scanning is not enabled"})}
    output = publish(code=0).stdout
    assert all(part in output for part in (cause, "not enabled", "sarif: false", f"file={PAY}"))
    assert "Fix duplicate payouts" in (tmp_path / "summary.md").read_text("utf-8")
    assert TOKEN not in output


@pytest.mark.parametrize(
    ("variables", "code", "remedy"),
    [
        ({"GITHUB_EVENT_NAME": "pull_request_target"}, 2, "run it on `pull_request`"),
        ({"GITHUB_EVENT_NAME": "push"}, 2, "run it on `pull_request`"),
        ({"GITHUB_API_URL": ""}, 2, "only in a job of GitHub Actions"),
        ({"GITHUB_EVENT_PATH": __file__}, 1, "check GITHUB_EVENT_PATH"),
    ],
)
def test_another_kind_of_job_is_refused_with_the_remedy(
    repo, github, publish, variables, code, remedy
):
    repo.commit()
    assert remedy in publish(code, variables).stderr
    assert github.requests == []


def test_a_shallow_checkout_is_told_to_fetch_the_history(repo, publish, tmp_path):
    branch_with_everything(repo)
    repo.git("clone", "--depth=1", repo.root.as_uri(), tmp_path / "shallow")
    assert "fetch-depth: 0" in publish(checkout=Repo(tmp_path / "shallow")).stderr


def test_the_command_needs_a_base_or_a_job(repo):
    assert "either --diff BASE" in repo.run("pull-request", code=2).stderr
