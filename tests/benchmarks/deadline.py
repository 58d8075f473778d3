"""How long past its deadline a whole `recall --external` process runs, for each kind of fault."""

import json
import os
import re
import tempfile
import time
from pathlib import Path

from support import Repo
from support.fakes import KEY, Mem0Hosted, Mem0Server, refusing
from support.setups import configure, install_plugin

DEADLINE = 3
FAULTS = (401, 429, 500, "hang", "trickle", "huge", b"<html>", b"{}")
PLUGIN = """
import concurrent.futures, sys, time
from hardwon import hookimpl

class Provider:
    name = __name__
    def __init__(self, workspace, settings): pass
    def search(self, query):
        {}

@hookimpl
def hardwon_providers(): return [Provider]
"""
PLUGINS = {
    "raises": "raise RuntimeError",
    "exits": "sys.exit(1)",
    "sleeps": "time.sleep(60)",
    "spins": "while True: pass",
    "pool_hangs": "concurrent.futures.ThreadPoolExecutor().submit(time.sleep, 60).result()",
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo.create(Path(folder, "repo"))
        repo.lesson("retry", "Retry uploads on 503.")
        for name, body in PLUGINS.items():
            install_plugin(Path(folder, "site"), name, PLUGIN.format(body))
        environment = os.environ | {"PYTHONPATH": str(Path(folder, "site")), "TEST_KEY": KEY}

        def run(*flags):
            start = time.monotonic()
            done = repo.spawn("recall", "uploads", "--format", "json", *flags, env=environment)
            return time.monotonic() - start, done.returncode, json.loads(done.stdout)

        def measure(label, entry):
            configure(repo, entry, timeout=DEADLINE, trust=False)
            repo.spawn("trust", "--yes", env=environment)
            plain, _, local = run()
            seconds, code, result = run("--external")
            same = "the same" if result["hits"] == local["hits"] != [] else "DIFFERENT"
            causes = [re.sub(r'provider "\w+":? |http\S+ |;.*', "", w) for w in result["warnings"]]
            print(
                f"{label:20} {seconds:5.2f} s ({seconds - DEADLINE:+.2f} s; plain {plain:.2f} s), "
                f"exit {code}, hits {same}, warnings {causes}"
            )

        print(f"Whole process, and its distance from a deadline of {DEADLINE} s")
        with Mem0Server() as server, Mem0Hosted() as hosted, refusing() as address:
            for fault in FAULTS:
                server.fault = lambda _request, fault=fault: fault
                measure(f"server: {fault!r}", server.entry(apiKeyEnv="TEST_KEY"))
            measure("server: refused", server.entry(apiKeyEnv="TEST_KEY", endpoint=address))
            measure("server: no key", server.entry(apiKeyEnv="NO_SUCH_KEY"))
            hosted.fault = lambda _request: "hang"
            measure("hosted: 'hang'", hosted.entry(apiKeyEnv="TEST_KEY"))
        measure("no such package", "absent")
        for name in PLUGINS:
            measure(f"plugin: {name}", name)
