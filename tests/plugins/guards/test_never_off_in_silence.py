"""A guard passes, fires or says that it could not judge, whatever happens to its files."""

import contextlib
import random
import sys

import pytest
import yaml

from hardwon import Edit, GuardSession, InputError
from support import Repo
from support.guards import guarded, places
from support.setups import configure, install_plugin
from support.sharing import COPIES, approved, extend

BLOCK = {"forbid": "eval", "action": "block"}
LESSON = ".hardwon/memory/rule.md"
CONFIG = ".hardwon/config.yml"
BY_HAND = """\
---
title: No eval
files: [pay/*]
guards:
  - forbid: eval
    action: block
---
It broke once.
"""
CONFLICT = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic\n"


def check(repo, **options):
    with repo.open() as memory:
        return memory.check(**options)


def edit(repo, path="pay/a.py", text="eval(x)\n", **options):
    """Return the ruling on an agent's edit, and what the person is told about the guards."""
    session = GuardSession(repo.root, "s", **options)
    return session.before_edits([Edit(path, lambda _before: text)]), session.table().notices


def rewrite(repo, path, old, new):
    text = (repo.root / path).read_text("utf-8")
    assert old in text
    repo.write(path, text.replace(old, new))


@pytest.fixture(params=["too large", "times out", "crashes"])
def cannot_judge(request, repo, site):
    """Return a function that commits a guard, and then makes a change that it cannot judge."""

    def make(kind, **keys):
        guard, text = {kind: "(a|aa)+b$"}, "a" * 60 + "c b\n"
        if request.param == "too large":
            text = "x = 1\n" * 800_000
        elif request.param == "crashes" and kind == "forbid":
            source = """
                from hardwon.plugin import hookimpl

                class Crash:
                    name, keys = "crash", {"crash": bool}
                    def validate(self, guard): pass
                    def try_example(self, guard, example, workspace): return False
                    def check_change(self, guard, change): raise KeyError("oops")

                @hookimpl
                def hardwon_guards(): return [Crash()]
            """
            install_plugin(site, "crash_guard", source)
            configure(repo, plugins=["crash_guard"], timeout=60, trust=False)
            guard = {"crash": True}
        guarded(repo, guard | keys, files=["pay/*"])
        repo.write("pay/a.cfg", text)

    return make


def test_a_blocking_guard_that_cannot_judge_fails_and_can_be_waived(
    repo, cannot_judge, monkeypatch
):
    cannot_judge("forbid", action="block")
    shown = repo.run("check", code=1).stdout
    assert ("pay/a.cfg: not checked: " in shown, "HARDWON_ALLOW=rule" in shown) == (True, True)
    monkeypatch.setenv("HARDWON_ALLOW", "rule")
    assert [each["unjudged"] for each in repo.json("check", "--strict")["waived"]] == [True]


def test_a_warning_guard_that_cannot_judge_fails_only_strict(repo, cannot_judge):
    cannot_judge("forbid")
    checked = check(repo)
    assert (checked.findings, checked.fails(), checked.fails(strict=True)) == ((), False, True)
    assert checked.skipped[0].startswith("not checked: pay/a.cfg: ")


def test_a_cue_that_cannot_judge_fails_nothing(repo):
    guarded(repo, {"cue": "eval"})
    repo.lesson("other", "Mind this.", guards=[{"cue": "("}])
    repo.write("big.py", "x = 1\n" * 800_000)
    checked = check(repo)
    assert (checked.fails(strict=True), checked.reminders, len(checked.warnings)) == (False, (), 2)


def test_a_large_file_fails_only_the_guards_that_need_its_text(repo):
    repo.lesson("other", "No eval.", guards=[BLOCK], files=["src/*"])
    guarded(repo, {"protect": True, "action": "block"}, files=["data/*"])
    repo.write("data/big.sql", "x = 1\n" * 800_000)
    assert places(repo) == []


def test_a_blocking_guard_whose_plugin_is_missing_blocks_its_scope_and_not_its_repair(repo):
    guarded(repo, {"max_lines": 2, "action": "block"}, files=["pay/*", "*.md"])
    repo.write("elsewhere.py", "x\n")
    assert not check(repo).fails()
    repo.write("pay/a.py", "x\n")
    (finding,) = check(repo).findings
    assert (finding.unjudged, "install its plugin" in finding.message) == (True, True)
    assert edit(repo)[0].deny
    assert not GuardSession(repo.root, "s").before_command("ls").deny
    repo.git("clean", "-fdq")
    repo.git("switch", "--quiet", "--create", "repair")
    repo.lesson("rule", "Keep to the rule.", guards=[BLOCK])
    assert not check(repo, diff="main").fails(strict=True)


