import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import assume, given, strategies as st

from hardwon import InputError, StoreError
from hardwon.plugin import Workspace, parse_record
from hardwon_local import LocalProvider
from support import ids

FILE = ".hardwon/memory/lesson.md"
CLEAN = (
    "---\ntitle: Café rule\nfiles:\n  - src/*\nseverity: high\n---\nNever retry a “paid” order.\n"
)


def only(repo, content):
    repo.write(FILE, content)
    result = repo.json("list")
    assert result["warnings"] == []
    (record,) = result["records"]
    return record


@pytest.mark.parametrize("ends", ["\n", "\r\n", "\r"], ids=["lf", "crlf", "cr"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_file_reads_the_same_however_it_was_saved(repo, encoding, ends):
    clean = only(repo, CLEAN)
    assert only(repo, f"\n{CLEAN}\n\n".replace("\n", ends).encode(encoding)) == clean


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Ошибка оплаты не должна повторять запрос к банку.", "cp1251"),
        ("修改后必须验证用户身份，否则匿名用户会成为管理员。", "gbk"),
        ("支払いの再試行は必ず冪等にしてください。", "cp932"),
    ],
)
def test_legacy_code_pages_are_recognised(repo, text, encoding):
    assert only(repo, text.encode(encoding))["body"] == text


@pytest.mark.parametrize(
    ("typed", "key", "value"),
    [
        ("title: Fix: retry", "title", "Fix: retry"),
        ("title: Fix #12 for good", "title", "Fix #12 for good"),
        ("title: [WIP] retry", "title", "[WIP] retry"),
        ('title: "Paid" is final', "title", '"Paid" is final'),
        ("title: `retry` loops", "title", "`retry` loops"),
        ("title: Fix: a long\n  title", "title", "Fix: a long title"),
        ("title: >\n  Folded\n  title", "title", "Folded title"),
        ("title: no", "title", "no"),
        ("title:tight", "title", "tight"),
        ("id: 012345", "id", "012345"),
        ("id: 1e3", "id", "1e3"),
        ("files: *.py", "files", ["*.py"]),
        ("files: [src/*.{ts,tsx}]", "files", ["src/*.{ts,tsx}"]),
        ("files: [*.py, app/[id]/page.tsx]", "files", ["*.py", "app/[id]/page.tsx"]),
        ("files: [\n  *.py,\n  src/*,\n]", "files", ["*.py", "src/*"]),
        ("files: {src,lib}/*", "files", ["{src,lib}/*"]),
        ("files:\n- **/*.py\n-  ./src/", "files", ["**/*.py", "src/"]),
        ("files:\n\t- src\\app.py  # the entry", "files", ["src/app.py"]),
        ("files: [*.py, *.ts]  # both", "files", ["*.py", "*.ts"]),
        ('files: "src\\new\\test.py"', "files", ["src/new/test.py"]),
        ('anchors:\n  - "src\\app.py::run"', "anchors", ["src/app.py::run"]),
        ("files: `src/a.py`, “src/b.py”", "files", ["src/a.py", "src/b.py"]),
        ("anchors:\n  - `a.py::f`", "anchors", ["a.py::f"]),
        ("files:\n  src/a.py\n  *.sql, *.ts", "files", ["src/a.py", "*.sql", "*.ts"]),
        ("files:\n  -src/a.py\n  -src/b.py", "files", ["src/a.py", "src/b.py"]),
        ("checks:\n  * log in\n  * log out", "checks", ["log in", "log out"]),
        ("file: ./Makefile", "files", ["/Makefile"]),
        ("routes: [/api/users/{id}, /cart]", "routes", ["/api/users/{id}", "/cart"]),
        ("Severity: High", "severity", "high"),
        ("severity: high  # agreed", "severity", "high"),
        ("tags: a, b", "tags", ["a", "b"]),
        ("tags:", "tags", []),
        ("checks: log in, then out", "checks", ["log in, then out"]),
        ("checks:\n  - run: make test", "checks", ["run: make test"]),
        ("command: [ -f x ] && make", "command", "[ -f x ] && make"),
        ("confidence: 80%", "confidence", 0.8),
        ("created: 2026-03-04", "created", "2026-03-04"),
        ("created: 2026/3/4", "created", "2026-03-04"),
        ("created: March 4, 2026", "created", "2026-03-04"),
        ("created: 4 Mar 2026", "created", "2026-03-04"),
        ("created: 04.03.2026", "created", "2026-03-04"),
        ("created: 31/03/2026", "created", "2026-03-31"),
        ("created: 2026-03-04 10:30 UTC", "created", "2026-03-04T10:30:00+00:00"),
    ],
)
def test_front_matter_is_read_as_people_type_it(repo, typed, key, value):
    assert only(repo, f"---\n{typed}\n---\nText.\n")[key] == value


@pytest.mark.parametrize(
    ("typed", "warning"),
    [
        ("severity: urgent", ':3: severity "urgent" is not low, medium, high or critical'),
        ("created: 03/04/2026", "day first or month first"),
        ("expires: soon", "is not a date"),
        ("serverity: high", 'did you mean "severity"?'),
        ("paths: src/*", 'did you mean "files"?'),
        ("status: Draft", "does not keep it out of recall"),
    ],
)
def test_a_bad_value_is_named_left_unset_and_kept_in_the_file(repo, memory, typed, warning):
    path = repo.write(FILE, f"---\ntitle: Retry\n{typed}\n---\n")
    result = memory.recall("retry")
    assert ids(result) == ["lesson"]
    assert result.warnings[0].startswith(FILE)
    assert warning in result.warnings[0]
    memory.revoke("lesson")
    assert typed in path.read_text("utf-8")


