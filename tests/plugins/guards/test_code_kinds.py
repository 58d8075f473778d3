"""`cue`, `require` and `match`, and the pairing of matches that they share with `forbid`."""

import re
import subprocess
import sys

import pytest

from hardwon import UsageError
from hardwon.plugin import Change, CodeKind, FileChange, Guard
from support.guards import guarded, places

EVAL = [
    {"forbid": r"\beval\("},
    {"require": "checked", "when": r"\beval\(", "within": "statement"},
    {"match": "eval($$$)"},
]
LOCK = {"require": r"\bunlock\(", "when": r"\block\("}
A, B = "def a(x):\n    return eval(x)\n", "def b(y):\n    z = y + 1\n    return z\n"


def lines(repo, guard, path, before, after):
    guarded(repo, guard, {path: before} if before else {})
    repo.write(path, after)
    return [line for _, line in places(repo)]


@pytest.mark.parametrize("guard", EVAL, ids=lambda guard: next(iter(guard)))
def test_every_kind_on_code_pairs_its_matches_alike(repo, guard):
    changes = {
        "moved": (A + B, B + A, []),
        "renamed": (A, "def c(text):\n    return eval(text)\n", []),
        "reformatted": (A, "def a(x):\n    return eval(\n        x,\n    )\n", []),
        "edited": (A, "def a(x):\n    return eval(x, {})\n", []),
        "extracted": (
            A,
            "def a(x):\n    return c(x)\ndef c(x):\n    f()\n    return eval(x)\n",
            [],
        ),
        "swapped": (A, "def b(request):\n    return eval(request.body)\n", [2]),
        "doubled": (A, "def a(x):\n    return eval(x) + eval(y)\n", [2]),
        "copied": (A, A + A.replace("a(x)", "c(x)"), [4]),
        "uncommented": (f'"""\n{A}"""\n', A, [2]),
    }
    for name, (before, after, expected) in changes.items():
        guarded(repo, guard, {f"{name}.py": before})
        repo.write(f"{name}.py", after)
        assert places(repo) == [(f"{name}.py", line) for line in expected], name


def test_a_deleted_line_can_break_a_pattern_over_several_lines(repo):
    before = "try:\n    a()\nexcept:\n    log()\n    pass\n"
    after = before.replace("    log()\n", "")
    assert lines(repo, {"forbid": r"except:\n\s*pass"}, "a.py", before, after) == [3]


FUNCTIONS = {
    "a.py": "class K:\n    def NAME(self):\n        if x:\n            lock(m)\n        BODY\n",
    "a.c": "static int\nNAME(int a,\n     int b)\n{\n  if(x) {\n    lock(m);\n  }\n  BODY;\n}\n",
    "b.c": "int NAME() {\n#if A\n  if(x) {\n#else\n  if(y) {\n#endif\n  lock(m); }\n  BODY;\n}\n",
    "a.ts": "const NAME = async () => {\n  each(() => {\n    lock(m)\n  })\n  BODY\n}\n",
    "a.go": "func (k *K) NAME() {\n\tlock(m)\n\tBODY\n}\n",
    "a.rs": "fn NAME() {\n    lock(m);\n    BODY;\n}\n",
    "a.rb": "def NAME\n  lock(m)\n  BODY\nend\n",
    "A.java": "class KNAME {\n  void NAME() {\n    lock(m);\n    BODY;\n  }\n}\n",
    "a.kt": "class K {\n  fun NAME() {\n    if (x) {\n      lock(m)\n    }\n    BODY\n  }\n}\n",
    "a.php": "function NAME($a)\n{\n    lock($m);\n    BODY;\n}\n",
    "a.sh": "NAME() {\n  lock(m)\n  BODY\n}\n",
}


