"""Finding twins on request."""

import json
import shutil

import pytest

from support import Repo
from support.twins import fix, found, loader, start

TWIN = [("app/cli.py", "cli_profile")]
# A function, with places for its name and for one call.
FUNCTIONS = {
    "go": "func (s *Store) NAME(key string) int {\n\treturn CALL(s.secretOf(key), key)\n}\n",
    "rs": "impl Store {\n    fn NAME(&self, key: &str) -> i32 {\n"
    "        CALL(self.secret_of(key), key)\n    }\n}\n",
    "java": "class S {\n  int NAME(String key) {\n    return CALL(secretOf(key), key);\n  }\n}\n",
    "c": "static int NAME(char *key)\n{\n  return CALL(secret_of(key), key);\n}\n",
    "ts": "export const NAME = (key: string) => {\n  return CALL(secretOf(key), key)\n}\n",
    "rb": "def NAME(key)\n  CALL(secret_of(key), key)\nend\n",
    "kt": "fun NAME(key: String): Int {\n    return CALL(secretOf(key), key)\n}\n",
}


def test_a_twin_is_shown_beside_the_fix_with_a_reason(repo):
    start(repo)
    fix(repo)
    text = repo.run("twins").stdout
    assert "app/cli.py:3 in cli_profile" in text
    assert "> 3 |     user = table.find_account(key, locked=True)" in text
    assert "+ if user is None:" in text
    assert "has no `NotFound` nearby" in text


@pytest.mark.parametrize("suffix", FUNCTIONS)
def test_the_function_is_named_with_a_grammar_or_without(repo, suffix):
    def write(name, call):
        text = FUNCTIONS[suffix].replace("NAME", name).replace("CALL", call)
        repo.write(f"src/{name}.{suffix}", text)

    for name, call in (("login", "compare"), ("reset", "compare"), ("audit", "safeEquals")):
        write(name, call)
    repo.commit()
    write("login", "safeEquals")
    assert found(repo) == [(f"src/reset.{suffix}", "reset")]


def test_a_twin_outside_any_function_has_no_symbol(repo):
    for name in "ab":
        repo.write(f"{name}.yml", "image: builder\npull_policy: always\n")
    repo.commit()
    repo.write("a.yml", "image: builder\npull_policy: missing\n")
    assert found(repo) == [("b.yml", None)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("app/cured.py", loader("cured", check=True)),
        ("app/renamed.py", loader("cured", check=True, user="account")),
        (
            "app/caller.py",
            "def page(session, key):\n    return web_profile(session, key).profile\n",
        ),
        ("app/comment.py", "".join(f"# {line}\n" for line in loader("old").splitlines())),
        ("app/docstring.py", f'"""\n{loader("example")}"""\n'),
        ("tests/test_web.py", loader("profile")),
        ("vendor/web.py", loader("profile")),
    ],
    ids=lambda value: value if "/" in value else "",
)
def test_what_cannot_have_the_mistake_is_left_out(repo, path, text):
    start(repo, {path: text})
    fix(repo)
    assert found(repo) == TWIN


def test_a_cure_in_the_next_function_does_not_hide_a_twin(repo):
    start(repo, {"app/cli.py": loader("cured", check=True) + loader("cli_profile")})
    fix(repo)
    assert found(repo) == TWIN


def test_a_past_commit_or_a_branch_is_compared_with_todays_code(repo):
    start(repo)
    fix(repo)
    repo.commit("Fix a crash")
    repo.write("app/web.py", "import os\n" * 30 + loader("web_profile", check=True))
    repo.git("mv", "app/cli.py", "app/shell.py")
    repo.commit()
    assert (
        found(repo, "HEAD^") == found(repo, "--diff", "HEAD~2") == [("app/shell.py", "cli_profile")]
    )


