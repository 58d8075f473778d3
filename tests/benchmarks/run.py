"""Print every figure in docs/performance.md. `make bench` runs this."""

import argparse
import importlib
import os
import platform
import sqlite3
import sys
import tempfile
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(1, str(Path(__file__).resolve().parent.parent))

# These take their lessons from ../shared or from a git repository. The others bring their own.
ON_A_CORPUS = ("accuracy", "speed", "scale", "opposites")
TOPICS = (
    *ON_A_CORPUS,
    "hook",
    "sharing",
    "guard_hook",
    "hook_cost",
    "served_hook",
    "check",
    "instructions",
    "freshness",
    "conflicts",
    "ci_log",
    "redaction",
    "oversized",
    "history_scale",
)
# These need the development environment, or the clone of a long history.
ON_A_CLONE = (
    "corrections",
    "fitting",
    "history_fitting",
    "history_recall",
    "history_undone",
    "lead_order",
    "repeats",
    "twins",
)
ON_REQUEST = ("deadline", *ON_A_CLONE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = ", ".join((*TOPICS, *ON_REQUEST))
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"of {known}")
    parser.add_argument(
        "--repo",
        type=Path,
        action="append",
        default=[],
        help="take lessons from this git repository's commits; repeat it for several",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.topics) - {*TOPICS, *ON_REQUEST}:
        parser.error(f"no benchmark is named {min(unknown)}; choose from {known}")
    print(
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, "
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        flush=True,
    )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["HARDWON_HOME"] = home
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
        repos = tuple(arguments.repo)
        # Each topic has its own process, since a command's peak memory starts from its parent's.
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            topics = arguments.topics or TOPICS
            failed = [topic for topic in topics if not pool.submit(run, topic, repos).result()]
    if failed:
        sys.exit(f"\nThese benchmarks failed: {', '.join(failed)}")


def run(topic, repos):
    print(f"\n== {topic}", flush=True)
    start = time.monotonic()
    try:
        importlib.import_module(topic).main(*[repos] * (topic in (*ON_A_CORPUS, *ON_A_CLONE)))
    except Exception:
        traceback.print_exc()
        return False
    print(f"({time.monotonic() - start:.0f} s)", flush=True)
    return True


if __name__ == "__main__":
    main()
