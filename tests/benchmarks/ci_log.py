"""Memory and time of `hardwon learn` on 50 MB CI logs, and on lines made to slow it down."""

import json
import os
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

MEGABYTE = 1024 * 1024
STAMP = "2026-03-01T10:00:00.1234567Z "
ENDING = (
    "FAILED tests/test_pay.py::test_refund - KeyError: 'id'",
    "##[error]Process completed with exit code 1.",
)
LOGS = {
    "passing tests": "tests/test_cart.py::test_total[{0}] \x1b[32mPASSED\x1b[0m [ 42%]",
    "a failure on every line": "FAILED tests/test_cart.py::test_{0} - AssertionError: {0} != 1",
    "a compiler error on every line": "src/cart.c:{0}:5: error: 'total_{0}' undeclared",
    "long tracebacks in many steps": "##[group]Run pytest -k {0}\n##[endgroup]\n"
    + "".join(f"___ test_{{0}}_{n} ___\n" + f"E   {'wide ✗ ' * 40}\n" * 70 for n in range(50)),
    "one line": None,
}
HOSTILE = (
    *("a", "a.", "a:", "a ", "a/", "/a", "C:\\a ", " ", "_", "=", "[", "(", "1", "1:", "\t"),
    *("FAIL ", "a.py::a[", "Error.", "at a(", "a > ", "::error a,", "file=a,", "\x1b["),
    *("expect(a)", "] "),
)

# Run in a process of its own, so that the peak is that of one `learn` alone.
MEASURE = """
import json, sys, time
import hardwon
from peak import peak_memory

with hardwon.open(".") as memory:
    memory.learn("warm.log")
    start = time.process_time()
    lessons = [len(memory.learn(sys.argv[1]).proposals), time.process_time() - start]
print(json.dumps([*lessons, peak_memory()]))
"""


def write(path, lines, size):
    with path.open("w", encoding="utf-8") as log:
        log.write(f"{STAMP}##[group]Run pytest\n{STAMP}##[endgroup]\n")
        for line in lines:
            if (size := size - log.write(line)) <= 0:
                break
        log.writelines(f"\n{STAMP}{line}" for line in ENDING)


def measure(folder, lines, size):
    write(folder / "ci.log", lines, size)
    command = [sys.executable, "-c", MEASURE, "ci.log"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).resolve().parent)}
    return json.loads(subprocess.check_output(command, cwd=folder, env=environment))


def numbered(template):
    return (f"{STAMP}{template.format(n)}\n" if template else "x" * 1000 for n in count())


def hostile():
    leads = ("", "FAILED ", "TypeError: ", "____ test_a ____\n", "E   ", "1) ", "[ERROR] ")
    for _ in count():
        yield from (f"{lead}{unit * (1900 // len(unit))}!\n" for lead in leads for unit in HOSTILE)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / ".hardwon").mkdir()
        (folder / "warm.log").write_text("\n".join(ENDING), encoding="utf-8")
        print(f"{'50 MB log of':32} lessons  peak memory  CPU time")
        for label, template in LOGS.items():
            lessons, seconds, peak = measure(folder, numbered(template), 50 * MEGABYTE)
            print(f"{label:32} {lessons:7}  {peak:>11}  {seconds:6.1f} s")
        small, large = (measure(folder, hostile(), size * MEGABYTE)[1] for size in (1, 4))
        print(f"hostile lines, 4 MB against 1 MB: {large / small:.1f} times as long")


if __name__ == "__main__":
    main()
