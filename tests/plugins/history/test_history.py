"""Commits as unreviewed history, and the lessons that are learned from them."""

import shutil

import pytest

import hardwon
from support import Repo, ids
from support.commits import import_commits


def change(repo, message, **files):
    for name, content in files.items():
        repo.write(f"src/{name}.py", content)
    return repo.commit(message)[:12]


def test_history_is_off_until_it_is_asked_for_or_configured(repo, memory):
    fix = change(repo, "Fix duplicate payouts", pay="1")
    assert ids(memory.recall("duplicate payouts")) == []
    assert ids(memory.recall("duplicate payouts", history=True)) == [fix]
    repo.write(".hardwon/config.yml", "memoryProviders: {providers: [local, history]}")
    assert ids(memory.recall("duplicate payouts")) == [fix]
    assert memory.list() == []


def test_a_commit_is_marked_as_unreviewed_and_displaces_no_lesson(repo, memory):
    commit = change(repo, "Retry failed payouts", pay="1")
    repo.lesson("weak", "Some payouts are large.")
    result = repo.json("recall", "retry failed payouts", "--history")
    assert [hit["record"]["id"] for hit in result["hits"]] == ["weak", commit]
    hit = result["hits"][1]
    assert (hit["why"][0], hit["trust"], hit["score"]) == ("unreviewed history", "untrusted", 0)
    assert (hit["record"]["provider"], hit["record"]["status"]) == ("history", "proposed")
    assert ids(memory.recall("retry failed payouts", history=True, limit=1)) == ["weak"]


def test_reverts_and_fixes_come_before_other_commits_to_a_file(repo, memory):
    messages = ['Revert "Batch payouts"', "Fix a lost payout", "Fix a typo", "Tidy up"]
    revert, fix, typo, tidy = (change(repo, message, pay=message) for message in messages)
    found = ids(memory.recall(files="src/pay.py", history=True))
    assert (found[:2], set(found[2:])) == ([revert, fix], {typo, tidy})


def test_a_root_file_is_not_confused_with_others_of_its_name(repo, memory):
    repo.write("Makefile", "all:")
    commit = repo.commit("Build it")[:12]
    assert ids(memory.recall(files="Makefile", history=True)) == [commit]
    assert ids(memory.recall(files="docs/Makefile", history=True)) == []


def test_a_file_is_followed_through_its_renames(repo, memory):
    fix = change(repo, "Fix rounding", a="amount = round(amount)\n" * 9)
    for old, new in ("ab", "bc"):
        repo.git("mv", f"src/{old}.py", f"src/{new}.py")
        repo.commit(f"Move {old}")
    (hit,) = (h for h in memory.recall(files="src/c.py", history=True).hits if h.record.id == fix)
    assert "src/a.py is now src/c.py" in hit.why
    assert hit.files == ("src/c.py",)


@pytest.mark.parametrize("name", ["pay", "pay out é"])
def test_a_diff_puts_first_the_commit_that_wrote_the_touched_lines(repo, memory, name):
    lines = [f"line{number}\n" for number in range(40)]
    change(repo, "Start", **{name: "".join(lines)})
    lines[3] = "guard\n"
    wanted = change(repo, "Guard it", **{name: "".join(lines)})
    for number in range(30, 36):
        lines[number] = "other\n"
        change(repo, f"Fix case {number}", **{name: "".join(lines)})
    repo.write(f"src/{name}.py", "".join(lines).replace("guard\n", ""))
    first = memory.recall(diff=True, history=True).hits[0]
    assert first.record.id == wanted
    assert "last changed the lines" in first.why[1]


def test_a_branch_is_not_shown_its_own_commits(repo, memory):
    old = change(repo, "Fix rounding", pay="1")
    repo.git("switch", "--quiet", "--create", "topic")
    change(repo, "Fix rounding again", pay="2")
    assert ids(memory.recall(diff="main", history=True)) == [old]


def test_only_new_commits_are_indexed_and_progress_is_reported(repo):
    import_commits(repo.root, [(f"Change {number}", ["a.py"]) for number in range(30)])
    steps = []
    with repo.open(on_progress=lambda _label, done, total: steps.append((done, total))) as memory:
        memory.recall("change", history=True)
        assert steps == [(done, 30) for done in range(1, 31)]
        steps.clear()
        fix = change(repo, "Fix rounding", pay="1")
        assert ids(memory.recall("rounding", history=True)) == [fix]
        assert steps == [(1, 1)]


