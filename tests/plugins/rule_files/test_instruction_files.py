"""Which instruction files load, what they may import, and appending to them."""

import os

import pytest

import hardwon


def context(repo, folder="."):
    with hardwon.open(repo.root / folder, on_warning=repo.warnings.append) as memory:
        session = memory.session()
        return session.prefix, session.sources


def text_of(repo, content):
    repo.write("AGENTS.md", content)
    return context(repo)[0]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def test_files_load_from_the_user_down_to_the_working_directory_then_the_local_ones(repo, home):
    users = [write(home / "hardwon/AGENTS.md", "0"), write(home / ".reasonix/REASONIX.md", "1")]
    expected = [
        *((name, "ancestor") for name in ("REASONIX.md", "AGENTS.md", "CLAUDE.md", "a/CLAUDE.md")),
        ("a/b/AGENTS.md", "project"),
        *((name, "local") for name in ("AGENTS.local.md", "a/b/REASONIX.local.md")),
        ("a/b/CLAUDE.local.md", "local"),
    ]
    for name in [*dict(expected), "a/b/deeper/AGENTS.md", "beside/AGENTS.md", "../AGENTS.md"]:
        repo.write(name, "Rules.")
    prefix, sources = context(repo, "a/b")
    assert sources == [*((path.as_posix(), "user") for path in users), *expected]
    labels = [prefix.index(f'path="{path}" scope="{scope}"') for path, scope in sources]
    assert labels == sorted(labels)


def test_outside_git_only_the_working_directory_counts(tmp_path):
    write(tmp_path / ".hardwon/config.yml", "")
    write(tmp_path / "AGENTS.md", "Above.")
    write(tmp_path / "sub/AGENTS.md", "Here.")
    with hardwon.open(tmp_path / "sub") as memory:
        assert memory.session().sources == [("sub/AGENTS.md", "project")]


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_one_physical_file_loads_once(repo, link):
    link(repo.write("AGENTS.md", "Rules."), repo.root / "CLAUDE.md")
    assert context(repo)[1] == [("AGENTS.md", "project")]


def test_a_file_that_is_both_found_and_imported_loads_once(repo):
    repo.write("CLAUDE.md", "@AGENTS.md\nMore.")
    prefix = text_of(repo, "Rules.")
    assert prefix.count("Rules.") == 1
    assert "@AGENTS.md [included above]\nMore." in prefix


def test_a_name_in_other_letter_case_is_found(repo):
    repo.write("agents.md", "Rules.")
    assert context(repo)[1] == [("agents.md", "project")]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("Café rules → ★", e) for e in ("utf-8-sig", "utf-16", "utf-16-be")),
        ("Préférez le café à la crème.", "cp1252"),
        ("Всегда запускайте тесты перед отправкой изменений.", "cp1251"),
        ("提交代码之前必须运行所有的测试，并且验证用户身份。", "gb18030"),
    ],
)
def test_every_encoding_reads_like_utf_8(repo, text, encoding):
    repo.write("b.md", text.encode(encoding))
    saved = text_of(repo, f"{text}\r\n@b.md\r\n".encode(encoding))
    assert saved.count(text) == 2
    assert saved == text_of(repo, f"{text}\n@b.md\n")


def test_empty_and_unreadable_files_are_skipped(repo):
    repo.write("REASONIX.md", " \n\n")
    repo.write("AGENTS.md", bytes(range(256)))
    (repo.root / "AGENTS.local.md").mkdir()
    (repo.root / "REASONIX.local.md").symlink_to("nowhere")
    repo.write("CLAUDE.local.md", "x" * 1_100_000)
    repo.write("CLAUDE.md", "Rules.")
    assert context(repo)[1] == [("CLAUDE.md", "project")]
    assert {w.partition(":")[0] for w in repo.warnings} == {"AGENTS.md", "CLAUDE.local.md"}


@pytest.mark.parametrize("target", ["../outside.md", ".env"])
def test_an_instruction_file_that_links_outside_or_to_a_secret_is_refused(repo, target):
    repo.write(target, "Hidden.")
    (repo.root / "AGENTS.md").symlink_to(target)
    assert context(repo) == ("", [])
    assert "AGENTS.md: a symlink leads" in repo.warnings[0]
    repo.run("remember", "Line.", "--doc", "project", code=1)
    assert (repo.root / target).read_bytes() == b"Hidden."


