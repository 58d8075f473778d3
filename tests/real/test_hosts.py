"""The real Claude Code, Codex, Gemini CLI and Copilot CLI, against a mock model."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from real.mock_model import MockModel
from support import HARDWON, PROJECT

pytestmark = pytest.mark.slow

PACKAGES = {
    "@anthropic-ai/claude-code": "2.1.358",
    "@openai/codex": "0.177.3",
    "@google/gemini-cli": "0.72.0",
    "@github/copilot": "1.0.102",
}
INSTALLED = PROJECT / ".cache" / "hosts"
PROMPT = "Make the invoice rounding exact"
FAILING = "sh build.sh"
ERROR = "protobuf stubs are older than their schema"


class Host:
    """One host in a scratch home, with the mock as its model and its telemetry off."""

    bundled = verbose = False

    def __init__(self, repo, home, model):
        self.repo, self.home, self.model = repo, home, model
        self.path = [str(Path(HARDWON).parent), str(Path(shutil.which("node")).parent)]

    def run(self, prompt, script=(), resume=False, command=None):
        """The requests that the host sent, and all that it or the `command` around it printed."""
        self.model.script, self.model.requests = list(script), []
        printed = self.call(self.arguments(prompt, resume), command)
        assert self.model.requests, printed
        return self.model.requests, printed

    def call(self, arguments, command=None):
        environment = {name: os.environ[name] for name in ("HOME", "HARDWON_HOME")}
        environment["PATH"] = os.pathsep.join([*self.path, os.defpath])
        # Whatever a host would still send elsewhere goes to the mock, which refuses it.
        environment |= dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), self.model.url)
        environment |= {"NO_PROXY": "127.0.0.1"} | self.configure()
        done = subprocess.run(
            command or [INSTALLED / "node_modules/.bin" / self.name, *arguments],
            cwd=self.repo.root,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=300,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    def install(self, clone):
        """The commands that install the bundle."""
        verb = "add" if self.name == "codex" else "install"
        return [["plugin", "marketplace", "add", clone], ["plugin", verb, "hardwon@hardwon"]]

    def settings(self, name, text):
        if (self.home / name).exists():  # The host may have added to it.
            return
        (self.home / name).parent.mkdir(exist_ok=True)
        (self.home / name).write_text(text, encoding="utf-8")


class Claude(Host):
    name = "claude"

    def configure(self):
        trusted = {str(self.repo.root): {"hasTrustDialogAccepted": True}}
        self.settings(".claude.json", json.dumps({"projects": trusted}))
        off = (
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
            "DISABLE_TELEMETRY",
            "DISABLE_AUTOUPDATER",
        )
        api = {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": "dummy"}
        return api | dict.fromkeys(off, "1")

    def arguments(self, prompt, resume):
        allowed = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash,Read"]
        allowed += ["mcp__plugin_hardwon_hardwon"] * self.bundled
        allowed += [
            "--verbose",
            "--output-format=stream-json",
            "--include-hook-events",
        ] * self.verbose
        return ["-p", prompt, *["-c"] * resume, *allowed]

    def read(self, path):
        return {"name": "Read", "arguments": {"file_path": str(self.repo.root / path)}}

    def create(self, path, text):
        arguments = {"file_path": str(self.repo.root / path), "content": text}
        return {"name": "Write", "arguments": arguments}

    def shell(self, command):
        return {"name": "Bash", "arguments": {"command": command}}

    def tool(self, name, **arguments):
        server = "plugin_hardwon_hardwon" if self.bundled else "hardwon"
        return {"name": f"mcp__{server}__{name}", "arguments": arguments}


class Codex(Host):
    name = "codex"

    def configure(self):
        config = f"""
            model = "gpt-5.5"
            model_provider = "mock"
            check_for_update_on_startup = false
            analytics.enabled = false
            features = {{apps = false}}
            [model_providers.mock]
            name = "mock"
            base_url = "{self.model.url}/v1"
            wire_api = "responses"
            env_key = "MOCK_KEY"
            [projects.{json.dumps(str(self.repo.root))}]
            trust_level = "trusted"
        """
        self.settings(".codex/config.toml", config)
        return {"MOCK_KEY": "dummy"}

    def arguments(self, prompt, resume):
        # The flag stands in for the approval that a person gives in the interactive program.
        options = ["--dangerously-bypass-hook-trust", "-s", "workspace-write"]
        return ["exec", *options, *["resume", "--last"] * resume, prompt]

    def read(self, path):
        return self.shell(f"cat {path}")

    def create(self, path, text):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch\n"
        return {"name": "apply_patch", "input": patch}

    def shell(self, command):
        return {"name": "exec_command", "arguments": {"cmd": command}}

    def tool(self, name, **arguments):
        return {"namespace": "mcp__hardwon", "name": name, "arguments": arguments}


class Gemini(Host):
    name = "gemini"

    def configure(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        self.settings(".gemini/settings.json", json.dumps(settings))
        api = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": self.model.url}
        return api | {"GEMINI_CLI_TRUST_WORKSPACE": "true"}

    def install(self, clone):
        return [["extensions", "install", clone / "bundle/gemini", "--consent"]]

    def arguments(self, prompt, resume):
        options = ["-m", "gemini-2.5-flash", "--approval-mode", "yolo"]
        return [*options, *["--resume", "latest"] * resume, "-p", prompt]

    def read(self, path):
        return {"name": "read_file", "arguments": {"file_path": path}}

    def create(self, path, text):
        return {"name": "write_file", "arguments": {"file_path": path, "content": text}}

    def shell(self, command):
        return {"name": "run_shell_command", "arguments": {"command": command}}

    def tool(self, name, **arguments):
        return {"name": f"mcp_hardwon_{name}", "arguments": arguments}


class Copilot(Host):
    name = "copilot"

    def configure(self):
        self.settings(".copilot/config.json", json.dumps({"trustedFolders": [str(self.repo.root)]}))
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_ALLOW_ALL": "true",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": self.model.url,
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "claude-sonnet-4.5",
        }

    def arguments(self, prompt, resume):
        # Without the flag, Copilot shows a server's tools but not its instructions.
        return ["--allow-all-mcp-server-instructions", *["--continue"] * resume, "-p", prompt]

    def read(self, path):
        return {"name": "view", "arguments": {"path": str(self.repo.root / path)}}

    def create(self, path, text):
        arguments = {"path": str(self.repo.root / path), "file_text": text}
        return {"name": "create", "arguments": arguments}

    def shell(self, command):
        return {"name": "bash", "arguments": {"command": command, "description": "Run it"}}

    def tool(self, name, **arguments):
        return {"name": f"hardwon-{name}", "arguments": arguments}


@pytest.fixture(scope="module")
def installed():
    """Installs the hosts once. Its scope makes it run before HOME is a scratch folder."""
    if not shutil.which("npm"):
        pytest.fail("the hosts come from npm; install Node.js 20 or later")
    wanted = json.dumps({"private": True, "dependencies": PACKAGES})
    done = INSTALLED / "installed.json"
    if not done.exists() or done.read_text(encoding="utf-8") != wanted:
        INSTALLED.mkdir(parents=True, exist_ok=True)
        (INSTALLED / "package.json").write_text(wanted, encoding="utf-8")
        subprocess.run(["npm", "install", "--no-audit", "--no-fund"], cwd=INSTALLED, check=True)
        done.write_text(wanted, encoding="utf-8")


@pytest.fixture(params=[Claude, Codex, Gemini, Copilot], ids=lambda kind: kind.name)
def host(request, installed, repo, home):
    repo.write("src/pay.py", "fee = 1\n")
    repo.write("build.sh", f"echo '{ERROR}'\nexit 3\n")
    repo.lesson("standing", "Never log a card number.", type="invariant", severity="high")
    repo.lesson("by-prompt", "Invoice rounding uses decimals: floats lose cents.", files=["tax/*"])
    repo.lesson("by-file", "Webhooks arrive twice.", files=["src/pay.py"])
    repo.lesson("by-error", f"{ERROR}\nRegenerate them with buf.", type="failure")
    repo.lesson("by-tool", "Staging sleeps on Sundays.", files=["deploy/*"])
    repo.run("setup", request.param.name, "--apply")
    repo.commit()
    repo.run("list")  # A cold index has tests of its own.
    with MockModel() as model:
        yield request.param(repo, home, model)
        model.shutdown()


def first_with(text, requests):
    return next((number for number, body in enumerate(requests) if text in body), None)


def test_lessons_reach_the_model_through_the_hook_once(host):
    script = [host.read("src/pay.py"), host.shell(FAILING), host.read("src/pay.py")]
    requests, _ = host.run(PROMPT, script)
    assert first_with("Never log a card number", requests) == 0
    assert first_with("save the lesson with hardwon", requests) == 0
    assert first_with("floats lose cents", requests) == 0
    assert first_with("Webhooks arrive twice", requests) == 1
    assert first_with("Regenerate them with buf", requests) == 2

    resumed = host.run(PROMPT, resume=True)[0][0]
    for lesson in ("Never log a card number", "floats lose cents", "Webhooks arrive twice"):
        assert resumed.count(lesson) == 1
    assert host.repo.git("status", "--porcelain") == ""


def test_the_model_recalls_and_remembers_through_mcp(host):
    script = [
        host.tool("recall", files=["deploy/staging.yml"]),
        host.tool("remember", text="Fees are whole cents.", files=["src/pay.py"]),
    ]
    requests, _ = host.run("Hello", script)
    assert first_with("hardwon holds this repository", requests) == 0
    assert first_with("Staging sleeps on Sundays", requests) == 1
    [record] = host.repo.json("list", "--tier", "private")["records"]
    assert (record["body"], record["origin"]["creator"]) == ("Fees are whole cents.", "agent")


def test_a_local_setup_needs_no_path_and_leaves_git_clean(host):
    host.repo.run("setup", host.name, "--remove", "--apply")
    add_guards(host.repo)
    host.repo.run("setup", host.name, "--local", "--apply")
    del host.path[0]
    script = [host.tool("recall", files=["deploy/staging.yml"]), host.create("a.py", "eval(x)")]
    requests, _ = host.run(PROMPT, script)
    assert first_with("hardwon stopped this call", requests) == 2
    assert first_with("floats lose cents", requests) == 0
    assert first_with("Staging sleeps on Sundays", requests) == 1
    assert host.repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("host", [Claude], indirect=True)
def test_lessons_come_again_after_compaction(host):
    host.run(PROMPT)
    host.run("/compact", resume=True)
    [request, *_], _ = host.run(PROMPT, resume=True)
    assert request.count("Never log a card number") == 1
    assert request.count("floats lose cents") == 1


def test_a_teammate_without_hardwon_is_not_stopped_by_the_hook(host):
    del host.path[0]
    requests, printed = host.run(PROMPT)
    assert first_with(PROMPT, requests) == 0
    assert first_with("floats lose cents", requests) is None
    assert "not found" not in printed


def add_guards(repo):
    block = {"action": "block"}
    repo.lesson("no-eval", "Requests are parsed.", guards=[{"forbid": r"\beval\("} | block])
    repo.lesson("no-rm", "Git must see a file go.", guards=[{"command": "rm -f"} | block])
    repo.lesson("no-print", "Output goes to the logger.", guards=[{"forbid": r"\bprint\("}])
    repo.commit()


def test_a_guarded_edit_and_command_are_refused_and_the_model_is_told_why(host):
    add_guards(host.repo)
    script = [host.create("src/new.py", "eval(x)"), host.shell("rm -f src/pay.py")]
    requests, _ = host.run("Hello", script)
    assert host.repo.git("status", "--porcelain") == ""
    assert [each.count("hardwon stopped this call") > 0 for each in requests[:2]] == [False, True]
    for number, lesson in enumerate(["Requests are parsed.", "Git must see a file go."], 1):
        assert lesson in requests[number].rpartition("hardwon stopped this call")[2]


def test_an_edit_that_is_warned_of_is_made_and_brings_its_lesson(host):
    add_guards(host.repo)
    requests, _ = host.run("Hello", [host.create("src/new.py", "print(x)")])
    assert (host.repo.root / "src/new.py").exists()
    assert first_with("This edit breaks a guard", requests) == 1


def test_an_edit_through_the_shell_is_caught_once_at_the_end_of_the_turn(host):
    add_guards(host.repo)
    requests, _ = host.run("Hello", [host.shell("echo 'eval(x)' >> src/pay.py")])
    assert first_with("Before you finish", requests) == 2
    assert "src/pay.py:2" in requests[2]
    assert len(requests) == 3


@pytest.mark.parametrize("host", [Copilot], indirect=True)
@pytest.mark.parametrize("own_entry", [True, False])
def test_copilot_gets_each_lesson_once_where_claude_code_is_set_up(host, own_entry):
    host.repo.run("setup", "claude", "--apply")
    if not own_entry:
        host.repo.run("setup", "copilot", "--remove", "--apply")
    add_guards(host.repo)
    requests, _ = host.run(PROMPT, [host.read("src/pay.py"), host.create("src/new.py", "eval(x)")])
    for lesson in ("Never log a card number", "floats lose cents", "Webhooks arrive twice"):
        assert requests[-1].count(lesson) == 1
    assert not (host.repo.root / "src/new.py").exists()


@pytest.mark.parametrize("host", [Copilot], indirect=True)
def test_copilots_own_hooks_hold_beside_claude_codes_hooks_for_the_server(host):
    add_guards(host.repo)
    host.repo.run("setup", "claude", "--local", "--apply")
    requests, _ = host.run("Hello", [host.create("a.py", "x = 1"), host.create("b.py", "eval(x)")])
    assert first_with("hardwon stopped this call", requests) == 2