def test_a_tab_in_a_path_is_not_read_back_as_a_windows_separator(memory):
    record = memory.remember("Mind it.", files="ab\tc.py", anchors="ab\nc.py")
    assert memory.get(record.id) == record


def test_a_plain_markdown_file_is_a_note(repo):
    record = only(repo, "# Use cents\n\nFloats lose money.\n")
    assert (record["type"], record["title"], record["body"]) == (
        "note",
        "Use cents",
        "Floats lose money.",
    )


def test_unknown_keys_survive_a_rewrite(repo, memory):
    repo.write(
        FILE, "---\nticket: 007\nmeta:\n  n: 3\n  ok: true\norigin:\n  team: pay\n---\nText."
    )
    record = memory.revoke("lesson")
    assert memory.get("lesson") == record
    assert record.extra == {"ticket": "007", "meta": {"n": 3, "ok": True}}
    assert record.origin.extra == {"team": "pay"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("---\ntitle: Retry\n", "never ends"),
        ("---\norigin:\n  a: [\n  b: c\n d\n---\nRetry", "not valid YAML"),
        ("---\ntitle: Retry\ntitle: Other\n---\n", "given twice"),
        ("---\nreview:\n  status: maybe\n---\nRetry", "status"),
        ("---\nformat: 2\n---\nRetry", "upgrade hardwon"),
        ("<<<<<<< HEAD\nRetry\n=======\nDo not\n>>>>>>> other\n", "conflict markers"),
        ("", "no text"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "binary"),
        ("Retry " * 200_000, "limit of 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_bad_file_is_named_left_untouched_and_hides_no_other(repo, memory, content, cause):
    before = repo.write(FILE, content).read_bytes()
    good = memory.remember("Retry once.")
    for _ in ("parsed", "cached"):
        result = memory.recall("retry")
        assert ids(result) == [good.id]
        (warning,) = result.warnings
        assert warning.startswith(FILE)
        assert cause in warning
    repo.run("import", "-", "--apply", stdin='{"id": "lesson", "title": "Usurper"}')
    assert (repo.root / FILE).read_bytes() == before


@pytest.mark.parametrize("other", ["retry", "Retry"])
def test_clashing_ids_are_named_and_both_records_work(repo, memory, other):
    repo.lesson("retry", "Retry once.")
    repo.lesson("second", "Retry twice, with a pause.", id=other)
    result = memory.recall("retry")
    assert len(result.hits) == 2
    assert "second.md" in result.warnings[0]
    assert "retry.md" in result.warnings[0]


def test_a_symlink_out_of_the_store_is_named_and_never_read(repo, memory, tmp_path):
    (tmp_path / "outside.md").write_text("Retry secretly.", encoding="utf-8")
    repo.lesson("good", "Retry once.")
    (repo.root / FILE).symlink_to(tmp_path / "outside.md")
    result = memory.recall("retry")
    assert ids(result) == ["good"]
    assert result.warnings[0].startswith(f"{FILE}: a symlink")


def test_a_store_that_is_a_symlink_out_of_the_repository_is_not_used(repo, memory, tmp_path):
    (tmp_path / "outside/memory").mkdir(parents=True)
    (tmp_path / "outside/memory/a.md").write_text("Retry secretly.", encoding="utf-8")
    (repo.root / ".hardwon").symlink_to(tmp_path / "outside")
    assert ids(memory.recall("retry")) == []
    with pytest.raises(StoreError, match="symlink"):
        memory.remember("Written outside.")


def test_each_tier_is_seen_by_whom_it_should_be(repo, memory, tmp_path):
    for tier in ("project", "private", "personal"):
        memory.remember(f"A {tier} lesson.", tier=tier)
    repo.commit()
    repo.git("clone", "--quiet", ".", tmp_path / "clone")
    with type(repo)(tmp_path / "clone").open() as clone:
        assert sorted(record.tier for record in clone.list()) == ["personal", "project"]


awkward = st.sampled_from(
    ["---", ": ", " #", "\n", "'", '"', "[", "]", "{", ",", "- ", "null", "1.0", "*", "|", "\\"]
)
text = st.lists(awkward | st.text(max_size=4), max_size=5).map("".join)
texts = st.lists(text, max_size=3)
anything = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | text,
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["a", "b c", "1"]), inner, max_size=2)
    ),
    max_leaves=4,
)


@given(
    st.fixed_dictionaries(
        {"id": text, "title": text, "body": text},
        optional={
            **dict.fromkeys(["tags", "files", "checks", "anchors", "routes"], texts),
            "command": text,
            "custom": anything,
            "origin": st.fixed_dictionaries({"source": text, "evidence": texts}),
        },
    )
)
def test_a_record_survives_write_and_read(fields):
    try:
        record = parse_record(fields, "test")
    except InputError:
        assume(False)
    record = replace(record, id=record.id or "x", tier="project")
    with tempfile.TemporaryDirectory() as folder:
        provider = LocalProvider(Workspace(Path(folder)))
        saved = provider.save(record)
        assert list(provider.load(saved.location, pytest.fail)) == [saved]