PLUGIN = """
from hardwon.plugin import hookimpl

class Quiet:
    name, keys = "quiet", {"quiet": bool}
    def validate(self, guard): pass
    def try_example(self, guard, example, workspace): return False
    def check_change(self, guard, change): return []

@hookimpl
def hardwon_guards(): return [Quiet()]
"""


@pytest.fixture
def own_plugin(repo, monkeypatch):
    """Return a function that commits a plugin inside the scope of a blocking guard of its kind."""

    def make(source):
        install_plugin(repo.root / "tools", "own_guard", source)
        monkeypatch.syspath_prepend(repo.root / "tools")
        configure(repo, plugins=["own_guard"], timeout=60, trust=False)
        guarded(repo, {"quiet": True, "action": "block"}, files=["*.py"])

    yield make
    sys.modules.pop("own_guard", None)


@pytest.mark.parametrize("source", [PLUGIN + "oops(", PLUGIN.replace("return []", "oops")])
def test_a_broken_plugin_in_its_guards_scope_lets_only_its_own_repair_pass(
    repo, own_plugin, source
):
    own_plugin(source)
    session, repair = GuardSession(repo.root, "s"), Edit("tools/own_guard.py", lambda _old: PLUGIN)
    ruling = session.before_edits([repair])
    assert (ruling.deny, "not checked" in ruling.notice) == (False, True)
    assert session.before_edits([repair, Edit("a.py", lambda _old: "x\n")]).deny
    assert edit(repo, "tools/other.py")[0].deny


def test_a_guard_runs_again_as_soon_as_its_plugin_is_repaired(repo, own_plugin):
    own_plugin(PLUGIN + "oops(")
    assert edit(repo)[0].deny
    repo.write("tools/own_guard.py", PLUGIN)
    ruling, notices = edit(repo)
    assert (ruling.deny, notices) == (False, [])


def test_a_guard_runs_as_soon_as_its_plugin_is_installed(repo, site):
    configure(repo, plugins=["late_guard"], timeout=60, trust=False)
    guarded(repo, {"quiet": True, "action": "block"})
    assert edit(repo)[0].deny
    install_plugin(site, "late_guard", PLUGIN)
    assert not edit(repo)[0].deny


@pytest.mark.parametrize("was_committed", [True, False])
def test_a_spelling_fix_keeps_the_guard_and_sends_no_unapproved_text(repo, was_committed):
    approved(repo, "rule", "Becuase it broke.", guards=[BLOCK], files=["pay/*"])
    if was_committed:
        repo.commit()
    rewrite(repo, LESSON, "Becuase", "Because")
    repo.commit()
    assert check(repo).fails(strict=True) != was_committed  # Only git can vouch for the scope.
    ruling, notices = edit(repo)
    assert (ruling.deny, "Because" in ruling.text) == (True, False)
    assert "hardwon approve rule" in notices[0]
    repo.write("pay/a.py", "eval(x)\n")
    assert check(repo, diff="main").fails()


def test_a_scope_that_was_changed_after_approval_does_not_count(repo):
    approved(repo, "rule", "No eval.", guards=[BLOCK], files=["pay/*"])
    repo.commit()
    rewrite(repo, LESSON, "pay/*", "web/*")
    repo.commit()
    repo.write("pay/a.py", "eval(x)\n")
    repo.write("web/a.py", "eval(x)\n")
    assert [each.path for each in check(repo).findings] == ["pay/a.py"]


def test_a_guard_that_a_person_removes_is_gone_without_a_warning(repo):
    approved(repo, "rule", "No eval.", guards=[BLOCK])
    repo.commit()
    repo.run("guard", "rule", "--remove", "1")
    repo.commit()
    repo.write("a.py", "eval(x)\n")
    assert places(repo) == []


