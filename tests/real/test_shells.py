"""Each committed hook line, in a POSIX shell and in real PowerShell."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from hardwon_plugins.hosts.known import HOSTS, host_named
from support import HARDWON, PROJECT

SHELLS = [
    pytest.param(["sh", "-c"], id="sh"),
    pytest.param(["pwsh", "-NoProfile", "-Command"], id="pwsh", marks=pytest.mark.slow),
]
QUIET = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
LESSON = "Ошибка → ★ is kept as it is."


@pytest.mark.parametrize("installed", [True, False])
@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("shell", SHELLS)
def test_a_hook_line_answers_or_does_nothing(repo, shell, host, installed):
    if not (program := shutil.which(shell[0])):
        pytest.skip(f"{shell[0]} is not on the PATH; conda-forge has it as `powershell`")
    repo.lesson("rule", LESSON, guards=[{"command": "rm -f", "action": "block"}])
    repo.run("setup", host, "--apply")
    hooks = json.loads((repo.root / host_named(host).files[0].path).read_bytes())["hooks"]
    [line] = {h["command"] for each in hooks.values() for g in each for h in g.get("hooks", [g])}
    event = next(name for name in hooks if host_named(host).events[name] == "before_tool")
    payload = {"hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": "rm -f é"}}
    folders = [str(Path(HARDWON).parent)] * installed + [str(Path(shutil.which("git")).parent)]
    done = subprocess.run(
        [program, *shell[1:], line],
        cwd=repo.root,
        input=json.dumps(payload, ensure_ascii=False).encode(),
        env=os.environ | QUIET | {"PATH": os.pathsep.join(folders)},
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    if installed:
        assert LESSON in json.dumps(json.loads(done.stdout), ensure_ascii=False)
    else:
        assert done.stdout == b""


@pytest.mark.parametrize("host", ["claude", "codex", "copilot"])
@pytest.mark.parametrize("shell", SHELLS)
def test_the_bundle_tells_only_a_user_without_the_program_how_to_install_it(shell, host):
    if not (program := shutil.which(shell[0])):
        pytest.skip(f"{shell[0]} is not on the PATH; conda-forge has it as `powershell`")
    hooks = json.loads((PROJECT / f"bundle/plugin/{host}/hooks.json").read_bytes())["hooks"]
    group = hooks["SessionStart"][-1]
    command = [program, *shell[1:], group.get("hooks", [group])[0]["command"]]

    def printed(folder):
        path = os.pathsep.join([str(folder), os.defpath])
        return subprocess.check_output(command, env=os.environ | QUIET | {"PATH": path})

    assert printed(Path(HARDWON).parent) == b""
    assert "pipx install" in str(json.loads(printed(PROJECT / "docs")))