def test_a_fix_that_is_gone_is_said_to_be(repo):
    start(repo)
    fix(repo)
    repo.commit()
    repo.git("rm", "app/web.py")
    result = repo.json("twins", "HEAD")
    assert [each["path"] for each in result["twins"]] == ["app/cli.py"]
    assert "has since been changed" in result["warnings"][0]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({}, "Nothing has changed"),
        ({"README.md": "More.\n"}, "No source file"),
        ({"app/new.py": loader("new")}, "no mistake to search for"),
        ({"app/web.py": "\n", "app/new.py": loader("web_profile")}, "no mistake to search for"),
        ({"app/web.py": f"import os\n# Why.\n{loader('web_profile')}"}, "no mistake to search for"),
        ({"app/web.py": loader("web_profile") + loader("more")}, "no mistake to search for"),
        ({f"app/{n}.py": "" for n in range(500)}, "500 source files is not one fix"),
    ],
)
def test_a_change_that_is_no_fix_gets_a_plain_answer(repo, files, reason):
    start(repo)
    for path, text in files.items():
        repo.write(path, text)
    assert reason in repo.run("twins").stdout
    assert found(repo) == []


def test_a_merge_and_a_shallow_clone_get_a_plain_answer(repo, tmp_path):
    start(repo)
    repo.git("checkout", "-qb", "side")
    fix(repo)
    repo.commit()
    repo.git("checkout", "-q", "-")
    repo.git("merge", "--no-ff", "-m", "Merge", "side")
    assert "is a merge" in repo.run("twins", "HEAD").stdout
    repo.git("clone", "--depth=1", "--branch=side", repo.root.as_uri(), tmp_path / "shallow")
    assert "git fetch --deepen" in Repo(tmp_path / "shallow").run("twins", "HEAD").stdout


def test_wrong_arguments_are_refused(repo):
    start(repo)
    assert "no revision" in repo.run("twins", "nope", code=1).stderr
    assert "only one of" in repo.run("twins", "HEAD", "--lesson", "x", code=2).stderr


@pytest.mark.parametrize(
    ("given", "remedy"),
    [
        ("main..HEAD", "or run `hardwon twins --diff main`"),
        ("v1.2...", "or run `hardwon twins --diff v1.2`"),
        ("main..topic", "or check out topic and run `hardwon twins --diff main`"),
        ("close-the", "run `hardwon twins --lesson close-the-cursor`"),
    ],
)
def test_a_range_or_a_lesson_in_place_of_a_commit_is_told_what_to_type(repo, given, remedy):
    repo.lesson("close-the-cursor", "Close the cursor.")
    start(repo)
    assert remedy in repo.run("twins", given, code=2).stderr


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
@pytest.mark.parametrize("attributes", ["", "*.py diff"])
def test_utf_16_files_read_like_any_others(repo, encoding, attributes):
    def save(path, text):
        repo.write(path, text.replace("\n", "\r\n").encode(encoding))

    start(repo, {".gitattributes": attributes, "app/blob.py": bytes(range(256))})
    fix(repo)
    expected = repo.json("twins")
    save("app/web.py", loader("web_profile"))
    save("app/cli.py", loader("cli_profile"))
    repo.commit()
    save("app/web.py", loader("web_profile", check=True))
    assert found(repo) == TWIN
    assert repo.json("twins") == expected


@pytest.mark.parametrize("format", ["text", "json", "markdown", "sarif", "prompt"])
def test_every_format_names_the_twin_and_no_secret(repo, format):
    secret = "Zq81vLm3Xk47PwT9"
    for name in "ab":
        repo.write(f"{name}.py", f'def {name}():\n    return dial(host, password="{secret}")\n')
    repo.commit()
    repo.write("a.py", "def a():\n    return dial(host, password=vault.read())\n")
    output = repo.run("twins", "--format", format).stdout
    assert ("b.py" in output, "dial(host" in output or format == "sarif") == (True, True)
    assert secret not in output


