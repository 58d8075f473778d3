"""Broken, binary, huge and forbidden files, other grammars, and the cache."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from hardwon_plugins.anchors import grammars, syntax
from hardwon_plugins.anchors.languages import LANGUAGES

CODE = "def first():\n    return 1\n\n\ndef pay(a, b):\n    total = a + b\n    return total\n"


@pytest.fixture
def record(repo, memory):
    repo.write("a.py", CODE)
    return memory.remember("Totals are in cents.", anchors=["a.py::pay"])


def no_grammar(package, _entry):
    raise ImportError(package)


def finding(memory):
    (verdict,) = memory.verify()
    return verdict.anchors[0]


def refingerprint(repo, record, old, new):
    file = repo.root / record.location
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")


@pytest.mark.parametrize("damage", ["return (1", "return '''", "if:", "<<<<<<< HEAD"])
def test_a_syntax_error_elsewhere_leaves_a_symbol_fresh(repo, memory, record, damage):
    repo.write("a.py", CODE.replace("return 1", damage))
    assert finding(memory).freshness == "fresh"


def test_a_syntax_error_in_the_symbol_is_a_change_and_is_named(repo, memory, record):
    repo.write("a.py", CODE.replace("def pay(a, b):", "def pay(a, b"))
    assert finding(memory).freshness == "changed"
    assert "a.py:5 does not parse" in finding(memory).note


@pytest.mark.parametrize(
    ("content", "cause"),
    [(bytes(range(256)), "binary"), (b"x = 1\n" * 1_500_000, "larger than")],
    ids=["binary", "huge"],
)
def test_a_binary_or_huge_file_is_compared_byte_for_byte(repo, memory, content, cause):
    repo.write("a.py", content)
    memory.remember("Mind it.", anchors=["a.py::x"])
    assert cause in repo.warnings[0]
    assert finding(memory).freshness == "fresh"
    repo.write("a.py", content + b"y")
    assert (finding(memory).freshness, cause in finding(memory).note) == ("changed", True)


def test_a_file_too_large_to_parse_is_followed_by_its_content(repo, memory, record):
    repo.write("a.py", f"# {'-' * 2_000_000}\n{CODE}")
    assert (finding(memory).freshness, "too large" in finding(memory).note) == ("fresh", True)


@pytest.mark.parametrize(
    "tail",
    ["".join(" " * n + "if a:\n" for n in range(1200)) + " " * 1200 + "'x'\n", "# c\n" * 40_000],
    ids=["indents", "comments"],
)
def test_what_would_crash_or_stall_a_grammar_is_not_given_to_it(repo, memory, record, tail):
    repo.write("a.py", CODE + tail)
    assert (finding(memory).freshness, "to parse" in finding(memory).note) == ("fresh", True)


def test_deeply_nested_code_does_not_overflow_the_stack(repo, memory):
    repo.write("a.js", f"const a = {'[' * 5000}1{']' * 5000}\n")
    memory.remember("Mind it.", anchors=["a.js::a"])
    repo.write("a.js", f"const a = {'[' * 5000}2{']' * 5000}\n")
    assert finding(memory).freshness == "changed"


def test_a_missing_grammar_falls_back_to_content_and_says_so(repo, memory, record, monkeypatch):
    monkeypatch.setattr(grammars, "grammar_in", no_grammar)
    repo.write("a.py", CODE.replace("a + b", "a+b  # why").replace("1", "2"))
    assert finding(memory).freshness == "fresh"
    assert "tree-sitter-python is missing" in finding(memory).note
    for edited in (CODE.replace("+", "-"), CODE + "    cleanup()\n"):
        repo.write("a.py", edited)
        assert finding(memory).freshness == "changed"


def test_without_tree_sitter_code_is_compared_as_text(repo, memory, record, monkeypatch):
    monkeypatch.delitem(sys.modules, syntax.__name__)
    monkeypatch.setitem(sys.modules, "tree_sitter", None)
    repo.write("a.py", CODE.replace("1", "2"))
    assert (finding(memory).freshness, "is missing" in finding(memory).note) == ("fresh", True)


def test_a_fingerprint_taken_without_a_grammar_survives_installing_it(repo, memory, monkeypatch):
    repo.write("a.py", CODE)
    with monkeypatch.context() as patch:
        patch.setattr(grammars, "grammar_in", no_grammar)
        memory.remember("Mind it.", anchors=["a.py::pay"])
    assert "is missing" in repo.warnings[0]
    repo.write("a.py", CODE.replace("1", "2"))
    assert finding(memory).freshness == "fresh"


def test_another_grammar_reports_only_real_changes(repo, memory, record):
    stored = record.fingerprints["a.py::pay"]
    other = stored.replace("/python-", "/python-9.").rpartition(".")[0] + "." + "0" * 12
    refingerprint(repo, record, stored, other)
    repo.write("a.py", CODE.replace("a + b", "(a+b)  # why"))
    assert finding(memory).freshness == "fresh"
    repo.write("a.py", CODE.replace("+", "-"))
    assert finding(memory).freshness == "changed"


def test_an_unknown_scheme_is_never_a_change_and_is_kept(repo, memory, record):
    refingerprint(repo, record, "code1:", "code9:")
    repo.write("a.py", CODE.replace("+", "-"))
    assert (finding(memory).freshness, '"code9"' in finding(memory).note) == ("fresh", True)
    assert memory.verify(update=True)[0].record.fingerprints["a.py::pay"].startswith("code9:")


def test_the_stored_format_does_not_drift(record):
    file, grammar, *rest = record.fingerprints["a.py::pay"].split("/")
    assert (file, grammar.partition("-")[0], rest) == (
        "code1:6d7e12f9cd8a",
        "python",
        ["1", "1", "29.e603203ed5380b8d.dd84ff99efbf"],
    )


def test_saving_again_keeps_old_fingerprints_and_drops_unused_ones(repo, memory, record):
    repo.write("a.py", CODE.replace("+", "-"))
    both = memory.edit(record.id, anchors=["a.py::pay", "a.py::first"])
    assert both.fingerprints["a.py::pay"] == record.fingerprints["a.py::pay"]
    assert list(memory.edit(record.id, anchors=["a.py::first"]).fingerprints) == ["a.py::first"]
    assert memory.edit(record.id, anchors=[]).fingerprints == {}


def test_a_hand_written_anchor_gets_its_fingerprint_from_an_update(repo, memory):
    repo.write("a.py", CODE)
    repo.lesson("by-hand", "Mind it.", anchors=["a.py::pay"])
    assert "no fingerprint yet" in finding(memory).note
    memory.verify(update=True)
    repo.write("a.py", CODE.replace("+", "-"))
    assert finding(memory).freshness == "changed"


def test_a_mistyped_anchor_gets_a_warning_with_the_nearest_name(repo, memory):
    repo.write("a.py", CODE)
    memory.remember("Mind it.", anchors=["a.py::frist", "a.py:99", "b.py"])
    assert "nearest is first" in repo.warnings[0]
    assert "no code on those lines" in repo.warnings[1]
    assert "no file b.py" in repo.warnings[2]


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks and named pipes")
def test_secrets_and_what_lies_outside_are_not_read(repo, memory):
    outside = repo.root.parent / "outside.py"
    outside.write_text(CODE, encoding="utf-8")
    repo.write(".env", "PIN=1234\n")
    (repo.root / "out.py").symlink_to(outside)
    (repo.root / "settings.txt").symlink_to(".env")
    os.mkfifo(repo.root / "pipe.py")
    places = [".env", "settings.txt", "out.py::pay", "../outside.py", str(outside), "pipe.py"]
    repo.lesson("by-hand", "Mind it.", anchors=places)
    (verdict,) = memory.verify(update=True)
    assert (verdict.freshness, verdict.record.fingerprints) == ("fresh", {})
    assert all(each.note for each in verdict.anchors)


def test_a_recall_of_unchanged_files_parses_nothing_and_runs_nothing(repo, memory, record):
    repo.write("old/gone.py", "def gone(): pass\n")
    memory.remember("Totals were in euros.", anchors=["old/gone.py::gone"], files=["old/*"])
    repo.commit()
    repo.git("rm", "-r", "old")
    repo.write("a.py", CODE.replace("+", "-"))
    script = """if True:
        import hardwon, json, sys
        hits = hardwon.open().recall("totals", files=["a.py"]).hits
        slow = {"subprocess", "tree_sitter"} & set(sys.modules)
        print(json.dumps([sorted(hit.freshness for hit in hits), sorted(slow)]))
    """
    first, second = (
        json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=repo.root))
        for _ in range(2)
    )
    assert first == [["changed", "gone"], ["subprocess", "tree_sitter"]]
    assert second == [["changed", "gone"], []]


def test_a_corrupt_or_unwritable_cache_still_answers(repo, memory, record):
    repo.write("a.py", CODE.replace("+", "-"))
    memory.recall("totals", files=["a.py"])
    folder = memory.workspace.cache / "freshness"
    shards = list(folder.iterdir())
    assert shards
    for shard in shards:
        shard.write_bytes(shard.read_bytes().replace(b"changed", b"fresh"))
    assert repo.json("recall", "totals")["hits"][0]["freshness"] == "changed"
    folder.rename(folder.with_name("aside"))
    folder.write_bytes(b"")
    assert repo.json("recall", "totals")["hits"][0]["freshness"] == "changed"


def test_a_timeout_skips_a_large_file_and_an_untimed_call_does_not(repo, memory, record):
    repo.write("a.py", CODE.replace("+", "-") + f"# {'-' * 900_000}\n")
    with repo.open(timeout=2) as timed:
        assert timed.recall("totals").hits[0].freshness == "fresh"
    assert repo.json("recall", "totals")["hits"][0]["freshness"] == "changed"
    with repo.open(timeout=2) as timed:
        assert timed.recall("totals").hits[0].freshness == "changed"


def test_threads_share_one_memory(repo, memory, record):
    repo.write("a.py", CODE.replace("+", "-"))
    calls = [lambda: memory.recall("totals", files="a.py").hits[0], lambda: memory.verify()[0]]
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda call: call().freshness, calls * 6)) == {"changed"}


@pytest.mark.parametrize(
    ("path", "code", "stored"),
    [  # As release 0.2 took them.
        (
            "a.ts",
            'export function f() { return a?.b.c + "x y" }\n',
            "code1:1f920e995fb6/typescript-0.23.2/1/1/32.70e084dc5cd4659b.684b5c84cdec",
        ),
        (
            "a.go",
            'package a\nfunc f() { g("x y") }\n',
            "code1:266269f3d955/go-0.25.0/1/1/10.6e63667b67901674.fb9aa4863706",
        ),
    ],
)
def test_a_fingerprint_is_compared_by_the_rules_that_made_it(repo, memory, path, code, stored):
    grammar = syntax.grammar_name(LANGUAGES[path[2:]].earlier)
    stored = stored.replace(stored.split("/")[1], grammar)
    repo.lesson("old", "Mind it.", anchors=[f"{path}::f"], fingerprints={f"{path}::f": stored})
    repo.write(path, f"// why\n{code}")
    assert finding(memory).freshness == "fresh"
    repo.write(path, code.replace("x y", "xy"))  # Only a shape can tell.
    assert finding(memory).freshness == "changed"
