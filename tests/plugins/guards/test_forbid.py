"""`forbid` fires when a change brings a match in, and at no other time."""

import gc

import pytest

from hardwon.plugin import Guard
from support.guards import guarded, places

PRINT = {"forbid": r"\bprint\("}


@pytest.mark.parametrize(
    ("before", "after", "lines"),
    [
        ("a = 1\n", "a = 1\nprint(a)\n", [2]),
        ("print(a)\n", "print(a)\nb = 2\nprint(a)\n", [3]),
        ("# print(a)\n", "print(a)\n", [1]),
        ("pprint(a)\n", "print(a)\n", [1]),
        ("", 'x = f"{print(a)}"\n', [1]),
        ("", 'é = "é"; print(é)  # é\n', [1]),
        ("print(a)\nb = 1\nc = 2\n", "b = 1\nc = 2\nprint(secret)\n", [3]),
        ("print(a)\n", "print(a)\nb = 2\n", []),
        ("print(a)\n", "print(a, b)\n", []),
        ("print(a)\nb = 1\nc = 2\n", "b = 1\nc = 2\nif c:\n    print(a)\n", []),
        ("print('a', b)\n", 'print(\n    "a",\n    b,\n)\n', []),
        ("print(a)\n", "print(a)\r\n", []),
        ("", "# never print(a)\n", []),
        ("", "x = 'print(a)'\n", []),
        ('"""Docs.\n\n"""\n', '"""Docs.\n\n    print(a)\n"""\n', []),
    ],
)
def test_only_a_match_that_is_brought_in_counts(repo, before, after, lines):
    guarded(repo, PRINT, {"a.py": before})
    repo.write("a.py", after)
    assert places(repo) == [("a.py", line) for line in lines]


@pytest.mark.parametrize(
    ("path", "quiet", "loud"),
    [
        ("a.ts", "// evil()\nconst a = `evil() ${1}`; /* evil()\nevil() */", "`${evil()}`"),
        ("a.go", 'package a\n// evil()\nvar a = `\nevil()`\nvar b = "evil()"', "var c = evil()"),
        ("a.rs", '/// evil()\nconst A: &str = r#"evil()"#;', "fn f() { evil(); }"),
        ("A.java", 'class A { String a = "evil()"; /** evil() */ }', "class B { int b = evil(); }"),
        ("a.c", '/* evil() */\nchar *a = "evil()";', "#define X evil()"),
        ("a.rb", "# evil()\na = <<~X\n  evil()\nX", "evil()"),
        ("A.cs", 'class A { string a = @"evil()"; }', "class B { int b = evil(); }"),
        ("a.kt", '// evil()\nval a = "evil()"', "evil()"),
        ("a.yml", "# evil()", 'run: "evil()"'),
        ("a.sql", "-- evil()", "select evil();"),
    ],
)
def test_comments_and_strings_are_told_from_code(repo, path, quiet, loud):
    guarded(repo, {"forbid": r"evil\("})
    repo.write(path, f"{quiet}\n{loud}\n")
    assert places(repo) == [(path, quiet.count("\n") + 2)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.ts", 'import _ from "lodash";'),
        ("a.js", "const _ = require('lodash');"),
        ("a.go", 'package a\nimport (\n\t"x/lodash"\n)'),
        ("a.c", "#include <lodash.h>"),
    ],
)
def test_the_name_of_an_imported_module_is_code(repo, path, text):
    guarded(repo, {"forbid": "lodash"})
    repo.write(path, text)
    assert len(places(repo)) == 1


def test_strings_true_counts_comments_and_strings(repo):
    guarded(repo, {"forbid": "noqa", "strings": True})
    repo.write("a.py", "a = 1  # noqa\nb = 'noqa'\n")
    assert places(repo) == [("a.py", 1), ("a.py", 2)]


@pytest.mark.parametrize(
    ("pattern", "text", "lines"),
    [
        (r'open\(.*"w"', 'open(p, "w")\nopen(p)  # not "w"\n', [1]),
        (r"^\s*except:$", "try:\n    a()\nexcept:  # all\n    pass\n", [3]),
        (r"except:\n\s*pass", "try:\n    a()\nexcept:\n    pass\n", [3]),
        (r"get\((?!.*timeout)", "get(a)\nget(a, timeout=1)\n", [1]),
        (r"^\s*print", 'x = """\n    print\n"""\n', []),
    ],
)
def test_patterns_work_as_their_authors_expect(repo, pattern, text, lines):
    guarded(repo, {"forbid": pattern})
    repo.write("a.py", text)
    assert places(repo) == [("a.py", line) for line in lines]


