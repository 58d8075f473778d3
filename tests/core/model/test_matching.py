import re

import pytest
from hypothesis import given, strategies as st

from hardwon import UsageError
from hardwon.plugin import matches
from support import ids


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("src/auth/session.py", "src/auth/session.py", True),
        ("src/auth", "src/auth/deep/session.py", True),
        ("src/auth", "src/authors.py", False),
        ("src/auth", "web/src/auth/session.py", False),
        ("docs/", "docs/a.md", True),
        ("src/*.py", "src/deep/a.py", True),
        ("src/**/a.py", "src/a.py", True),
        ("src/**/a.py", "src/xa.py", False),
        ("**/a.py", "a.py", True),
        ("src/*.{ts,tsx}", "src/a.tsx", True),
        ("src/*.{ts,tsx}", "src/a.js", False),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("app/[id]/page.tsx", "app/i/page.tsx", False),
        ("services/*/api", "services/a/api/x.py", True),
        ("*.sql", "db/2026/a.sql", True),
        ("test_*.py", "tests/test_a.py", True),
        ("auth", "src/oauth2.py", True),
        ("/Makefile", "sub/Makefile", False),
    ],
)
def test_a_pattern_covers_what_the_manual_says(pattern, path, expected):
    assert matches(pattern, path) is expected


def naive(pattern, path):
    if group := re.search(r"\{(.*?),(.*?)\}", pattern):
        options = (
            pattern[: group.start()] + each + pattern[group.end() :] for each in group.groups()
        )
        return any(naive(option, path) for option in options)
    pieces = {"**/": "(?:.*/)?", "*": ".*"}
    regex = "".join(pieces.get(p, re.escape(p)) for p in re.findall(r"\*\*/|.", pattern))
    if "/" not in pattern:
        return bool(re.fullmatch(f"(?:.*/)?{regex}", path)) if "*" in pattern else pattern in path
    below = "" if "*" in pattern.rpartition("/")[2] else "(?:/.*)?"
    return bool(re.fullmatch(regex + below, path))


names = st.sampled_from(["a", "b", "ab", "a.py", "[a]"])
parts = st.one_of(names, st.sampled_from(["*", "**", "a*", "*.py", "{a,b}", "*{a,b}*"]))
patterns = st.lists(parts, min_size=1, max_size=4).map("/".join).filter(lambda p: "**/**" not in p)
paths = st.lists(names, min_size=1, max_size=4).map("/".join)


@given(patterns, st.lists(paths, min_size=20, max_size=20))
def test_the_matcher_agrees_with_a_naive_one(pattern, some):
    assert [matches(pattern, path) for path in some] == [naive(pattern, path) for path in some]


def test_a_pattern_with_too_many_alternatives_is_refused(memory):
    with pytest.raises(UsageError, match="more than 256 alternatives"):
        memory.remember("Too wide.", files=["src/" + "{a,b}" * 40])


@pytest.mark.parametrize(
    ("asked", "found"),
    [
        ("/api/users/42", True),
        ("/api/users/:user/", True),
        ("GET https://shop.example/api/users/42?full=1#top", True),
        ("/api/users", False),
        ("/api/users/42/orders", False),
    ],
)
def test_a_route_parameter_stands_for_one_segment(repo, memory, asked, found):
    repo.lesson("users", "Check the owner.", routes=["/api/users/{id}"])
    assert ids(memory.recall(routes=[asked])) == ["users"] * found


def test_areas_are_built_in_or_come_from_the_config(repo, memory):
    repo.write(".hardwon/config.yml", "areas: {Billing: [services/billing/*]}\n")
    repo.lesson("auth", "Fail closed.", areas=["auth"])
    repo.lesson("billing", "Use cents.", areas=["billing"])
    assert ids(memory.recall(files=["src/session/store.py"])) == ["auth"]
    assert ids(memory.recall(files=["services/billing/tax.py"])) == ["billing"]
