"""What `pull-request` says, and what it does with each kind of job and each reply from GitHub."""

import re

import pytest

from hardwon_plugins.history import indexer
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
    assert [method for method, path in github.requests if path != SARIFS] == ["GET", "GET"]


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