SLIPS = {
    "a line above": "<!-- owner: platform -->\n" + BY_HAND,
    "a heading above": "# Title\n\n" + BY_HAND,
    "a sentence above": "Here is the lesson.\n" + BY_HAND,
    "all fenced": f"```markdown\n{BY_HAND}```\n",
    "a fence for the rules": BY_HAND.replace("---", "```yaml", 1).replace("---", "```"),
    "a misspelt key": BY_HAND.replace("guards", "gaurds"),
    "no key": BY_HAND.replace("guards:\n", ""),
    "an unindented action": BY_HAND.replace("    action", "action"),
    "a pattern that does not compile": BY_HAND.replace("forbid: eval", "forbid: eval("),
    "conflict markers": BY_HAND + CONFLICT,
    "cut short": BY_HAND[:20],
}


@pytest.mark.parametrize("slip", SLIPS)
def test_after_a_committed_slip_the_last_sound_version_holds_and_that_is_said(repo, slip):
    repo.write(LESSON, BY_HAND)
    repo.commit()
    repo.write(LESSON, SLIPS[slip])
    repo.commit()
    ruling, notices = edit(repo)
    assert (ruling.deny, ruling.ask) == (True, False)
    assert any("its guards hold" in each for each in notices)
    repo.write("pay/a.py", "eval(x)\n")
    repo.write("pay/b.py", "fine(x)\n")
    checked = check(repo, diff="main")
    assert [(each.path, each.action, each.unjudged) for each in checked.findings][:1] == [
        ("pay/a.py", "block", False)
    ]
    assert checked.skipped[0].startswith(LESSON)
    repo.git("clean", "-fdq")
    repo.write(LESSON, BY_HAND)
    assert places(repo) == []


@pytest.mark.parametrize("slip", [*SLIPS][:-1])
def test_a_slip_in_a_new_lesson_fails_strict(repo, slip):
    repo.write(LESSON, SLIPS[slip])
    assert check(repo).skipped[0].startswith(LESSON)


@pytest.mark.parametrize(
    "text",
    [
        f"Write a guard like this:\n\n```yaml\n{BY_HAND}```\n",
        "---\ntitle: Guards\n---\nFor example:\n\n    guards:\n      - forbid: eval\n",
        "---\nwatch: the night shift\naction: block\n---\nUse `- forbid: eval` for that.\n",
        "Steps:\n\n- command: make\n- before: lunch\n",
    ],
)
def test_a_lesson_that_only_speaks_of_guards_has_none(repo, text):
    repo.write(LESSON, text)
    repo.write("pay/a.py", "eval(x)\n")
    assert places(repo) == []


def test_an_unreadable_lesson_that_was_revoked_stays_revoked(repo):
    guarded(repo, BLOCK)
    repo.run("revoke", "rule")
    repo.commit()
    repo.write(LESSON, b"\0\1\2\xff" * 9)
    repo.commit()
    assert not edit(repo)[0].deny


@pytest.mark.parametrize("typo", ["areas: [oops", "aeras: {pay: [pay/*]}"])
def test_a_typo_in_the_config_leaves_its_last_version_in_force(repo, typo):
    guarded(repo, BLOCK, {CONFIG: "areas: {pay: [pay/*]}"}, areas=["pay"])
    repo.write(CONFIG, typo)
    repo.commit()
    ruling, notices = edit(repo)
    assert (ruling.deny, "hold" in notices[0]) == (True, True)
    assert not edit(repo, CONFIG, "areas: {pay: [pay/*]}")[0].deny
    repo.write("pay/a.py", "eval(x)\n")
    assert "pay/a.py" in GuardSession(repo.root, "s").end_of_turn().text
    assert "pay/a.py" in repo.run("pull-request", "--diff", "main", code=1).stdout


def test_an_area_that_no_readable_config_defines_covers_every_file(repo):
    guarded(repo, BLOCK, {CONFIG: "areas: {pay: [pay/*]"}, areas=["pay"])
    assert edit(repo)[0].deny
    assert not edit(repo, CONFIG, "areas: {pay: [pay/*]}")[0].deny
    repo.write("web/a.py", "eval(x)\n")
    for checked in (check(repo), check(repo, diff="main")):
        assert checked.fails()
        assert "covers every file until the config can be read" in str(checked.warnings)
    repo.write(CONFIG, "areas: {pay: [pay/*]}")
    assert (check(repo).fails(), check(repo, diff="main").fails()) == (False, False)