def test_the_users_own_file_may_link_to_their_dotfiles(repo, home):
    (home / "hardwon").mkdir()
    (home / "hardwon/AGENTS.md").symlink_to(write(home / "dotfiles/rules.md", "@more.md"))
    write(home / "dotfiles/more.md", "Mine.")
    assert "Mine." in context(repo)[0]


def test_secrets_in_instructions_are_redacted(repo):
    token = "ghp_" + "aB3dE5" * 6
    repo.write("b.md", f"Also {token}")
    assert token not in text_of(repo, f"Use {token}\n@b.md")


@pytest.mark.parametrize(
    "line",
    [
        *("@docs/b.md", "  @./docs/b.md  ", "- @docs/b.md", "> @docs/b.md", "# See @docs/b.md"),
        *("See @docs/b.md.", "(@docs/b.md)", "`x` then @docs/b.md, `y`", "A ` tick @docs/b.md"),
        *("@docs/b.md#part", "@docs\\b.md", "参见：@docs/b.md。", "- a\n\n    - b @docs/b.md"),
        "<details>\n@docs/b.md\n</details>",
    ],
)
def test_an_import_works_alone_or_inline(repo, line):
    repo.write("docs/b.md", "Imported.")
    prefix = text_of(repo, f"Before.\n\n{line}\n\nAfter.")
    assert prefix.index("Before.") < prefix.index("Imported.") < prefix.index("After.")
    assert repo.warnings == []


def test_an_inline_import_leaves_its_sentence_whole(repo):
    repo.write("README", "One.")
    repo.write("my notes.txt", "Two.")
    prefix = text_of(repo, r"Read @README and @my\ notes.txt first.")
    assert "Read README and my\\ notes.txt first.\n" in prefix
    assert prefix.index("One.") < prefix.index("Two.")


@pytest.mark.parametrize(
    "text",
    [
        *("```\n@b.md\n```", "~~~py\n@b.md\n~~~", "````\n```\n@b.md\n```\n````", "```\n@b.md"),
        *("A\n\n    @b.md", "- a\n  ```\n  @b.md\n  ```", "> ```\n> @b.md\n> ```"),
        *("Use ` @b.md `", "Use `` ` @b.md ``", "Use `a\n@b.md\nb`", "<pre>\n@b.md\n</pre>"),
        *("<!--\n@b.md\n-->", "A <!-- @b.md --> b"),
        *("Ask @alice or @org/team.", "@alice", "Write to me@b.md", "Install @types/node now"),
    ],
)
def test_code_comments_and_mentions_stay_as_typed(repo, text):
    repo.write("b.md", "Imported.")
    assert f">\n{text}\n</" in text_of(repo, text)
    assert repo.warnings == []


def test_imports_go_five_levels_deep_each_from_its_own_folder(repo):
    for level in range(1, 8):
        repo.write("d/" * level + "next.md", f"Level {level}.\n@d/next.md")
    prefix = text_of(repo, "@d/next.md")
    assert "Level 5.\n@d/next.md\n" in prefix
    assert "Level 6." not in prefix
    assert "5 levels deep" in repo.warnings[0]


def test_an_import_far_down_a_long_file_stays_with_a_warning(repo):
    repo.write("b.md", "Imported.")
    repo.write("AGENTS.md", "A rule.\n" * 9000 + "@b.md")
    result = repo.json("context", "--budget", 10**6)
    assert "\n@b.md\n" in result["prefix"]
    assert "no import past 64,000 characters" in result["warnings"][0]


def test_a_cycle_is_marked(repo):
    repo.write("b.md", "B.\n@AGENTS.md")
    prefix = text_of(repo, "A.\n@b.md")
    assert "B.\n@AGENTS.md [import cycle]" in prefix
    assert prefix.count("A.\n") == 1


