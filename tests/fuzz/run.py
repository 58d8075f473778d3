"""Feeds mutated files to every reader, and reports each crash or stall. Run by `make fuzz`.

A reader may refuse its input with a message. It may not raise anything else, nor take seconds.
"""

import argparse
import io
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import hardwon

PROJECT = Path(__file__).resolve().parents[2]
FOUND = PROJECT / ".cache/fuzz"
STALL = 3
CRASH = re.compile(r'" failed \(.*')

RECORD = b"""---
id: a
title: "Fix: retry"
files: [src/*.{ts,tsx}, '!src/x']
routes:
  - /a/{id}
anchors: [a.py::f, a.py:1-2]
fingerprints: {a.py::f: 'x:1'}
created: 2026-03-04T10:00:00Z
expires: 4 Mar 2030
confidence: 0.5
origin: {source: a.md, evidence: [a]}
review:
  status: approved
  due: 2026-01-01
  trail:
    - {action: approve, actor: a, time: 2026-01-01}
---
Retry once.
"""
CONFIG = b"""plugins: []
areas: &a {billing: ["pay/*"]}
memoryProviders:
  timeout: 2
  providers: [local, {provider: history, enabled: false}]
failures: {ttl: 7d}
"""
PIECES = [
    *(b"\n", b"\r", b"\t", b"\0", b"---\n", b": ", b"- ", b"# ", b"```", b"\xff", b"\xef\xbb\xbf"),
    *(
        b"[",
        b"]",
        b"{",
        b"}",
        b'"',
        b"'",
        b"*",
        b"&a ",
        b"!",
        b"|",
        b"\\",
        b"@",
        b"<",
        b"../",
        b"::",
    ),
    *(
        b"null",
        b"-1",
        b"1e999",
        b"0001-01-01",
        b"9999-12-31T23:59:59-23:00",
        b"\\ud800",
        b"9" * 5000,
    ),
]
VALUES = [None, "", " ", 0, -1, 1e300, True, [], {}, [None], [[]], {"name": 1}, "\ud800", "../x"]


def mutate(data, chance):
    try:
        return json.dumps(mutate_json(json.loads(data), chance)).encode()
    except (ValueError, RecursionError):
        data = bytearray(data)
    for _ in range(chance.randint(1, 6)):
        at = chance.randrange(len(data) + 1)
        span = slice(at, at + chance.choice([0, 0, 1, 8, 200]))
        repeated = (data[span] or b" ")[:20] * 2000
        data[span] = chance.choice([chance.choice(PIECES)] * 6 + [b"", data[span] * 2, repeated])
    return bytes(data)


def mutate_json(value, chance):
    if chance.random() < 0.03:
        return chance.choice(VALUES)
    if isinstance(value, dict):
        return {key: mutate_json(part, chance) for key, part in value.items()}
    return [mutate_json(item, chance) for item in value] if isinstance(value, list) else value


def as_input(memory, data):
    results = memory.learn(io.BytesIO(data)), memory.import_records(io.BytesIO(data))
    return [warning for result in results for warning in result.warnings]


def as_file(name):
    def read(memory, data):
        path = memory.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        try:
            result = memory.recall("retry", files=["src/a.ts"], routes=["/a/1"], explain=True)
            for format in ("text", "markdown", "prompt", "json", "sarif"):
                memory.render(result, format).encode()
            memory.session().prefix.encode()
            memory.verify()
            memory.conflicts()
            return result.warnings
        finally:
            path.unlink()

    return read


def targets():
    """Each reader, with the files to mutate for it."""

    def contents(*patterns):
        paths = sorted(path for pattern in patterns for path in PROJECT.glob(pattern))
        return [
            path.read_bytes() for path in paths if path.is_file() and path.stat().st_size < 10**5
        ]

    shop = contents("docs/examples/shop/**/*.md")
    compat = "../shared/compat"
    readers = [
        *[(as_input, shop + contents("../shared/samples/**/*", f"{compat}/**/*"))] * 6,
        *[(as_file(".hardwon/memory/a.md"), [RECORD])] * 2,
        (as_file(".hardwon/config.yml"), [CONFIG]),
        (as_file("AGENTS.md"), [text + b"\n@docs/a.md\n`@b.md`\n" for text in shop]),
        (as_file(".codedecay/memory.json"), contents(f"{compat}/codedecay/**/memory.json")),
    ]
    for name in ("memory.jsonl", "memory/failures.json", "memory/pinned.json", "team-memory.md"):
        readers.append((as_file(f".teaagent/{name}"), contents(f"{compat}/teaagent/**/{name}")))
    return [reader for reader in readers if reader[1]]


def attempt(read, root, data):
    """What went wrong, if anything did."""
    warnings, start = [], time.process_time()
    try:
        with hardwon.open(root, on_warning=warnings.append) as memory:
            warnings += read(memory, data)
    except hardwon.HardwonError as error:
        warnings.append(str(error))
    except Exception as error:
        return repr(error)[:200]
    if time.process_time() - start > STALL:
        return f"a stall of {time.process_time() - start:.0f} s"
    return next((warning for warning in warnings if CRASH.search(warning)), None)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance, readers, faults = random.Random(options.seed), targets(), set()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, HARDWON_HOME=f"{scratch}/home")
        subprocess.run(["git", "init", "--quiet", f"{scratch}/repo"], check=True)
        for run in range(options.runs):
            read, seeds = chance.choice(readers)
            data = mutate(chance.choice(seeds), chance)
            if (fault := attempt(read, f"{scratch}/repo", data)) and fault not in faults:
                faults.add(fault)
                FOUND.mkdir(parents=True, exist_ok=True)
                (FOUND / f"{options.seed}-{run}").write_bytes(data)
                print(f".cache/fuzz/{options.seed}-{run}: {fault}", flush=True)
    print(f"{options.runs} inputs, {len(faults)} faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
