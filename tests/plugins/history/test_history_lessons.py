"""Which commits `learn --git` proposes, in what words, and which guards."""

import pytest

from hardwon_plugins.history.learning.explanation import explain
from support.commits import import_commits

WHY = "The cursor skipped a page, so fees were silently dropped."
OLD, NEW = "rows = fetch(page + 1)\n", "rows = fetch(next_cursor)\n"


def commit(repo, message, text, path="src/fees.py"):
    repo.write(path, text)
    return repo.commit(message)


def titles(memory, **options):
    return [each.record.title for each in memory.learn(git=True, **options).proposals]


@pytest.fixture(autouse=True)
def start(request, repo):
    if "long" not in request.node.name:
        commit(repo, "Start", OLD)


@pytest.mark.parametrize(
    "message",
    [
        'Revert "Page by number"\n\nThis reverts commit 1234567abcdef.',
        'Revert "Page by number" (#9)\n\nReverts acme/shop#7',
        'Revert "Page by number"\n\nWe will ship this on Monday.',
        'Revert "Page by number"\n\nMaybe this broke the build?',
        'Paging (#5)\n\n* Add\n\n* Revert "Try"\n\nThis reverts commit 1234567. It failed.',
        f"Fix paging (#5)\n\n* Fix paging\n\n* Address review\n\n{WHY}",
        f"Bump the driver from 1.2 to 1.3\n\nFixes a crash. {WHY}",
        f"chore(deps): update the driver\n\nFixes a crash. {WHY}",
        f"feat: page by cursor\n\nFixes #3. {WHY}",
        "Fix paging\n\nFees were dropped.",
        "Fix paging\n\nUse a cursor because it reads better.",
        "Fix paging\n\nI think that it failed because of the cursor.",
    ],
)
def test_a_commit_that_does_not_say_what_went_wrong_and_why_is_no_lesson(repo, memory, message):
    commit(repo, message, NEW)
    assert titles(memory) == []


def test_a_lesson_quotes_the_explanation_and_is_scoped_to_the_fixed_code(repo, memory):
    for path in ("tests/test_fees.py", "CHANGELOG.md", "uv.lock"):
        repo.write(path, "changed as well\n")
    body = (
        "* Initial plan\n\n* Fix dropped fees\n\nThe cursor skipped a page, so fees\n"
        "were silently dropped.\n\nPage by cursor instead. Add a regression test.\n\nFixes #3\n\n"
        "* Address review\n\nRename a variable.\n\n---------"
    )
    commit(repo, f"Fix dropped fees (#5)\n\n{body}", NEW)
    (proposal,) = memory.learn(git=True).proposals
    assert proposal.record.body == f"{WHY}\n\nPage by cursor instead."
    assert proposal.record.files == ("src/fees.py",)


@pytest.mark.parametrize("trailer", ["Fixes PAY-207", "https://example.org/runs/1", "Refs: #4"])
def test_a_ticket_or_a_bare_link_is_not_part_of_the_lesson(trailer):
    assert explain("Fix fees", f"{WHY}\n\n{trailer}").text == WHY


def test_a_long_message_is_cut_between_paragraphs_and_never_inside_a_list():
    items = "\n\n".join(f"- {'word ' * 60}" for _ in range(5))
    assert explain("Fix fees", f"{WHY}\n\nThe cases are:\n\n{items}").text == WHY


def test_a_fix_that_only_changes_a_version_is_a_bump_whatever_it_is_called(repo, memory):
    commit(repo, "Pin", "driver==1.2.0\n", "requirements.txt")
    commit(repo, f"Fix dropped fees\n\n{WHY}", "driver==1.3.1\n", "requirements.txt")
    assert titles(memory) == []


@pytest.mark.parametrize("central", ["src/fees.py", "src/app.py"])
def test_a_fix_that_has_moved_into_a_central_handler_is_not_proposed(repo, memory, central):
    check = "    if request.cursor is None:\n        raise BadRequest(request)\n"
    handler = "def list_fees(request):\n{}    return fees_after(request.cursor)\n"
    commit(repo, "Serve the fees", handler.format(""))
    commit(repo, f"Fix dropped fees\n\n{WHY}", handler.format(check))
    commit(repo, "Log the requests", handler.format(f"    log_request(request)\n{check}"))
    assert titles(memory) == ["Fix dropped fees"]
    repo.write("src/fees.py", handler.format(""))
    dispatch = f"def dispatch(request):\n{check}    return ROUTES[request.path](request)\n"
    commit(repo, "Check every request in one place", dispatch + handler.format(""), central)
    assert titles(memory) == []


def test_a_fix_whose_lines_are_gone_is_not_proposed(repo, memory):
    commit(repo, f"Fix dropped fees\n\n{WHY}", NEW)
    assert titles(memory) == ["Fix dropped fees"]
    commit(repo, "Stream the fees", "rows = stream_all()\n")
    assert titles(memory) == []


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("Page by cursor (#12)", OLD + "cursor = True\n"),
        ('Reapply "Page by cursor"', OLD + "cursor = True\n"),
        ("Reland: Page by cursor", OLD + "cursor = True\n"),
        ("Try again", NEW),
    ],
)
def test_a_revert_is_no_lesson_once_its_change_is_back(repo, memory, subject, text):
    first = commit(repo, "Page by cursor (#7)", NEW)
    reason = "It crashed on empty pages."
    commit(repo, f'Revert "Page by cursor (#7)"\n\nThis reverts commit {first}.\n\n{reason}', OLD)
    assert titles(memory) == ["Reverted: Page by cursor (#7)"]
    commit(repo, subject, text)
    assert titles(memory) == []


