"""What a hook costs when the running server answers it, beside starting a bare Python."""

import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from guard_hook import CASES, add_guards
from hook import BASELINE, HOOK, ROUNDS, Project, children_seconds

EVENTS = 5_000


class Server:
    """`hardwon mcp`, called as Claude Code calls it. It can be measured only on Linux."""

    def __init__(self, project):
        self.project, self.calls = project, 0
        self.process = subprocess.Popen(
            [HOOK[0], "mcp"],
            cwd=project.root,
            env=project.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        client = {"name": "benchmark", "version": "1"}
        self.ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self.process.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')

    def ask(self, method, **params):
        self.calls += 1
        request = {"jsonrpc": "2.0", "id": self.calls, "method": method, "params": params}
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())["result"]

    def hook(self, event):
        given = {"host": "claude", "session_id": "s", "cwd": str(self.project.root)} | event
        result = self.ask(
            "tools/call", name="hook", arguments=given | {"tool_use_id": f"{self.calls}"}
        )
        assert not result.get("isError"), result
        return result["content"][0]["text"]

    def cpu_seconds(self):
        """The time of all its threads, and of the git processes that it has waited for."""
        own = time.clock_gettime(~self.process.pid << 3 | 2)
        ticks = Path(f"/proc/{self.process.pid}/stat").read_text("utf-8").split()[15:17]
        return own + sum(map(int, ticks)) / 100

    def megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text("utf-8")
        return int(status.partition("VmRSS:")[2].split()[0]) / 1024


def compare(server, event):
    """Return the server's cost over the baseline's, in CPU time and by the clock."""
    server.hook(event(ROUNDS))
    ours, theirs, ratios, answered = server.cpu_seconds(), children_seconds(), [], 0
    for number in range(ROUNDS):
        base, start = server.project.run(BASELINE)[0], time.perf_counter()
        answered += bool(server.hook(event(number)))
        ratios.append((time.perf_counter() - start) / base)
    ours, theirs = server.cpu_seconds() - ours, children_seconds() - theirs
    return (
        f"{ours / theirs:.2f}x the baseline's CPU time ({ours / ROUNDS * 1000:.1f} ms), "
        f"{statistics.median(ratios):.2f}x by the clock; {answered} of {ROUNDS} answered"
    )


def measure(project, size, events):
    def prompt(number):
        text = f"Please change {project.titles[100 + number % 900]} and then {project.text(5)}"
        return {"hook_event_name": "UserPromptSubmit", "prompt": text}

    cases = {
        name: lambda number, call=call: {"hook_event_name": "PreToolUse"} | call(number)
        for name, call in CASES.items()
        if "edit" in name
    } | {"a prompt": prompt}
    server = Server(project)
    with server.process:
        for name, event in cases.items():
            print(f"server, {size:,} lessons, {name}: {compare(server, event)}", flush=True)
        before, kinds = server.megabytes(), list(cases.values())
        for number in range(events):
            server.hook(kinds[number % len(kinds)](number))
        if events:
            print(f"server: {before:.0f} MB, and {server.megabytes():.0f} after {events:,} events")


def main(sizes=((1_000, EVENTS), (10_000, 0))) -> None:
    for size, events in sizes:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            project = Project(Path(folder), size)
            add_guards(project)
            project.run([HOOK[0], "recall", "anything"])
            measure(project, size, events)


if __name__ == "__main__":
    main()