def test_unless_excuses_the_line_or_its_block(repo):
    guarded(repo, {"forbid": r"unittest\.mock", "unless": "TYPE_CHECKING|legacy"})
    repo.write(
        "a.py",
        "if TYPE_CHECKING:\n    import unittest.mock\nimport unittest.mock as m  # legacy\n"
        "from unittest.mock import patch\n",
    )
    assert places(repo) == [("a.py", 4)]


def test_code_that_moves_between_files_does_not_count(repo):
    guarded(repo, PRINT, {"a.py": "def f():\n    print(1)\n", "b.py": "print(2)\n"})
    repo.write("a.py", "x = 1\n")
    repo.write("c.py", "class C:\n    def f():\n        print(1)\n")
    (repo.root / "b.py").rename(repo.root / "d.py")
    assert places(repo) == []


def test_the_scope_and_exclude_decide_which_files_count(repo):
    guard = PRINT | {"exclude": ["src/cli/*"]}
    guarded(repo, guard, {"scripts/tool.py": "print(1)\n" * 5}, files=["src/*", "!src/old/*"])
    for path in ("src/a.py", "src/cli/b.py", "src/old/c.py", "tests/d.py"):
        repo.write(path, "print(0)\n")
    assert places(repo) == [("src/a.py", 1)]
    repo.git("mv", "scripts/tool.py", "src/tool.py")
    assert ("src/tool.py", 5) in places(repo)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_no_attribute_or_encoding_hides_a_line(repo, encoding):
    guarded(repo, PRINT, {"a.py": "a = 1\n"})
    repo.write(".gitattributes", "* -diff\n*.py binary\n")
    repo.write("a.py", "a = 'é'\r\nprint(a)\r\n".encode(encoding))
    repo.write("logo.png", b"\x89PNG" + b"\0" * 500 + b"print(")
    assert places(repo) == [("a.py", 2)]


def test_a_slow_pattern_is_a_warning_and_the_other_guards_still_run(repo):
    repo.lesson("slow", "Slow.", guards=[{"forbid": "(a|aa)+[bc]$"}, PRINT])
    repo.write("a.py", f"print(1)\n{'a' * 80}d{'a' * 80}d\nb\n")
    result = repo.json("check")
    assert (len(result["findings"]), len(result["warnings"])) == (1, 1)
    assert "timed out" in result["warnings"][0]


@pytest.mark.parametrize(
    ("before", "after", "lines"),
    [
        ("timeout=5 if a else 9\n", "timeout=5\n", [1]),
        ("f(a, timeout=5)\n", "f(\n    a,\n    timeout=5\n)\n", []),
        ("a = 1; timeout=5\n", "timeout=5\n", []),
    ],
)
def test_a_match_that_is_made_by_shortening_a_line_is_brought_in(repo, before, after, lines):
    guarded(repo, {"forbid": "timeout=5$"}, {"a.py": before})
    repo.write("a.py", after)
    assert places(repo) == [("a.py", line) for line in lines]


def test_a_line_that_is_moved_out_of_its_excuse_is_brought_in(repo):
    before = "if TYPE_CHECKING:\n    import heavy\n    import light\n"
    guarded(repo, {"forbid": "import heavy", "unless": "TYPE_CHECKING"}, {"a.py": before})
    repo.write("a.py", "import heavy\nif TYPE_CHECKING:\n    import light\n")
    assert places(repo) == [("a.py", 1)]


def test_a_scope_that_matches_no_file_is_named_on_write_and_in_the_proof(repo):
    repo.write("src/a.py")
    repo.commit()
    written = repo.json("remember", "No eval.", "--file", "scr/*", "--forbid", "eval")
    for result in (written, repo.json("prove", written["record"]["id"])):
        assert "scr/* matches no file" in result["warnings"][0]


def test_garbage_collection_is_not_counted_as_a_patterns_time(monkeypatch):
    guard, text = Guard("forbid", {"forbid": "x"}), "x" * 200_000
    guard.find("forbid", "")
    collections, at_each_reading = [], []
    monkeypatch.setattr("time.thread_time", lambda: at_each_reading.append(len(collections)) or 0)
    gc.callbacks.append(note := lambda *_: collections.append(1))
    try:
        assert len(guard.find("forbid", text)) == len(text)
    finally:
        gc.callbacks.remove(note)
    assert at_each_reading[0] == at_each_reading[1]
    assert gc.isenabled()