@pytest.mark.parametrize(
    "subject",
    ["Revert previous commit.", "chore: revert #1234", "Back out my last patch", 'Revert "WIP"'],
)
@pytest.mark.parametrize("cites", [True, False])
def test_a_revert_that_names_nothing_is_named_for_what_it_cites(repo, memory, subject, cites):
    first = commit(repo, "Page by cursor", NEW)
    citation = f"This reverts commit {first}." if cites else ""
    commit(repo, f"{subject}\n\nIt crashed on empty pages.\n\n{citation}", OLD)
    assert titles(memory) == (["Reverted: Page by cursor"] if cites else [])


def test_a_revert_that_names_the_change_keeps_its_subject(repo, memory):
    first = commit(repo, "Page by cursor", NEW)
    commit(repo, f"Revert cursor paging\n\nSince {first}, it crashed on empty pages.", OLD)
    assert titles(memory) == ["Revert cursor paging"]


@pytest.mark.parametrize("status", ["proposed", "approved", "rejected"])
def test_a_commit_that_an_earlier_release_worded_differently_is_known(repo, memory, status):
    fix = commit(repo, f"Fix dropped fees\n\n{WHY}\n\nFixes #3", NEW)
    origin = {"source": f"commit {fix[:12]}", "revision": fix, "evidence": [f"commit {fix}"]}
    repo.lesson("fees-0123abcd", f"{WHY}\n\nFixes #3", status=status, origin=origin)
    learned = memory.learn(git=True)
    assert (learned.proposals, learned.known) == ((), 1)


def test_a_long_history_says_how_far_back_it_was_read_and_can_be_read_further(repo, memory):
    import_commits(repo.root, [(f"Fix case {n}\n\n{WHY}", ["a.py"]) for n in range(40)])
    output = repo.run("learn", "--git", "--commits", "10").stdout
    assert "Found 10 lessons. Read 10 commits, back to 2020-09-14; `--commits 40`" in output
    assert "the whole history. They hold more lessons" in repo.run("learn", "--git").stdout
    result = repo.json("learn", "--git", "--limit", "40")
    assert (len(result["proposals"]), result["history"]["more_lessons"]) == (40, False)
    assert "add --git" in repo.run("learn", "a.py", "--commits", "5", code=2).stderr


def test_commits_are_learned_from_whether_they_are_indexed_or_not(repo, memory):
    commit(repo, f"Fix paging\n\n{WHY}", NEW)
    repo.run("index", "--history")
    commit(repo, f"Fix refunds\n\n{WHY}", NEW, "src/refunds.py")
    assert sorted(titles(memory)) == ["Fix paging", "Fix refunds"]


def test_the_preview_shows_all_of_the_text(repo):
    commit(repo, f"Fix dropped fees\n\n{WHY} {'It went on. ' * 70}The end is here.", NEW)
    assert "The end is here." in repo.run("learn", "--git").stdout


def pairs(together, alone):
    return [
        *[("Change the schema", ["schema.sql", "src/models.py"])] * together,
        *[("Comment on it", ["schema.sql"])] * alone,
        *[("Work", ["src/models.py"])] * 5,
        *[("Other work", ["src/other.py"])] * 20,
        ("Change the schema", ["schema.sql", "src/models.py"]),
    ]


def test_a_long_habit_of_changing_two_files_is_a_guard_only_once_it_is_approved(repo, memory):
    import_commits(repo.root, pairs(together=19, alone=1))
    (proposal,) = memory.learn(git=True, apply=True).proposals
    assert "20 of the 21 commits that changed `schema.sql`" in proposal.record.body
    repo.write("schema.sql", "create table fees;\n")
    assert not memory.check().findings
    memory.approve(proposal.record.id)
    assert [(f.kind, f.action) for f in memory.check().findings] == [("together", "warn")]
    repo.write("src/models.py", "fees = 1\n")
    repo.commit("Add fees")
    assert titles(memory) == []


@pytest.mark.parametrize("subject", ["chore(deps): bump x from 1 to 2", "Update x action to v1.3"])
def test_a_long_history_of_bumps_to_two_files_gives_no_guard(repo, memory, subject):
    commits = [(text.replace("Change the schema", subject), files) for text, files in pairs(19, 0)]
    import_commits(repo.root, commits)
    assert titles(memory) == []


@pytest.mark.parametrize(("together", "alone"), [(19, 3), (5, 0)])
def test_a_long_history_gives_no_guard_if_the_habit_is_loose_or_rare(repo, memory, together, alone):
    import_commits(repo.root, pairs(together, alone))
    assert titles(memory) == []


@pytest.mark.parametrize(
    ("later", "kept"), [("Use a cursor instead of the offset", False), ("Sort the imports", True)]
)
def test_a_fix_that_a_later_squashed_commit_replaces_is_not_quoted(later, kept):
    problem, fix = "Fees were dropped because a page was skipped.", "Subtract one from the offset."
    body = f"* Fix paging of fees\n\n{problem}\n\n{fix}\n\n* {later}\n"
    account = explain("Fix paging of fees (#5)", body)
    assert (account and account.text) == (f"{problem}\n\n{fix}" if kept else None)
