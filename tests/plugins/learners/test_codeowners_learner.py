import re

import pytest
from hypothesis import given, settings, strategies as st

from hardwon.plugin import Signal, Workspace, matches
from hardwon_plugins.learners.codeowners import CodeownersLearner

OWNERS = """\
# The default.
*               @shop/all
*.js            @shop/web  # Everywhere.
/billing/       @shop/pay @ana
/billing/vendor
/billing/vendor/ours/ @shop/pay @ana
docs/*          @shop/docs
logs/           @shop/ops
/apps/*/db/     @shop/data
/my\\ notes/     @shop/docs
"""


def owners_of(memory, path):
    hits = memory.recall(files=[path]).hits
    return {owner for hit in hits for owner in re.findall(r"@[\w/]+", hit.record.title)}


def test_recall_names_only_the_owners_of_the_last_matching_line(repo, memory):
    memory.learn(repo.write(".github/CODEOWNERS", OWNERS), apply=True, approve=True)
    expected = {
        "go.mod": {"@shop/all"},
        "src/a.js": {"@shop/web"},
        "billing/a.js": {"@shop/pay", "@ana"},
        "billing/vendor/lib.py": set(),
        "billing/vendor/ours/a.py": {"@shop/pay", "@ana"},
        "src/billing/a.py": {"@shop/all"},
        "docs/index.md": {"@shop/docs"},
        "docs/deep/index.md": {"@shop/all"},
        "srv/logs/today": {"@shop/ops"},
        "apps/a/db/x.sql": {"@shop/data"},
        "my notes/a.txt": {"@shop/docs"},
    }
    assert {path: owners_of(memory, path) for path in expected} == expected


def test_lines_of_the_same_owners_are_one_lesson_and_a_dead_line_is_none(repo, memory):
    text = "/src/old/ @gone\n/src/ @core\n/lib/ @core\n"
    (proposal,) = memory.learn(repo.write("CODEOWNERS", text)).proposals
    assert proposal.record.title == "@core owns /src/ and 1 more path"
    assert (proposal.record.type, proposal.record.files) == ("ownership", ("src/", "lib/"))


def test_gitlab_sections_do_not_override_each_other(repo, memory):
    text = "[Backend][2] @back\nsrc/\n^[Security]\nsrc/auth/ @sec\n"
    memory.learn(repo.write("CODEOWNERS", text), apply=True, approve=True)
    assert owners_of(memory, "src/auth/a.py") == {"@back", "@sec"}


def test_it_is_detected_by_its_content_on_stdin(repo):
    (proposal,) = repo.json("learn", "-", stdin="# Owners\r\nsrc/ @core\r\n")["proposals"]
    assert proposal["record"]["files"] == ["**/src/"]


def test_a_bad_line_is_named_and_the_rest_are_learned(repo, memory):
    learned = memory.learn(repo.write("CODEOWNERS", "/a/ @a\n/b/ the b team\n"))
    assert len(learned.proposals) == 1
    assert learned.warnings[0].startswith("CODEOWNERS:2: skipped this line")


@pytest.mark.parametrize(
    ("text", "problem"),
    [("ask the team who owns it\n", "write a path, then owners"), ("/a @a\n" * 5001, "limit")],
    ids=["prose", "huge"],
)
def test_a_file_that_cannot_be_used_fails_with_the_reason(repo, text, problem):
    assert problem in repo.run("learn", repo.write("CODEOWNERS", text), code=1).stderr


def github_matches(pattern, path):
    """GitHub's reading of a pattern, as a regular expression."""
    stars = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}
    pieces = re.split(r"(\*\*/|\*\*|\*)", pattern.strip("/"))
    middle = "".join(stars.get(piece, re.escape(piece)) for piece in pieces)
    start = "" if "/" in pattern.rstrip("/") else "(?:.*/)?"
    end = "/.*" if pattern.endswith("/") else "" if pattern.endswith("/*") else "(?:/.*)?"
    return re.fullmatch(start + middle + end, path)


PATTERNS = "* /* *.js /*.js x.js /x.js a a/ /a/ /a/b a/* a/*.js a/** a/**/x.js **/b /a/*/b/ /b/x.js"
PATHS = [
    f + name
    for f in ("", "a/", "b/", "a/b/", "b/a/", "a/a/b/", "a/b/a/b/")
    for name in ("x.js", "y.py")
]


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from(PATTERNS.split()), st.sampled_from(["@p", "@q", ""]))))
def test_no_file_ever_gets_an_owner_that_github_would_not_give_it(tmp_path, lines):
    file = tmp_path / "CODEOWNERS"
    file.write_text("".join(f"{pattern} {owner}\n" for pattern, owner in lines), encoding="utf-8")
    proposals = CodeownersLearner().learn(Signal(file, Workspace(tmp_path), pytest.fail))
    for path in PATHS:
        true = [owner for pattern, owner in lines if github_matches(pattern, path)][-1:]
        for record in (proposal.record for proposal in proposals):
            signs = {p[0] == "!" for p in record.files if matches(p.lstrip("!"), path)}
            assert signs != {False} or [record.title.split()[0]] == true, path
