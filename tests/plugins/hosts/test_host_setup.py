import json
import os
import subprocess
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from hardwon_plugins.hosts.json_edit import rewrite
from support import HARDWON, Repo
from support.setups import configure

HOSTS = ["claude", "codex", "gemini", "copilot", "cursor", "agents-md"]
THEIRS = """{
\t"env": {"NOTE": "caf\\u00e9 é", "SIZE": 1.50},

\t"permissions": {"allow": ["Bash(ls)"]},
\t"mcpServers": {
\t\t"other": {"command": "other"}
\t},
\t"hooks": {
\t\t"SessionStart": [
\t\t\t{"hooks": [{"type": "command", "command": "echo hi"}]}
\t\t]
\t}
}"""
EXISTING = {
    **dict.fromkeys((".claude/settings.json", ".mcp.json", ".codex/hooks.json"), THEIRS),
    **dict.fromkeys((".gemini/settings.json", ".cursor/mcp.json"), THEIRS + "\n"),
    ".codex/config.toml": '# é\nmodel = "x"\n\n[mcp_servers.o]\ncommand = "o"\n\n[b]\nc = 1\n',
    "AGENTS.md": "# Règles\n\nUse pnpm.\n",
}
SAVED = {
    "plain": lambda text: text.encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "latin-1": lambda text: text.rstrip("\n").encode("latin-1"),
}


@pytest.fixture(autouse=True)
def on_the_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(HARDWON).parent}{os.pathsep}{os.environ['PATH']}")


def tree(repo):
    paths = (path for path in repo.root.rglob("*") if ".git" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}


def settings(repo, name):
    return json.loads((repo.root / name).read_bytes())


@pytest.mark.parametrize("saved", [None, *SAVED])
@pytest.mark.parametrize("host", HOSTS)
def test_twice_is_once_and_removal_gives_back_the_same_bytes(repo, host, saved):
    for name, text in EXISTING.items() if saved else ():
        repo.write(name, SAVED[saved](text))
    before = tree(repo)
    assert repo.json("setup", host)["changes"]
    assert tree(repo) == before
    repo.run("setup", host, "--apply")
    once = tree(repo)
    assert once != before
    assert repo.json("setup", host, "--apply")["changes"] == []
    repo.run("setup", host, "--remove")
    assert tree(repo) == once
    repo.run("setup", host, "--remove", "--apply")
    assert tree(repo) == before


@pytest.mark.parametrize(
    "config",
    [
        'model = "x"',
        "[features]\na = true\n",
        'mcp_servers = {o = {command = "o"}}\n',
        '[mcp_servers.a]\ncommand = "a"\n[b]\n[mcp_servers.c]\ncommand = "c"\n',
        "mcp_optional_startup_grace_ms = 6000\n",
        "# Nothing yet.\n",
    ],
)
def test_any_layout_of_codexs_toml_keeps_its_meaning(repo, config):
    file = repo.write(".codex/config.toml", config)
    repo.run("setup", "codex", "--apply")
    merged = tomllib.loads(file.read_text("utf-8"))
    assert merged["mcp_servers"].pop("hardwon")["args"] == ["mcp"]
    assert merged == {"mcp_optional_startup_grace_ms": 6000, "mcp_servers": {}} | tomllib.loads(
        config
    )
    repo.run("setup", "codex", "--remove", "--apply")
    assert file.read_text("utf-8").split() == config.split()


def test_other_entries_stay_and_timeouts_are_in_the_hosts_unit(repo):
    for host, name, timeout in [("claude", ".claude", 10), ("gemini", ".gemini", 10_000)]:
        repo.write(f"{name}/settings.json", THEIRS)
        repo.run("setup", host, "--apply")
        theirs, ours = settings(repo, f"{name}/settings.json")["hooks"]["SessionStart"]
        assert theirs["hooks"][0]["command"] == "echo hi"
        assert ours["hooks"][0]["timeout"] == timeout