def test_require_looks_in_the_same_function_in_any_language(repo):
    def two(template, body):
        first = template.replace("NAME", "one").replace("BODY", "unlock(m)")
        return first + template.replace("NAME", "two").replace("BODY", body)

    guarded(repo, LOCK)
    for path, template in FUNCTIONS.items():
        repo.write(path, two(template, "unlock(m)"))
    assert places(repo) == []
    repo.commit()
    expected = []
    for path, template in FUNCTIONS.items():
        comment = "#" if path.endswith(("py", "rb", "sh")) else "//"
        repo.write(path, text := two(template, f"other() {comment} unlock(m)"))
        expected.append(
            (path, text[: text.rindex("lock(", 0, text.rindex("other"))].count("\n") + 1)
        )
    assert places(repo) == sorted(expected)


def test_a_prototype_is_no_use_of_the_function(repo):
    text = "int lock(int m);\nstatic void f(void) { lock(1); }\n"
    assert lines(repo, LOCK, "a.h", "", text) == [2]


def test_mending_one_function_does_not_excuse_breaking_another(repo):
    text = "def a():\n    lock(m)\n    {}(m)\n\ndef b():\n    lock(m)\n    {}(m)\n"
    before, after = text.format("use", "unlock"), text.format("unlock", "use")
    assert lines(repo, LOCK, "a.py", before, after) == [6]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "get(\n    a,\n    timeout=1,\n)\nget(b)\ntimeout = 2\n", [5]),
        ("a.py", "with get(a) as r:\n    wait(timeout=1)\n", [1]),
        (
            "a.py",
            "if x:\n    pass\nelif get(a, timeout=1):\n    pass\nelif get(b):\n    pass\n",
            [5],
        ),
        ("a.js", "get(a, {\n  timeout: 1,\n})\nif (get(b)) {\n  timeout = 1\n}\n", [4]),
        ("a.kt", "get(a)\n  .timeout(1)\nget(\n  b\n)\ntimeout()\n", [3]),
        ("a.sql", "select get(a)\nfrom timeout;\nselect get(b); -- timeout\n", [3]),
    ],
)
def test_require_within_a_statement_reads_all_its_lines_and_no_more(repo, path, text, expected):
    guard = {"require": "timeout", "when": r"\bget\(", "within": "statement"}
    assert lines(repo, guard, path, "", text) == expected


def test_require_within_a_file_is_broken_by_removing_an_import(repo):
    guard = {"require": "import os", "when": r"\bos\.", "within": "file"}
    code = '"""First import os."""\ndef a():\n    os.sync()\n'
    assert lines(repo, guard, "a.py", f"import os\n{code}", code) == [3]


def test_a_cue_reminds_of_added_and_edited_code_and_fails_nothing(repo):
    guarded(repo, {"cue": "DROP TABLE"}, {"a.py": "run('DROP TABLE a')\n", "b.py": "x = 1\n"})
    repo.write("a.py", "run('DROP TABLE a', force=True)\n")
    repo.write("b.py", "x = 1\n# DROP TABLE\nrun('DROP TABLE b')\n")
    repo.write("NEWS.md", "DROP TABLE\n")
    result = repo.json("check", "--strict")
    assert sorted((r["path"], r["line"]) for r in result["reminders"]) == [("a.py", 1), ("b.py", 3)]


@pytest.mark.parametrize(
    ("path", "pattern", "text"),
    [
        ("a.c", "g($A)", "int f(void) { /* é */ BROKEN(( ; }\nint h(void) { return g(1); }\n"),
        ("a.c", {"kind": "if_statement", "has": {"pattern": "g($$$)", "stopBy": "end"}},
         "void f(void) {\n  if(g(1)) h();\n}\n"),
        ("a.go", "fmt.Println($A)", "package a\nfunc f() { fmt.Println(1) }\n"),
        ("A.java", "g($A)", "class A {\n  int f() { return g(1); } }\n"),
        ("A.cs", "g($A)", "class A {\n  int f() { return g(1); } }\n"),
        ("a.php", "g($A)", "<?php\n$a = g(1);\n"),
        ("a.kt", "g($A)", "// g(1)\nval a = g(1)\n"),
    ],
)  # fmt: skip
def test_a_bare_call_pattern_finds_the_call(repo, path, pattern, text):
    assert lines(repo, {"match": pattern}, path, "", text) == [2]


