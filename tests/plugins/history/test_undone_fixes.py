"""`check` names an earlier fix that a change undoes, and nothing else."""

import subprocess

import pytest

from hardwon_plugins.guards.session import GuardSession
from hardwon_plugins.hosts.answer import answer
from hardwon_plugins.hosts.events import read_event
from support import Repo

BUGGY = """\
def pay(order, ledger):
    amount = order.total_in_cents()
    ledger.lock()
    ledger.transfer(order.seller, amount)
    ledger.release_the_lock()
    ledger.record_receipt(order)
    return amount


def refund(order, ledger):
    ledger.transfer(order.buyer, order.total_in_cents())
"""
GUARD = "    if ledger.already_paid(order.id):\n        raise DuplicatePayout(order.id, amount)\n"
FIXED = BUGGY.replace("    ledger.lock()\n", f"{GUARD}    ledger.lock()\n")
PAY = "src/pay.py"


@pytest.fixture
def fix(repo):
    repo.write(PAY, BUGGY)
    repo.commit("Add payouts")
    repo.write(PAY, FIXED)
    repo.write("tests/test_pay.py", "def test_a_payout_is_sent_once(): ...\n")
    repo.write("AUTHORS", "A new contributor\n")
    return repo.commit("Fix duplicate payouts\n\nWebhooks arrive twice.")


def named(repo, *options):
    return [each["commit"] for each in repo.json("check", *options)["findings"]]


def test_taking_out_a_fix_shows_its_commit_reason_and_test_without_any_set_up(repo, fix):
    repo.write(PAY, BUGGY)
    result = repo.json("check")
    (found,) = result["findings"]
    assert (found["kind"], found["action"], found["commit"]) == ("undone-fix", "warn", fix)
    assert (found["path"], found["line"], result["warnings"]) == (PAY, 3, [])
    text = repo.run("check").stdout
    for part in ("Fix duplicate payouts", "Webhooks arrive twice.", "tests/test_pay.py", fix[:12]):
        assert part in text
    repo.run("check", "--strict", code=1)


def test_an_undone_fix_can_be_waived(repo, fix):
    repo.write(PAY, FIXED.replace(GUARD, f"    # hardwon: allow {fix[:12]} the queue dedupes\n"))
    result = repo.json("check")
    assert (result["findings"], [each["commit"] for each in result["waived"]]) == ([], [fix])


@pytest.mark.parametrize(
    "commented",
    ["".join(f"    # {line}" for line in GUARD.splitlines(True)), f'    """\n{GUARD}    """\n'],
)
def test_commenting_a_fix_out_undoes_it(repo, fix, commented):
    repo.write(PAY, FIXED.replace(GUARD, commented))
    assert named(repo) == [fix]


def test_a_fix_is_found_among_many_changed_files(repo, fix):
    for number in range(520):
        repo.write(f"a/{number}.py", f"first_value = {number}\nsecond_value = {number}\n")
    repo.commit("Add modules")
    for number in range(520):
        repo.write(f"a/{number}.py", f"first_value = {number}\n")
    repo.write(PAY, BUGGY)
    assert named(repo) == [fix]


@pytest.mark.parametrize(("into", "merged"), [("topic", "main"), ("main", "topic")])
@pytest.mark.parametrize("kept", [True, False])
def test_a_fix_of_either_parent_that_a_conflict_drops_is_named(repo, fix, into, merged, kept):
    repo.git("switch", "--quiet", "--create", "topic", f"{fix}^")
    audit = "    audit.note_attempt(order.seller)\n    metrics.count_payout(amount)\n"
    repo.write(PAY, FIXED.replace(GUARD, audit))
    repo.commit("Audit payouts")
    repo.git("switch", "--quiet", into)
    assert subprocess.run(["git", "merge", merged], cwd=repo.root, capture_output=True).returncode
    repo.write(PAY, FIXED.replace(GUARD, audit + (GUARD if kept else "")))
    repo.git("add", "--all")
    expected = [] if kept else [fix]
    assert named(repo, "--staged") == expected
    if into == "topic":
        assert named(repo, "--diff", "main") == expected
        repo.commit("Merge main")
        assert named(repo, "--diff", "main") == expected


def test_bringing_back_what_a_revert_removed_is_named(repo, fix):
    cached = FIXED.replace("    return amount", "    CACHE[order.id] = amount\n    return amount")
    repo.write(PAY, cached)
    repo.commit("Cache amounts")
    repo.git("revert", "--no-edit", "HEAD")
    repo.write(PAY, cached)
    assert named(repo) == [repo.git("rev-parse", "HEAD")]


def test_a_fix_that_only_moved_a_line_is_undone_by_moving_it_back(repo, fix):
    release, record = "    ledger.release_the_lock()\n", "    ledger.record_receipt(order)\n"
    repo.write(PAY, FIXED.replace(release + record, record + release))
    race = repo.commit("Fix a race over receipts")
    repo.write(PAY, FIXED)
    assert named(repo) == [race]