def test_a_committed_hook_is_silent_where_hardwon_is_missing(repo):
    repo.run("setup", "gemini", "--apply")
    [group] = settings(repo, ".gemini/settings.json")["hooks"]["BeforeAgent"]
    command = group["hooks"][0]["command"]
    done = subprocess.run(command, shell=True, env={"PATH": str(repo.root)}, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_an_entry_that_the_user_has_changed_is_kept(repo):
    hook = {"type": "command", "command": "uv run hardwon hook gemini"}
    server = {"command": "uv", "args": ["run", "hardwon", "mcp"]}
    own = {"hooks": {"BeforeAgent": [{"hooks": [hook]}]}, "mcpServers": {"hardwon": server}}
    repo.write(".gemini/settings.json", json.dumps(own))
    repo.run("setup", "gemini", "--apply")
    merged = settings(repo, ".gemini/settings.json")
    assert merged["hooks"]["BeforeAgent"] == [{"hooks": [hook]}]
    assert merged["mcpServers"] == {"hardwon": server}
    assert "remove it by hand" in repo.run("setup", "gemini", "--remove", "--apply").stderr


@pytest.mark.parametrize(
    ("host", "name", "content"),
    [
        ("claude", ".mcp.json", '{"a": 1,}'),
        ("claude", ".mcp.json", "[]"),
        ("claude", ".mcp.json", b"\x00\x01\x02\x00\x00"),
        ("claude", ".claude/settings.json", '{"hooks": []}'),
        ("claude", ".claude/settings.json", '{"hooks": {"SessionStart": {}}}'),
        ("gemini", ".gemini/settings.json", "// a comment\n{}"),
        ("codex", ".codex/config.toml", "model = "),
        ("codex", ".codex/config.toml", "mcp_servers = 3"),
        ("codex", ".codex/config.toml", 'mcp_servers.o.command = "o"\nmodel = "x"\n'),
        ("agents-md", "AGENTS.md", "<!-- hardwon:start -->\nMy own text.\n"),
    ],
)
def test_a_file_that_does_not_parse_stops_every_change(repo, host, name, content):
    repo.write(name, content)
    before = tree(repo)
    error = repo.run("setup", host, "--apply", code=1).stderr
    assert name in error
    assert "left alone" in error
    assert tree(repo) == before


@pytest.mark.parametrize("host", HOSTS[:-1])
def test_local_leaves_git_clean_and_can_be_undone(repo, host):
    exclude = repo.write(".git/info/exclude", "*.log\n")
    repo.run("setup", host, "--local", "--apply")
    assert tree(repo)
    assert repo.git("status", "--porcelain") == ""
    assert repo.json("setup", host, "--local", "--apply")["changes"] == []
    repo.run("setup", host, "--local", "--remove", "--apply")
    assert (tree(repo), exclude.read_text("utf-8")) == ({}, "*.log\n")


def test_local_works_in_a_worktree(repo, tmp_path):
    repo.commit()
    repo.git("worktree", "add", "--quiet", tmp_path / "second")
    second = Repo(tmp_path / "second")
    second.run("setup", "codex", "--local", "--apply")
    assert (second.root / ".codex/hooks.json").exists()
    assert second.git("status", "--porcelain") == ""


def test_local_changes_no_tracked_file(repo):
    repo.write(".mcp.json", THEIRS)
    repo.write(".gemini/settings.json", THEIRS)
    repo.commit()
    assert "git tracks .mcp.json" in repo.run("setup", "claude", "--local", "--apply").stderr
    assert "hooks" in settings(repo, ".claude/settings.local.json")
    assert "git tracks" in repo.run("setup", "gemini", "--local", "--apply", code=1).stderr
    assert repo.git("status", "--porcelain") == ""


def test_sharing_a_local_setup_commits_no_path_of_this_machine(repo):
    repo.run("setup", "gemini", "--local", "--apply")
    repo.run("setup", "gemini", "--apply")
    repo.commit()
    assert Path(HARDWON).parent.as_posix() not in repo.git("show", "HEAD:.gemini/settings.json")


@pytest.mark.parametrize("pattern", [".mcp.json", ".claude/"])
def test_a_file_that_git_ignores_is_named_with_the_command_that_adds_it(repo, pattern):
    repo.write(".gitignore", pattern)
    assert repo.run("setup", "claude", "--local", "--apply").stderr == ""
    [warning] = repo.run("setup", "claude", "--apply").stderr.splitlines()
    assert f"git ignores {pattern}" in warning
    repo.git(*warning.split("`")[1].split()[1:])
    assert repo.run("setup", "claude", "--apply").stderr == ""


def test_a_link_is_written_through_unless_it_leaves_the_repository(repo, tmp_path):
    target = repo.write("CLAUDE.md", "Be brief.\n")
    (repo.root / "AGENTS.md").symlink_to("CLAUDE.md")
    repo.run("setup", "agents-md", "--apply")
    assert "hardwon recall" in target.read_text("utf-8")
    (tmp_path / "outside").mkdir()
    (repo.root / ".cursor").symlink_to(tmp_path / "outside")
    assert "symlink" in repo.run("setup", "cursor", "--apply", code=1).stderr
    assert not any((tmp_path / "outside").iterdir())


def test_an_older_block_is_replaced_where_it_stands(repo):
    file = repo.write("AGENTS.md", "A\n\n<!-- hardwon:start -->\nOld.\n<!-- hardwon:end -->\n\nB\n")
    repo.run("setup", "agents-md", "--apply")
    assert "Old." not in file.read_text("utf-8")
    repo.run("setup", "agents-md", "--remove", "--apply")
    assert file.read_text("utf-8") == "A\n\nB\n"


def test_a_preview_shows_none_of_the_users_secrets(repo):
    token = "ghp_" + "a1B2" * 9
    repo.write(".mcp.json", json.dumps({"mcpServers": {"gh": {"env": {"TOKEN": token}}}}))
    assert token not in repo.run("setup", "claude").stdout


VALUES = st.recursive(
    st.none() | st.integers() | st.text('a"\\é,]} ', max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
)


@given(VALUES, VALUES, st.sampled_from([None, 0, 4, "\t"]))
def test_a_rewritten_document_holds_exactly_the_new_value(old, new, indent):
    assert json.loads(rewrite(json.dumps(old, indent=indent), new)) == new


def test_geminis_settings_with_comments_are_read_but_not_changed(repo):
    repo.run("setup", "gemini", "--apply")
    file = repo.root / ".gemini/settings.json"
    ours = '{ // Ours\n/* "a": {\n */ "url": "https://example.org/*",'
    file.write_bytes(file.read_bytes().replace(b"{", ours.encode(), 1))
    before = tree(repo)
    assert repo.json("setup", "gemini", "--apply")["changes"] == []
    assert "comments" in repo.run("setup", "gemini", "--remove", "--apply", code=1).stderr
    assert tree(repo) == before
    findings = {each["check"]: each["status"] for each in repo.json("doctor")["findings"]}
    assert findings["gemini"] == "ok"


def test_removing_a_local_setup_keeps_that_of_another_worktree_out_of_git(repo, tmp_path):
    repo.commit()
    repo.git("worktree", "add", "--quiet", tmp_path / "other")
    other = Repo(tmp_path / "other")
    for each in (repo, other):
        each.run("setup", "claude", "--local", "--apply")
    other.run("setup", "claude", "--local", "--remove", "--apply")
    assert repo.git("status", "--porcelain") == ""
    repo.run("setup", "claude", "--local", "--remove", "--apply")
    assert not (repo.root / ".git/info/exclude").exists()


def finding(repo, host):
    return next((f for f in repo.json("doctor")["findings"] if f["check"] == host), None)


def test_the_first_releases_set_up_is_named_by_doctor_and_upgraded_in_place(repo):
    handler = {"type": "command", "command": "hardwon hook claude 2>/dev/null || true"}
    group = {"hooks": [handler | {"timeout": 10}]}
    hooks = {event: [group] for event in ("SessionStart", "SubagentStart", "UserPromptSubmit")}
    hooks["PostToolUse"] = [{"matcher": "Read|Edit|Write|NotebookEdit|Bash"} | group]
    hooks["PostToolUseFailure"] = [{"matcher": "Bash"} | group]
    repo.write(".claude/settings.json", json.dumps({"hooks": hooks}))
    assert "earlier release" in finding(repo, "claude")["message"]
    repo.run("setup", "claude", "--apply")
    assert finding(repo, "claude")["status"] == "ok"
    upgraded = settings(repo, ".claude/settings.json")
    repo.run("setup", "claude", "--remove", "--apply")
    repo.run("setup", "claude", "--apply")
    assert upgraded == settings(repo, ".claude/settings.json")


@pytest.mark.parametrize(("first", "second"), [("claude", "copilot"), ("copilot", "claude")])
def test_the_server_that_two_hosts_share_goes_with_the_last_of_them(repo, first, second):
    for host in (first, second):
        repo.run("setup", host, "--apply")
    repo.run("setup", first, "--remove", "--apply")
    assert finding(repo, first) is None
    assert finding(repo, second)["status"] == "ok"
    repo.run("setup", second, "--remove", "--apply")
    assert not any(tree(repo).values())


def test_the_keys_of_trusted_providers_are_forwarded_by_name(repo, mem0, monkeypatch):
    monkeypatch.setenv("TEAM_KEY", "not-to-be-written")
    configure(repo, mem0.entry() | {"apiKeyEnv": "TEAM_KEY"}, trust=False)
    for host in ("codex", "gemini"):
        repo.run("setup", host, "--apply")
    assert not any(b"TEAM_KEY" in v for p, v in tree(repo).items() if v and p.stem != "config")
    repo.run("trust", "--yes")
    assert "TEAM_KEY" in finding(repo, "gemini")["message"]
    for host in ("codex", "gemini"):
        repo.run("setup", host, "--apply")
    server = settings(repo, ".gemini/settings.json")["mcpServers"]["hardwon"]
    assert server["env"] == {"TEAM_KEY": "$TEAM_KEY"}
    codex = tomllib.loads((repo.root / ".codex/config.toml").read_text("utf-8"))
    assert codex["mcp_servers"]["hardwon"]["env_vars"][-1] == "TEAM_KEY"