def test_a_rewritten_commit_is_forgotten(repo, memory):
    change(repo, "Fix rounding", pay="1")
    assert memory.recall("rounding", history=True).hits
    repo.git("commit", "--quiet", "--amend", "--message", "Fix overflow")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")
    result = memory.recall("rounding overflow", history=True)
    assert [hit.record.title for hit in result.hits] == ["Fix overflow"]
    assert result.warnings == ()


def test_the_edge_of_a_shallow_clone_claims_no_files_until_it_is_deepened(repo, tmp_path):
    first = change(repo, "Add tax", tax="1")
    second = change(repo, "Add payouts", pay="1")
    repo.git("clone", "--quiet", "--depth=1", repo.root.as_uri(), tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    with clone.open() as memory:
        assert ids(memory.recall(files="src/tax.py", history=True)) == []
        assert ids(memory.recall("payouts", history=True)) == [second]
        clone.git("fetch", "--quiet", "--unshallow")
        assert ids(memory.recall(files="src/tax.py", history=True)) == [first]
        assert ids(memory.recall(files="src/pay.py", history=True)) == [second]


@pytest.mark.parametrize("without", ["blob:none", "tree:0"])
def test_a_partial_clone_is_read_without_fetching(repo, tmp_path, without):
    fix = change(repo, "Fix rounding", a="amount = round(amount)\n" * 9)
    (repo.root / "src/a.py").unlink()
    change(repo, "Move it", b="amount = round(amount)\n" * 8)
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--quiet", f"--filter={without}", repo.root.as_uri(), tmp_path / "clone")
    repo.root.rename(tmp_path / "out-of-reach")
    with hardwon.open(tmp_path / "clone") as memory:
        result = memory.recall("rounding", history=True)
    assert (ids(result), result.warnings) == ([fix], ())


def test_gits_own_settings_and_odd_commits_change_nothing(repo, memory):
    for setting in ("log.showSignature", "diff.noprefix", "log.follow"):
        repo.git("config", setting, "true")
    repo.git("config", "i18n.logOutputEncoding", "UTF-16")
    repo.git("commit", "--quiet", "--allow-empty", "--allow-empty-message", "--message", "")
    repo.write("M", "a file named like a status")
    repo.write("app/[id]/{a,b}.tsx", "")
    repo.write("!odd/x.py", "")
    fix = repo.commit("修复支付重试\n\nR100\nmore")[:12]
    repo.commit("Nothing at all")
    assert ids(memory.recall("重试", history=True)) == [fix]
    assert ids(memory.recall(files="M", history=True)) == [fix]
    assert ids(memory.recall(files="!odd/x.py", history=True)) == [fix]


def test_secrets_and_credit_lines_reach_neither_the_output_nor_the_index(repo):
    token = "ghp_" + "a1B2" * 9
    change(repo, f"Fix deploys\n\nUse {token}\n\nSigned-off-by: tester <t@example.invalid>", a="1")
    output = repo.run("recall", "deploys", "--history", "--format", "json").stdout
    assert "Fix deploys" in output
    kept = b"".join(f.read_bytes() for f in (repo.root / ".git/hardwon").rglob("*") if f.is_file())
    for text in (token, token[4:].lower(), "Signed-off-by"):
        assert text not in output
        assert text.encode() not in kept


def test_without_commits_there_is_no_history_and_without_git_a_warning(repo):
    assert repo.json("recall", "payouts", "--history")["warnings"] == []
    shutil.rmtree(repo.root / ".git")
    repo.lesson("pay", "Payouts repeat.")
    result = repo.json("recall", "payouts", "--history")
    assert len(result["hits"]) == 1
    assert "not in a git repository" in result["warnings"][0]
    assert "not in a git repository" in repo.run("learn", "--git", code=1).stderr


def revert(repo, *options, reason="It paid some sellers twice."):
    repo.git("revert", "--no-edit", *options, "HEAD")
    message = repo.git("log", "-1", "--format=%B")
    repo.git("commit", "--amend", "--quiet", "--message", f"{message.strip()}\n\n{reason}")


def learned(memory):
    return {p.record.title: p.record for p in memory.learn(git=True).proposals}


def test_reverts_and_fixes_that_name_their_cause_are_proposed_and_nothing_else(repo, memory):
    change(repo, "Start", pay="0", tax="0", fee="0")
    cause = change(repo, "Speed up tax (#12)", tax="1")
    change(repo, "Batch payouts", pay="1")
    revert(repo)
    why = "Totals were wrong because halves were rounded to even."
    change(repo, f"Round tax half up\n\n{why} Regression from {cause[:8]}.", tax="2", fee="2")
    why = "The cache had no key for them, so charities were taxed."
    change(repo, f"Restore exemptions (#14)\n\nThis broke in #12. {why}", tax="3")
    change(repo, "Fix lost fees\n\nThey vanished because the cursor skipped a page.", fee="4")
    change(repo, "Fix fees", fee="5")
    change(repo, "Fix typo because it is ugly", fee="6")
    change(repo, f"Extend tax\n\nFollow-up to {cause}. Fixes #99", tax="7")
    found = learned(memory)
    assert set(found) == {
        *("Reverted: Batch payouts", "Round tax half up"),
        *("Restore exemptions (#14)", "Fix lost fees"),
    }
    tax = found["Round tax half up"]
    assert (tax.type, tax.status, tax.files) == ("regression", "proposed", ("src/tax.py",))
    assert "Speed up tax" in tax.body
    assert len(tax.origin.evidence) == 2


def test_a_revert_that_was_itself_reverted_teaches_nothing(repo, memory):
    change(repo, "Start", pay="0")
    change(repo, "Batch payouts", pay="1")
    revert(repo)
    revert(repo)
    assert learned(memory) == {}


def test_a_lesson_names_its_files_as_they_are_today(repo, memory):
    change(repo, "Fix rounding\n\nCaused by floats.", a="amount = round(amount)\n" * 9)
    change(repo, "Fix faxes\n\nCaused by modems.", fax="1")
    repo.git("mv", "src/a.py", "src/b.py")
    repo.git("rm", "--quiet", "src/fax.py")
    repo.commit("Tidy up")
    assert {t: r.files for t, r in learned(memory).items()} == {"Fix rounding": ("src/b.py",)}


def test_a_commit_is_learned_once_and_is_not_shown_beside_its_lesson(repo, memory):
    change(repo, "Fix rounding\n\nCaused by floats.", pay="1")
    (proposal,) = memory.learn(git=True, apply=True).proposals
    assert memory.learn(git=True, apply=True).proposals == ()
    assert ids(memory.recall("rounding")) == []
    memory.approve(proposal.record.id)
    assert ids(memory.recall("rounding", history=True)) == [proposal.record.id]


def test_a_long_history_gives_only_its_newest_few_lessons(repo, memory):
    import_commits(repo.root, [(f"Fix case {n}\n\nCaused by a race.", ["a.py"]) for n in range(40)])
    assert list(learned(memory)) == [f"Fix case {n}" for n in range(39, 14, -1)]


def test_the_revert_of_a_merge_does_not_blame_the_commit_that_it_goes_back_to(repo, memory):
    change(repo, "Fix rounding\n\nCaused by floats.", pay="1")
    repo.git("switch", "--quiet", "--create", "pool")
    change(repo, "Use a pool", pool="1")
    repo.git("switch", "--quiet", "main")
    repo.git("merge", "--no-ff", "--message", "Pool connections", "pool")
    revert(repo, "--mainline", "1", reason="It leaked connections.")
    found = learned(memory)
    assert set(found) == {"Fix rounding", "Reverted: Pool connections"}
    lesson = found["Reverted: Pool connections"]
    assert (lesson.body, lesson.confidence) == ("It leaked connections.", 0.55)
    assert memory.replay().questions == ()


def test_a_number_in_another_repository_is_no_citation(repo, memory):
    change(repo, "Batch payouts (#7)", pay="1")
    change(repo, "Pin the driver (#8)\n\nRegression from acme/driver#7.", lock="1")
    change(repo, 'Revert "Batch payouts (#7)" (#9)\n\nReverts acme/shop#7', pay="2")
    assert [each.commit.type for each in memory.replay().questions] == ["revert"]


def test_a_rebased_commit_is_not_learned_again(repo, memory):
    change(repo, "Start", pay="0")
    repo.git("switch", "--quiet", "--create", "feature")
    change(repo, "Batch payouts", pay="1")
    revert(repo)
    (proposal,) = memory.learn(git=True, apply=True).proposals
    memory.reject(proposal.record.id)
    repo.git("switch", "--quiet", "main")
    change(repo, "Add tax", tax="1")
    repo.git("rebase", "--quiet", "main", "feature")
    assert memory.learn(git=True).proposals == ()