def test_a_rule_takes_constraints_and_utils_and_passes_over_other_languages(repo):
    rule = {"pattern": "$Q.iterator()", "not": {"matches": "managed"}}
    managed = {"inside": {"kind": "with_statement", "stopBy": "end"}}
    guarded(
        repo, {"match": rule, "utils": {"managed": managed}, "constraints": {"Q": {"regex": "^q"}}}
    )
    repo.write("a.py", "with c:\n    q.iterator()\nq.iterator()\nother.iterator()\n")
    for path in ("a.rs", "a.sql"):
        repo.write(path, "fn f() { q.iterator(); }\n")
    assert places(repo) == [("a.py", 3)]


@pytest.mark.parametrize("keys", [{}, {"language": "js"}])
@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.vue", '<p>é evaluate</p>\n<script setup generic="T extends A<B>">\nCODE\n</script>\n'),
        ("a.svelte", "<p>{a}</p>\n<script>// eval(a)\nCODE</script>\n"),
        ("a.astro", "---\nconst a = 1\nCODE\n---\n<p>{a}</p>\n"),
    ],
)
def test_a_rule_judges_the_scripts_of_a_component(repo, keys, path, text):
    before, after = (text.replace("CODE", code) for code in ("parse(a)", "eval(a)"))
    assert lines(repo, {"match": "eval($A)"} | keys, path, before, after) == [3]
    with repo.open() as memory:
        memory.remember("No eval.", files=[path], guards=[{"match": "eval($A)", "bad": "eval(a)"}])


@pytest.mark.parametrize("path", ["a.vue", "a.erb"])
def test_a_rule_says_that_it_cannot_judge_markup_which_holds_its_words(repo, memory, path):
    guarded(repo, {"match": "eval($A)", "action": "block"}, {path: "<p>eval</p>\n"})
    repo.write(path, "<p>eval</p>\n<p>evaluate</p>\n")
    assert places(repo) == []
    repo.write(path, text := '<p>eval</p>\n<p>a</p>\n<a @click="eval(a)">')
    [found] = memory.check().findings
    assert (found.line, found.unjudged, found.action) == (3, True, "block")
    repo.write(path, f"{text} <!-- hardwon: allow rule a constant -->")
    assert places(repo) == []


def test_a_match_that_is_a_whole_function_pairs_by_its_name(repo):
    guard = {"match": {"kind": "function_definition", "not": {"regex": "return"}}}
    before, after = "def a():\n    f()\n", "def b():\n    g()\n\ndef a(x):\n    h(x)\n"
    assert lines(repo, guard, "a.py", before, after) == [1]


@pytest.mark.parametrize(
    ("guard", "remedy"),
    [
        ({"match": {"kind": "call_expression"}}, "refuses its rule for python.*call_expression"),
        ({"match": {"kind": "call", "has": {"regex": "a", "stopby": "end"}}}, "no key `stopby`"),
        ({"match": "eval("}, "close its brackets"),
        ({"match": ["eval($A)"]}, "no ast-grep rule"),
        ({"match": "eval($A)", "language": "sql"}, "use bash, c,"),
        ({"require": "a"}, "no `when`"),
        ({"require": "a", "when": "b", "within": "class"}, "statement, function or file"),
        ({"forbid": "\u201ceval\u201d"}, "take them off"),
        ({"cue": "`eval`"}, "take them off"),
    ],
)
def test_a_guard_that_cannot_match_is_refused_with_the_remedy(repo, capfd, guard, remedy):
    repo.write("a.py", "x = 1\n")
    with repo.open() as memory, pytest.raises(UsageError, match=remedy):
        memory.remember("A rule.", guards=[guard])
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("pattern", "quiet", "loud"),
    [
        ("http://", "# See http://a", "u = 'http://a'"),
        (r"#\s*type: ignore", "a = '# type: ignore'  # No # type: ignore", "a = 1  # type: ignore"),
        ("['\"]latin-1", "a = \"not 'latin-1'\"", "a = 'latin-1'"),
    ],
)
def test_a_pattern_that_can_only_mean_a_string_or_a_comment_finds_it(repo, pattern, quiet, loud):
    assert lines(repo, {"forbid": pattern}, "a.py", "", f"{quiet}\n{loud}\n") == [2]