def test_a_broken_config_denies_nothing_without_guards_and_still_stops_a_write(repo, memory):
    repo.write(CONFIG, "redact: [oops")
    assert not edit(repo)[0].deny
    assert (memory.check().fails(), memory.check().fails(strict=True)) == (False, True)
    with pytest.raises(InputError, match="not valid YAML"):
        memory.remember("The password is in the vault.")


def test_a_hook_finds_the_guards_among_lessons_that_it_has_no_time_to_index(repo):
    for number in range(300):
        repo.lesson(f"note-{number}", "Words about payments.", files=["pay/*"])
    repo.lesson("old", "No exec.", guards=[{"forbid": "exec", "action": "block"}])
    repo.lesson("zz-new", "Exec is fine.", supersedes=["old"])
    guarded(repo, BLOCK)
    (repo.root / LESSON).unlink()
    assert edit(repo, timeout=1e-9)[0].deny
    assert not edit(repo, text="exec(x)\n", timeout=1e-9)[0].deny


@pytest.fixture
def source(repo, tmp_path):
    source = Repo.create(tmp_path / "org")
    guarded(source, BLOCK, {CONFIG: "areas: {billing: [pay/*]}"}, areas=["billing"], tags=["back"])
    extend(repo, {"name": "org", "repo": str(source.root), "tags": ["back", "web"]})
    repo.run("update", "--apply")
    repo.commit()
    return source


def test_a_copied_guard_keeps_its_sources_area_and_a_tag_filter_is_no_edit(repo, source):
    repo.write("pay/a.py", "eval(x)\n")
    repo.write("web/a.py", "eval(x)\n")
    assert places(repo) == [("pay/a.py", 1)]
    repo.run("update", "--check")


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (LESSON, "guards", "gaurds"),
        (LESSON, '"eval"', '"eval("'),
        (LESSON, "---\nguards", "Hello.\n---\nguards"),
        (CONFIG, "{billing", "[billing"),
    ],
)
def test_a_slip_at_the_source_leaves_the_last_good_copy(repo, source, path, old, new):
    rewrite(source, path, old, new)
    source.commit()
    assert "stays as it was last copied" in repo.run("update", "--apply").stderr
    assert repo.git("status", "--short") == ""


def test_only_the_team_retires_the_teams_guard(repo, source):
    guarded(repo, BLOCK)
    repo.run("remember", "Fine.", "--tier", "private", "--supersedes", "rule")
    repo.run("remember", "Fine too.", "--tier", "personal", "--supersedes", "org/rule")
    repo.run("mute", "rule")
    for number, id in enumerate(["rule", "org/rule"]):
        repo.write(f".git/hardwon/{number}.md", f"---\nid: {id}\nstatus: revoked\n---\nNo.\n")
    repo.write("pay/a.py", "eval(x)\n")
    for options in ({}, {"diff": "main"}):
        assert [each.id for each in check(repo, **options).findings] == ["org/rule", "rule"]
    (repo.root / LESSON).unlink()
    assert [*edit(repo, "pay/b.py")[0].ids] == ["org/rule", "rule"]
    repo.lesson("newer", "Anything goes.", supersedes=["rule", "org/rule"])
    assert not check(repo).findings


def test_pre_commit_outside_a_commit_checks_the_range_or_the_branch(repo, monkeypatch):
    guarded(repo, BLOCK)
    repo.git("switch", "--quiet", "--create", "topic")
    repo.write("a.py", "eval(x)\n")
    repo.commit()
    clean = repo.commit("Later")
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert "--diff main" in repo.run("check", "--staged", code=1).stdout
    with monkeypatch.context() as committing:
        committing.setenv("GIT_INDEX_FILE", ".git/index")
        repo.run("check", "--staged")
    repo.git("switch", "--quiet", "main")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "topic")
    for start, code in (("main", 1), (f"{clean}^", 0)):
        monkeypatch.setenv("PRE_COMMIT_FROM_REF", start)
        repo.run("check", "--staged", code=code)


# Damage. Each function takes a seeded generator and a file's lines, and returns new bytes.


def spliced(make):
    def damage(random, lines):
        at = random.randrange(len(lines))
        return b"".join([*lines[:at], *make(random, lines[at]), *lines[at + 1 :]])

    return damage


def with_a_byte(random, line):
    at, byte = random.randrange(len(line)), bytes([random.choice(b"\0\t \n:-#'\"[{`x\xff")])
    return [line[:at] + random.choice([b"", byte, byte + line[at : at + 1]]) + line[at + 1 :]]


