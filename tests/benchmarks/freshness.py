"""Are verdicts right on real releases, and is `verify` cheap while files stay the same?

Every function of an older release is anchored, the newer one is committed over it, and the
verdicts are held against the language's own parser. Python's releases come from the package index.
For TypeScript or Go, name a clone, a folder and two or more commits:

    python tests/benchmarks/freshness.py CLONE FOLDER OLD NEW [NEWER...]

That needs `go` on the PATH, or `node` and a NODE_PATH that holds npm's `typescript`.
"""

import ast
import io
import json
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import hardwon

DOWNLOADS = Path(__file__).resolve().parents[2] / ".cache" / "releases"
# The project, two releases, and the folder that holds its code.
RELEASES = [
    ("pytest", "8.0.0", "8.3.5", "src"),
    ("httpx", "0.24.0", "0.28.1", "httpx"),
    ("click", "8.1.3", "8.2.1", "src"),
    ("requests", "2.27.1", "2.28.2", "requests"),  # Reformatted by black in between.
]
HERE = Path(__file__).resolve().parent
PARSERS = {"ts": ["node", HERE / "functions.cjs"], "go": ["go", "run", HERE / "functions.go"]}
# Of the unchanged functions: how many hardwon flags, and how many each baseline would.
# Of the changed or removed ones: how many hardwon passes as fresh.
COLUMNS = ("unchanged", "flagged", "function hash", "file hash", "changed", "missed")
ANCHORS = 1000
ROUNDS = 5


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        accuracy(Path(scratch))
        speed(Path(scratch))


def accuracy(scratch):
    print("Verdicts on every function of one release, against a later one")
    print(f"  {'':26}" + "".join(f"{column:>15}" for column in COLUMNS))
    total = Counter()
    for project, old, new, folder in RELEASES:
        trees = [release(project, version, scratch) for version in (old, new)]
        if not all(trees):
            print(f"  {project}: skipped, because pip could not download it")
            continue
        counts = measure(trees[0] / folder, trees[1] / folder, scratch / f"{project}-repository")
        report(f"{project} {old} to {new}", counts)
        total += counts
    if total:
        report("all", total)


def commits(clone, folder, *revisions):
    print(f"  {'':26}" + "".join(f"{column:>15}" for column in COLUMNS))
    with tempfile.TemporaryDirectory() as scratch:
        for revision in revisions:
            archive = subprocess.check_output(["git", "archive", f"{revision}:{folder}"], cwd=clone)
            with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
                code = [each for each in tar if each.isfile() and each.name[-3:] in (".ts", ".go")]
                tar.extractall(Path(scratch, revision), code, filter="data")
        for old, new in pairwise(revisions):
            trees = (Path(scratch, name) for name in (old, new, f"{old}-repository"))
            report(f"{old} to {new}", measure(*trees, parsed_natively))


def parsed_natively(folder):
    """Return the syntax trees and the texts of each function, from the language's own parser."""
    trees, texts = defaultdict(list), defaultdict(list)
    for suffix, command in PARSERS.items():
        files = [
            file.relative_to(folder).as_posix() for file in sorted(folder.rglob(f"*.{suffix}"))
        ]
        if files:
            paths = "\n".join(str(folder / file) for file in files)
            output = subprocess.check_output(command, input=paths, encoding="utf-8", cwd=HERE)
            for number, name, tree, text in json.loads(output):
                trees[f"code/{files[number]}::{name}"].append(tree)
                texts[f"code/{files[number]}::{name}"].append(text)
    return dict(trees), dict(texts)


def parsed_by_python(folder):
    return functions(folder), functions(folder, source_text)


def report(name, counts):
    print(f"  {name:26}" + "".join(f"{counts[column]:>15,}" for column in COLUMNS))


def release(project, version, scratch):
    """Return the unpacked source distribution, or None if pip cannot download it."""
    kept = DOWNLOADS / f"{project}-{version}"
    if not any(kept.glob("*.tar.gz")):
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--retries", "1"]
        wanted = ["--no-binary", project, "--dest", kept, f"{project}=={version}"]
        subprocess.run([*pip, *wanted], capture_output=True)
    if (archive := next(kept.glob("*.tar.gz"), None)) is None:
        return None
    with tarfile.open(archive) as tar:
        tar.extractall(scratch, filter="data")
    return scratch / archive.name.removesuffix(".tar.gz")