@pytest.mark.parametrize(
    ("files", "read"),
    [
        ([], False),
        (["src/*"], False),
        (["src"], False),
        (["src/*.{md,py}"], True),
        (["*/docs/*"], True),
    ],
)
def test_prose_is_read_only_if_the_scope_names_it(repo, files, read):
    guarded(repo, EVAL[0], files=files)
    repo.write("src/docs/notes.md", "Never call eval().\n")
    assert bool(places(repo)) == read


def test_a_slow_rule_is_stopped_and_the_next_still_runs(repo, monkeypatch):
    monkeypatch.setattr("hardwon_plugins.guards.kinds.match_process._SECONDS", 0.3)
    lacks = {"not": {"has": {"pattern": "done()", "stopBy": "end"}}}
    slow = {"kind": "call", "inside": {"kind": "module", "stopBy": "end", **lacks}}
    repo.lesson("rule", "Slow.", guards=[{"match": slow}, {"match": "eval($A)"}])
    repo.write("0.py", "f(a)\n")
    repo.write("a.py", "f(a)\n" * 6000)
    repo.write("b.py", "eval(a)\n")
    with repo.open() as memory:
        checked = memory.check()
    assert "b.py" in [each.path for each in checked.findings]
    assert "a.py: its rule timed out" in str(checked.to_json())


def test_no_parser_starts_for_a_file_that_no_rule_concerns(repo):
    guarded(repo, {"match": "eval($A)"}, files=["src/*"])
    repo.write("src/a.py", "print(1)\n")
    repo.write("b.py", "eval(a)\n")
    script = "import hardwon, sys; hardwon.open('.').check(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], cwd=repo.root, text=True)
    assert "kinds.match " in modules
    assert "match_process" not in modules


def test_the_flags_write_each_kind_and_keep_verdicts_off_a_cue(repo):
    def guards(*flags):
        return repo.json("remember", f"Rule {len(flags)}.", *flags)["record"]["guards"]

    repo.write("a.py", "x = 1\n")
    flags = ("--cue", "a", "--require", "b", "--when", "a", "--within", "file", "--good", "a(b)")
    assert guards(*flags, "--block") == [
        {"cue": "a"},
        {"require": "b", "when": "a", "within": "file", "good": ["a(b)"], "action": "block"},
    ]
    assert guards("--match", "f({a: 1})", "--match", "kind: call") == [
        {"match": "f({a: 1})"},
        {"match": {"kind": "call"}},
    ]
    repo.run("remember", "Rule.", "--cue", "a", "--block", code=2)


def test_a_third_partys_kind_only_has_to_find_its_matches():
    class Tabs(CodeKind):
        find = classmethod(
            lambda _, _guard, source: [m.span() for m in re.finditer("\t", source.text)]
        )
        describe = classmethod(lambda _, _guard: "a tab")

    file = FileChange("a.py", "a.py", lambda: ("a =\t1\n", "b =\t2\nc = 3\nif c: a =\t1\n"))
    moved = FileChange("a.py", "a.py", lambda: ("a =\t1\nc = 3\n", "c = 3\na =\t1\n"))
    found = [[*Tabs.check_change(Guard("tabs", {}), Change([each]))] for each in (file, moved)]
    assert [len(each) for each in found] == [1, 0]


@pytest.mark.parametrize("kind", ["cue", "forbid"])
@pytest.mark.parametrize("pattern", [r"(?<!\w)poll\(", r"poll\((?!fd)"])
def test_a_pattern_that_looks_around_can_judge_a_change_that_only_deletes(repo, kind, pattern):
    repo.write("a.py", "first = 1\nsecond = 2\n")
    guarded(repo, {kind: pattern})
    repo.write("a.py", "first = 1\n")
    assert repo.json("check", "--strict")["skipped"] == []