def test_a_failed_import_stays_and_warns_only_where_it_stood_alone(repo):
    text = "See @docs/a.md here.\n@docs/b.md"
    assert text in text_of(repo, text)
    (warning,) = set(repo.warnings)
    assert warning.startswith("AGENTS.md:2: @docs/b.md is not imported: there is no such file")


@pytest.mark.parametrize(
    "target",
    [
        *("{root}/sub/inside.md", "~/mine.md", "C:/mine.md", "../sibling.md", "../../outside.md"),
        *("link.md", "linked/sibling.md", ".env", ".ENV.local", "key.pem", "harmless.md"),
    ],
)
def test_absolute_outside_and_secret_imports_are_refused(repo, home, target):
    for name in ("sibling.md", "../outside.md", "sub/inside.md", "sub/.env", "sub/key.pem"):
        repo.write(name, "Hidden.")
    repo.write("sub/.ENV.local", "Hidden.")
    write(home / "mine.md", "Hidden.")
    for name, to in {"link.md": "../sibling.md", "linked": "..", "harmless.md": ".env"}.items():
        (repo.root / "sub" / name).symlink_to(to)
    line = "@" + target.format(root=repo.root.as_posix())
    repo.write("sub/AGENTS.md", line)
    assert f">\n{line}\n</" in context(repo, "sub")[0]
    assert "is not imported" in repo.warnings[0]
    assert "no such file" not in repo.warnings[0]


def test_a_hundred_files_that_all_import_each_other_load_once_within_the_budget(repo):
    imports = "\n".join(f"@f{number}.md" for number in range(100))
    for number in range(100):
        repo.write(f"f{number}.md", f"File <{number}>.\n{imports}")
    repo.write("AGENTS.md", imports)
    assert len(repo.run("context", "--budget", 5000).stdout.encode()) <= 5000
    whole = repo.json("context", "--budget", 10**6)
    assert [whole["prefix"].count(f"<{number}>") for number in range(100)] == [1] * 100
    assert len(whole["warnings"]) <= 20


def test_real_instruction_files_come_through_unchanged(repo, shared):
    for sample in (shared / "samples/instructions").iterdir():
        text = sample.read_text(encoding="utf-8")
        assert text.strip() in text_of(repo, text), sample.name


@pytest.mark.parametrize(
    ("scope", "name"), [("project", "AGENTS.md"), ("local", "AGENTS.local.md")]
)
def test_remember_doc_creates_the_scopes_file(repo, scope, name):
    assert repo.json("remember", "Use\nuv.", "--doc", scope)["path"] == name
    assert (repo.root / name).read_bytes() == b"- Use uv.\n"
    assert repo.git("status", "--porcelain") == ("?? AGENTS.md" if scope == "project" else "")


def test_remember_doc_user_reaches_every_repository(repo, home):
    repo.run("remember", "Be brief.", "--doc", "user")
    assert context(repo)[1] == [((home / "hardwon/AGENTS.md").as_posix(), "user")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_appending_keeps_every_earlier_byte_the_encoding_and_the_line_ends(repo, encoding):
    before = "\r\n".join(f"Règle {number}" for number in range(300))
    file = repo.write("CLAUDE.md", before.encode(encoding))
    repo.run("remember", "Café first.", "--doc", "project")
    assert file.read_bytes() == f"{before}\r\n- Café first.\r\n".encode(encoding)
    assert not (repo.root / "AGENTS.md").exists()


def test_a_line_that_the_files_encoding_cannot_hold_changes_nothing(repo):
    file = repo.write("AGENTS.md", "Règle à suivre\n".encode("cp1252"))
    assert "save it as UTF-8" in repo.run("remember", "★", "--doc", "project", code=1).stderr
    assert file.read_bytes() == "Règle à suivre\n".encode("cp1252")


def test_appending_goes_through_a_link_and_leaves_out_secrets(repo):
    real = repo.write("docs/rules.md", "Rules.\n")
    (repo.root / "AGENTS.md").symlink_to("docs/rules.md")
    repo.run("remember", "Use ghp_" + "aB3dE5" * 6, "--doc", "project")
    assert real.read_bytes() == b"Rules.\n- Use [REDACTED]\n"
    assert (repo.root / "AGENTS.md").is_symlink()