def test_the_middle_of_a_private_key_is_not_shown(repo):
    body = [
        f"MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8c{n:02}" for n in range(20)
    ]
    key = "\n".join(["-----BEGIN PRIVATE " + "KEY-----", *body, "-----END PRIVATE KEY-----"])
    for name in "ab":
        repo.write(f"{name}.sh", f"KEY='{key}'\nsign_release --digest sha1\n")
    repo.commit()
    repo.write("a.sh", f"KEY='{key}'\nsign_release --digest sha256\n")
    output = repo.run("twins").stdout
    assert ("b.sh" in output, "MIIEv" in output) == (True, False)


def test_sarif_has_a_result_for_each_twin_up_to_the_limit(repo):
    start(repo, {f"app/more{n}.py": loader("load") for n in range(12)})
    fix(repo)
    for arguments, number in (((), 10), (("--limit", "13"), 13)):
        (run,) = json.loads(repo.run("twins", *arguments, "--format", "sarif").stdout)["runs"]
        assert [each["ruleId"] for each in run["results"]] == ["twin"] * number


def test_a_lesson_lists_the_matches_of_its_guards_and_then_of_its_cues(repo):
    repo.lesson("lock", "Do not lock.", guards=[{"cue": "open_table"}, {"forbid": "locked=True"}])
    repo.lesson("bare", "Be kind.")
    start(repo)
    twins = repo.json("twins", "--lesson", "lock")["twins"]
    assert [(each["symbol"], each["line"]) for each in twins] == [
        *(("cli_profile", 3), ("web_profile", 3), ("cli_profile", 2), ("web_profile", 2))
    ]
    assert "4 places match" in repo.json("twins", "--lesson", "lock", "--limit", "1")["warnings"][0]
    assert "no guard or cue" in repo.run("twins", "--lesson", "bare").stdout


def test_the_tool_fences_the_code_that_it_quotes(repo, memory):
    start(
        repo, {"app/cli.py": loader("cli_profile").replace("clock()", "clock('</hardwon-twins>')")}
    )
    fix(repo)
    result = memory.tools().call("twins")
    assert [each["symbol"] for each in result.data["twins"]] == ["cli_profile"]
    assert result.text.count("</hardwon-twins>") == 1


def test_another_use_of_the_mended_call_comes_before_the_rest_of_its_line(repo):
    line = "def send(data):\n    queue.publish(topic, dumps(data{}))\n"
    other = {"b.py": "def b(raw):\n    queue.publish(topic, raw)\n"}
    other["c.py"] = "def c(data):\n    file.write(dumps(data))\n"
    start(repo, {"a.py": line.format(""), **other})
    repo.write("a.py", line.format(", ensure_ascii=False"))
    assert found(repo)[0] == ("c.py", "c")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_git_without_perl_patterns_finds_the_same(repo, tmp_path, monkeypatch, encoding):
    start(repo, {"app/cli.py": loader("cli_profile").encode(encoding)})
    fix(repo)
    script = tmp_path / "bin/git"
    script.parent.mkdir()
    refusal = 'case " $* " in *" -P "*) echo "fatal: no PCRE" >&2; exit 128;; esac'
    script.write_text(f'#!/bin/sh\n{refusal}\nexec {shutil.which("git")} "$@"\n', encoding="utf-8")
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(script.parent), prepend=":")
    assert found(repo) == TWIN


def test_nothing_is_listed_where_no_code_is_alike(repo):
    start(repo, {"app/cli.py": "print(1)\n"})
    fix(repo)
    assert "No other code" in repo.run("twins").stdout
    repo.commit()
    repo.git("rm", "app/web.py")
    assert "No other code" in repo.run("twins", "HEAD").stdout


@pytest.mark.parametrize("command", ["twins --lesson rule", "prove rule", "check"])
def test_a_match_in_a_file_of_secrets_is_named_and_not_quoted(repo, command):
    repo.lesson("rule", "No debugging.", guards=[{"forbid": "DEBUG=1"}])
    repo.commit()
    repo.write(".env", "DB=hunter\nDEBUG=1 PIN=horse\n")
    output = repo.run(*command.split()).stdout
    assert (".env:2" in output, "hunter" in output, "horse" in output) == (True, False, False)