def test_a_fix_is_followed_through_a_later_rename_of_its_file(repo, fix):
    repo.git("mv", PAY, "src/payouts.py")
    repo.commit("Rename")
    repo.write("src/payouts.py", BUGGY)
    assert named(repo) == [fix]


@pytest.mark.parametrize(
    "files",
    [
        {PAY: BUGGY, "src/checks.py": f"def check(order, ledger, amount):\n{GUARD}"},
        {PAY: FIXED.replace("ledger", "book")},
        {PAY: FIXED.replace("already_paid", "has_paid").replace("Duplicate", "Repeated")},
        {PAY: FIXED.replace("(order.id, amount)", "(\n  order.id,\n  amount,\n)")},
        {PAY: FIXED.replace("    ", "\t").replace("\n", "\r\n")},
        {PAY: FIXED[FIXED.index("def refund") :]},
        {PAY: None, "src/payouts.py": FIXED},
        {PAY: None},
    ],
    ids=["moved", "renamed", "renamed-in-fix", "wrapped", "indented", "retired", "git-mv", "rm"],
)
def test_moving_renaming_reformatting_and_retiring_code_undo_nothing(repo, fix, files):
    for path, content in files.items():
        repo.write(path, content) if content else (repo.root / path).unlink()
    assert named(repo) == []


def test_the_same_line_in_another_place_is_not_the_fix(repo, fix):
    twice = FIXED + "    log.flush_all()\n"
    repo.write(PAY, twice)
    repo.commit("Flush after refunds")
    both = twice.replace("    amount = ", "    log.flush_all()\n    amount = ")
    repo.write(PAY, both)
    repo.commit("Fix lost log lines")
    repo.write(PAY, both.removesuffix("    log.flush_all()\n"))
    assert named(repo) == []


def test_taking_out_a_commit_that_was_no_fix_is_not_named(repo, fix):
    repo.git("commit", "--quiet", "--amend", "--message", "Add a check")
    repo.write(PAY, BUGGY)
    assert named(repo) == []


def test_a_branch_may_undo_its_own_fix_but_not_an_older_one(repo, fix):
    repo.git("switch", "--quiet", "--create", "topic")
    repo.write(PAY, FIXED + "    ledger.record_refund(order.id)\n")
    repo.commit("Fix unrecorded refunds")
    repo.write(PAY, FIXED)
    assert named(repo) == named(repo, "--diff", "main") == []
    repo.write(PAY, BUGGY)
    assert named(repo) == [fix]
    repo.commit("Simplify")
    assert (named(repo), named(repo, "--diff", "main")) == ([], [fix])