def measure(old, new, root, parse=parsed_by_python):
    (before, old_text), (after, new_text) = parse(old), parse(new)
    commit(root, old)
    for number, anchor in enumerate(before):
        lesson(root, number, anchor)
    with hardwon.open(root) as memory:
        memory.verify(update=True)
        commit(root, new)
        verdicts = {verdict.record.anchors[0]: verdict.freshness for verdict in memory.verify()}
    counts = Counter()
    for anchor, code in before.items():
        path, fresh = anchor.removeprefix("code/").partition("::")[0], verdicts[anchor] == "fresh"
        if fresh != (after.get(anchor) == code):
            print(f"    wrongly {verdicts[anchor]}: {anchor}")
        if after.get(anchor) == code:
            edited = (old / path).read_bytes() != (new / path).read_bytes()
            counts.update({"unchanged": 1, "flagged": not fresh, "file hash": edited})
            counts["function hash"] += old_text[anchor] != new_text[anchor]
        else:
            counts.update(changed=1, missed=fresh)
    return counts


def syntax_tree(function, _lines):
    return ast.dump(function)


def source_text(function, lines):
    """Return the function's own lines, with its decorators."""
    first = min(node.lineno for node in (function, *function.decorator_list))
    return lines[first - 1 : function.end_lineno]


def functions(folder, describe=syntax_tree):
    """Return each function's anchor, with what `describe` returns for each of its definitions."""
    found = defaultdict(list)

    def visit(node, path, lines, outer):
        for child in ast.iter_child_nodes(node):
            function = isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef)
            name = (*outer, child.name) if function or isinstance(child, ast.ClassDef) else outer
            if function:
                found[f"code/{path}::{'.'.join(name)}"].append(describe(child, lines))
            visit(child, path, lines, name)

    for file in sorted(folder.rglob("*.py")):
        tree = ast.parse(file.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant):
                node.kind = None  # The `u` of u"text".
            if isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str):
                node.value.value = " ".join(node.value.value.split())  # A docstring's layout.
        visit(tree, file.relative_to(folder).as_posix(), file.read_bytes().splitlines(), ())
    return dict(found)


def commit(root, code):
    shutil.rmtree(root / "code", ignore_errors=True)
    shutil.copytree(code, root / "code")
    git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for step in (["init"], ["add", "--all"], ["commit", "--no-gpg-sign", "--message", "release"]):
        subprocess.run([*git, *step], cwd=root, capture_output=True, check=True)


def lesson(root, number, anchor):
    file = root / ".hardwon" / "memory" / f"lesson-{number}.md"
    file.parent.mkdir(parents=True, exist_ok=True)
    text = f"---\nanchors: {json.dumps([anchor])}\n---\nLesson {number}.\n"
    file.write_text(text, encoding="utf-8")


def speed(scratch):
    """On this Python's own asyncio and email packages, so it needs no index."""
    code, root = scratch / "library", scratch / "library-repository"
    for package in ("asyncio", "email"):
        source = Path(os.__file__).with_name(package)
        shutil.copytree(source, code / package, ignore=shutil.ignore_patterns("__pycache__"))
    commit(root, code)
    for number, anchor in enumerate(list(functions(code))[:ANCHORS]):
        lesson(root, number, anchor)

    def run(*arguments, cold=False):
        if cold:
            shutil.rmtree(root / ".git" / "hardwon" / ".cache" / "freshness")
        started = time.perf_counter()
        command = [sys.executable, "-m", "hardwon", *arguments]
        subprocess.run(command, cwd=root, capture_output=True, check=True)
        return time.perf_counter() - started

    run("verify", "--update")
    rounds = [
        (run("list"), run("verify", "--check", cold=True), run("verify", "--check"))
        for _ in range(ROUNDS)
    ]
    listing, cold, warm = map(statistics.median, zip(*rounds, strict=True))
    print(f"{ANCHORS:,} anchors in unchanged files, median of {ROUNDS} interleaved runs")
    print(f"  list                      {listing * 1000:6.0f} ms")
    print(f"  verify, no cached verdict {cold * 1000:6.0f} ms  {cold / listing:.2f}x list")
    print(f"  verify                    {warm * 1000:6.0f} ms  {warm / listing:.2f}x list")


if __name__ == "__main__":
    commits(*sys.argv[1:]) if sys.argv[1:] else main()