def with_a_misspelt_key(random, line):
    at = len(line) - len(line.lstrip(b" -")) + random.randrange(3)
    return [line[:at] + line[at + 1 : at + 2] + line[at : at + 1] + line[at + 2 :]]


def in_conflict(random, line):
    theirs = random.choice([line, b"", line.replace(b"e", b"a")])
    return [b"<<<<<<< HEAD\n", line, b"=======\n", theirs, b">>>>>>> topic\n"]


ENCODINGS = ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-8-sig", "utf-32-be"]
INSERTED = [b"---\n", b"```\n", b"Some words.\n", b"<!-- a note -->\n", b"key: value\n", b"\n"]
DAMAGE = {
    "byte": spliced(with_a_byte),
    "key": spliced(with_a_misspelt_key),
    "conflict": spliced(in_conflict),
    "lost line": spliced(lambda _random, _line: []),
    "doubled line": spliced(lambda _random, line: [line, line]),
    "new line": spliced(lambda random, line: [random.choice(INSERTED), line]),
    "indent": spliced(lambda r, line: [r.choice([b"", b" ", b"\t", b" " * 6]) + line.lstrip(b" ")]),
    "encoding": lambda random, lines: b"".join(lines).decode().encode(random.choice(ENCODINGS)),
    "cut": lambda random, lines: (data := b"".join(lines))[: random.randrange(len(data))],
}


def is_a_plain_edit(damaged):
    """Whether a lesson that nobody reviewed now says something else, in correct form.

    Once that is committed, it is a person's decision as far as any program can tell.
    """
    with contextlib.suppress(Exception):
        opening, front, _ = damaged.decode().split("---\n", 2)
        fields = yaml.safe_load(front)
        (guard,) = fields["guards"]
        in_form = {*fields} <= {"title", "files", "guards"} and {*guard} <= {*BLOCK}
        return not opening and in_form and (guard, fields.get("files")) != (BLOCK, ["pay/*"])
    return False


@pytest.mark.parametrize("target", ["by hand", "reviewed", "copied", "config"])
def test_whatever_the_damage_a_violation_is_blocked_or_the_damage_is_reported(
    repo, target, request
):
    path = {"config": CONFIG, "copied": COPIES}.get(target, LESSON)
    if target == "by hand":
        repo.write(LESSON, BY_HAND)
    elif target == "reviewed":
        approved(repo, "rule", "It broke once.", guards=[BLOCK], files=["pay/*"])
    elif target == "copied":
        request.getfixturevalue("source")
    else:
        repo.lesson("rule", "It broke once.", guards=[BLOCK], areas=["billing"])
        repo.write(CONFIG, "failures:\n  ttl: 30d\nareas:\n  billing:\n    - pay/*\n")
    sound, lines = repo.commit(), (repo.root / path).read_bytes().splitlines(keepends=True)
    silent = []
    for seed in range(2 * len(DAMAGE)):
        kind, generator = [*DAMAGE][seed % len(DAMAGE)], random.Random(f"{target} {seed}")
        repo.write(path, damaged := DAMAGE[kind](generator, lines))
        if committed := generator.random() < 0.7:
            repo.git("commit", "--quiet", "--allow-empty", "--message", kind, path)
        ruling, notices = edit(repo)
        repo.write("pay/a.py", "eval(x)\n")
        checked = check(repo, **generator.choice([{}, {"diff": "HEAD"}]))
        is_safe = (ruling.deny or notices) and (checked.fails() or checked.skipped)
        if not (is_safe or (committed and target == "by hand" and is_a_plain_edit(damaged))):
            silent.append((seed, kind, committed, ruling.deny, checked.fails(), damaged))
        (repo.root / "pay/a.py").unlink()
        repo.git("reset", "--quiet", "--hard", sound)
    assert silent == [], "\n".join(map(repr, silent))


def test_the_version_that_stands_in_for_a_damaged_lesson_is_redacted_too(repo):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    repo.write(LESSON, BY_HAND.replace("It broke once.", f"It printed {token}."))
    repo.commit()
    rewrite(repo, LESSON, "guards:", "guards: [")
    repo.write("pay/a.py", "eval(x)\n")
    [finding] = check(repo).findings
    assert "It printed" in repr(finding)
    assert token not in repr(finding) + edit(repo, "pay/b.py")[0].text