def test_a_shallow_clone_is_said_to_hold_only_part_of_the_history(repo, fix, tmp_path):
    repo.git("clone", "--quiet", "--depth=1", repo.root.as_uri(), tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.write(PAY, BUGGY)
    result = clone.json("check")
    (warning,) = result["warnings"]
    assert (result["findings"], "only part of the history" in warning) == ([], True)
    clone.git("fetch", "--quiet", "--unshallow")
    assert (named(clone), clone.json("check")["warnings"]) == ([fix], [])


def test_missing_blobs_cost_one_warning_and_only_their_own_commits(repo, tmp_path):
    for version in "12":
        repo.write("data.txt", f"{version}\n" * 5000)
        repo.write(PAY, BUGGY)
        repo.commit("Add data")
    repo.write(PAY, FIXED)
    fix = repo.commit("Fix duplicate payouts")
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--quiet", "--filter=blob:limit=2k", repo.root.as_uri(), tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    objects = clone.git("count-objects", "-v")
    clone.write(PAY, BUGGY)
    (warning,) = clone.json("check")["warnings"]
    assert "lacks the contents of 2 commits" in warning
    assert (named(clone), clone.git("count-objects", "-v")) == ([fix], objects)


def test_a_secret_in_a_patch_is_neither_indexed_nor_shown(repo, fix):
    token = "ghp_" + "a1B2" * 9
    repo.write(PAY, FIXED + f'    ledger.login("{token}")\n    db_password = "hunter2hunter2"\n')
    repo.commit("Log in")
    repo.write(PAY, FIXED)
    leak = repo.commit("Fix a leaked token")
    repo.git("revert", "--no-commit", "HEAD")
    assert named(repo) == [leak]
    shown = repo.run("check", "--format", "json").stdout + repo.run("check").stdout
    shown += repo.run("recall", "--diff", "--history").stdout.partition("unreviewed history")[2]
    kept = b"".join(f.read_bytes() for f in (repo.root / ".git/hardwon").rglob("*") if f.is_file())
    for secret in (token[4:], token[4:].lower(), "hunter2"):
        assert secret not in shown
        assert secret.encode() not in kept


def hook(repo, tool):
    """Return what the hook sends after a tool has used the file."""
    payload = {"hook_event_name": "PostToolUse", "tool_name": tool, "session_id": "s"}
    event = read_event("claude", payload | {"tool_input": {"file_path": PAY}}, str(repo.root))
    with repo.open(timeout=60) as memory:
        return answer(memory, "claude", event)[0]


@pytest.fixture
def turn(repo, fix, memory):
    memory.index_history()
    (session := GuardSession(repo.root, "claude/s")).begin()
    return session


def test_an_agent_hears_of_an_undone_fix_once_with_its_edit(repo, turn):
    repo.write(PAY, BUGGY)
    assert hook(repo, "Read") == ""
    text = hook(repo, "Edit")
    assert all(
        part in text for part in ("Fix duplicate", "unreviewed history", "takes out 2 lines")
    )
    assert (hook(repo, "Edit"), turn.end_of_turn().text) == ("", "")


def test_an_agent_that_edits_by_other_means_hears_at_the_end_of_the_turn(repo, turn):
    repo.write(PAY, BUGGY)
    assert "Fix duplicate payouts" in turn.end_of_turn().text
    assert (turn.end_of_turn().text, hook(repo, "Edit")) == ("", "")


def test_the_hook_sends_a_fix_to_the_edited_lines_but_not_one_to_the_same_file(repo, turn):
    repo.write(PAY, FIXED.replace("order.buyer", "order.payer"))
    assert hook(repo, "Edit") == ""
    repo.write(PAY, FIXED.replace("already_paid(order.id)", "already_paid(order.seller)"))
    assert "wrote lines that you have changed" in hook(repo, "Edit")
    assert hook(repo, "Edit") == ""


@pytest.mark.parametrize(("start", "said"), [("paid = ", False), ("if ", True)])
def test_a_line_of_a_fix_may_grow_in_silence_unless_it_is_a_condition(repo, memory, start, said):
    repo.write("src/a.js", "begin()\n")
    repo.commit("Start")
    repo.write("src/a.js", f"begin()\n{start}(alreadyPaid(order))\n")
    repo.commit("Fix duplicate payouts")
    repo.write("src/a.js", f"begin()\n{start}(alreadyPaid(\n  strictly,\n  order,\n))\n")
    assert ("wrote lines" in memory.session().tail(files="src/a.js", edited=True)) is said


@pytest.mark.parametrize(("subject", "said"), [("Add a payout check", True), ("Add a hub", False)])
def test_a_feature_that_closes_an_issue_is_no_fix(repo, memory, subject, said):
    repo.write(PAY, BUGGY)
    repo.commit("Start")
    repo.write(PAY, FIXED)
    repo.commit(f"{subject}\n\nFixes https://example.invalid/issues/1")
    repo.write(PAY, BUGGY)
    assert bool(memory.check().findings) is said


def test_turning_the_history_provider_off_silences_check_and_the_hook(repo, turn):
    config = "memoryProviders: {providers: [{provider: history, enabled: false}]}"
    repo.write(".hardwon/config.yml", config)
    repo.write(PAY, BUGGY)
    assert (named(repo), hook(repo, "Edit")) == ([], "")


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("* Add red test\n\n* Lint\n\n---------\n\nCo-authored-by: A <a@example.com>", ""),
        ("* Check the ledger\n\nWebhooks arrive twice.\n\n* Lint", "Webhooks arrive twice."),
        ("* Fix the theme\n\nIt was dark.\n\n* Check the ledger\n\nTwice.\n\n---------", "Twice."),
        ("* Check the ledger\n\n* Fix the theme\n\nIt was dark.", ""),
        ("* Stop it\n\n* Fix the tests\n\nThe ledger of an order was not mocked.", ""),
        ("It happens on:\n\n* a retry", "It happens on:\n\n* a retry"),
    ],
)
def test_of_a_squash_merge_only_the_passage_that_fits_is_shown(repo, body, shown):
    repo.write(PAY, BUGGY)
    repo.commit("Add payouts")
    repo.write(PAY, FIXED)
    repo.commit(f"Fix duplicate payouts (#12)\n\n{body}")
    repo.write(PAY, BUGGY)
    assert [each["body"] for each in repo.json("check")["findings"]] == [shown]


def test_a_backslash_counts_unless_it_continues_a_line_or_escapes_a_quote(repo):
    buggy = """import re\nHOST = re.compile("^it's [0-9]+.[0-9]+$")\nPORT = 80\n"""
    fixed = buggy.replace("+.", r"+\.")
    repo.write(PAY, buggy)
    repo.commit("Add hosts")
    repo.write(PAY, fixed)
    fix = repo.commit("Fix the pattern of hosts")
    repo.write(PAY, buggy)
    assert named(repo) == [fix]
    repo.write(PAY, fixed.replace("'", r"\'").replace('"', "'").replace("= re", "= \\\n    re"))
    assert named(repo) == []
