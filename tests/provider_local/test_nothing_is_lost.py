import contextlib
import errno
import os
import subprocess
import sys
import threading

import pytest

from hardwon import StoreError
from support import ids

PRELUDE = "import os, sys, hardwon\nmemory = hardwon.open('.')\n"


def start(repo, script, *arguments):
    command = [sys.executable, "-c", PRELUDE + script, *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=repo.root, **pipes)


def finish(processes):
    for process in processes:
        assert (process.communicate()[1], process.returncode) == (b"", 0)


def test_twelve_processes_write_fifty_records_each_while_others_recall(repo, memory):
    write = "for n in range(50): memory.remember(f'Lesson {n} of writer {sys.argv[1]}.')"
    read = (
        "import threading\n"
        "waiting = threading.Thread(target=sys.stdin.read); waiting.start()\n"
        "while waiting.is_alive():\n"
        "    assert memory.recall('lesson').warnings == ()\n"
        "    waiting.join(0.05)\n"
    )
    readers = [start(repo, read) for _ in range(2)]
    try:
        finish([start(repo, write, number) for number in range(12)])
    finally:
        finish(readers)
    assert len({record.body for record in memory.list()}) == 600
    assert repo.warnings == []


def test_parallel_review_steps_leave_a_whole_trail(repo, memory):
    id = memory.remember("Contested.").id
    script = (
        "done = 0\n"
        "for n in range(10):\n"
        "    try:\n"
        "        memory.quarantine(sys.argv[1], restore=n % 2 == 1, actor=sys.argv[2]); done += 1\n"
        "    except hardwon.LifecycleError: pass\n"
        "print(done)"
    )
    processes = {str(number): start(repo, script, id, number) for number in range(4)}
    taken = {actor: int(process.communicate()[0]) for actor, process in processes.items()}
    trail = memory.get(id).review.trail
    assert {actor: sum(step.actor == actor for step in trail) for actor in taken} == taken
    assert [step.action for step in trail] == (["quarantine", "restore"] * 20)[: len(trail)]
    assert len(trail) >= 10


def test_threads_share_one_memory(memory):
    def work(number):
        for each in range(5):
            record = memory.remember(f"Thread{number} wrote item{each}.")
            found[number, each] = record.id in ids(memory.recall(record.body, limit=None))

    found = {}
    threads = [threading.Thread(target=work, args=(number,)) for number in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert list(found.values()) == [True] * 30


# Forks once for each line that the write path runs in, and kills that child on that line.
KILLER = """
import shutil, signal
action = {
    "remember": lambda m: m.remember("Brand new."),
    "approve": lambda m: m.approve("waiting"),
    "revoke": lambda m: m.revoke("settled"),
}[sys.argv[1]]
memory.close()
root = os.getcwd()
shutil.copytree(root, root + "-warm")
with hardwon.open(root + "-warm") as warm:
    action(warm)

def die_at(countdown):
    def trace(frame, event, arg):
        nonlocal countdown
        if frame.f_code.co_name not in ("write_atomic", "save", "delete"):
            return None
        if event == "line" and (countdown := countdown - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace
    sys.settrace(trace)

for line in range(500):
    copy = shutil.copytree(root, f"{root}-{line}")
    if (child := os.fork()) == 0:
        target = hardwon.open(copy)
        die_at(line)
        action(target)
        os._exit(0)
    status = os.waitpid(child, 0)[1]
    print(copy)
    if not os.WIFSIGNALED(status):
        sys.exit(status)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="kills forked processes")
@pytest.mark.parametrize("action", ["remember", "approve", "revoke"])
def test_a_kill_on_any_line_of_a_write_leaves_every_record_whole(repo, action):
    repo.lesson("settled", "Settled text.")
    row = '{"id": "waiting", "body": "Waiting text.", "status": "proposed"}'
    repo.run("import", "-", "--apply", stdin=row)
    process = start(repo, KILLER, action)
    output, errors = process.communicate()
    assert (process.returncode, errors) == (0, b"")

    outcomes = set()
    for copy in output.decode().splitlines():
        survivor = type(repo)(copy)
        with survivor.open() as memory:
            state = tuple(sorted((record.body, record.status) for record in memory.list()))
            memory.remember("The lock is free again.")
        assert survivor.warnings == []
        assert {"Settled text.", "Waiting text."} <= {body for body, _ in state}
        outcomes.add(state)
    assert len(outcomes) == 2, "each kill leaves the store as it was before, or as after"
    print(f"{len(output.splitlines()) - 1} kills")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_disk_that_fills_during_a_write_leaves_the_record_whole(repo):
    path = repo.lesson("big", "Many words. " * 20_000)
    before = path.read_bytes()
    script = (
        "import resource\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))\n"
        "try: memory.revoke('big')\n"
        "except hardwon.StoreError as error: print(error)\n"
        "assert memory.recall('words').hits"
    )
    process = start(repo, script)
    output, errors = process.communicate()
    assert (process.returncode, errors) == (0, b"")
    assert b"big.md: cannot write" in output
    assert [(file, file.read_bytes()) for file in path.parent.iterdir()] == [(path, before)]


def test_a_failed_approval_keeps_the_proposal(repo, memory, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    proposal = memory.remember("Hopeful.", by="agent", tier="project")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StoreError, match="No space left"):
        memory.approve(proposal.id)
    assert memory.list() == [proposal]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_a_read_only_checkout_recalls_and_refuses_to_write(repo):
    repo.lesson("retry", "Retry once.")
    # Root ignores permissions, so the child gives that power up before it starts Python.
    script = (
        "assert memory.recall('retry').hits\n"
        "try: memory.remember('More.')\n"
        "except hardwon.StoreError as error: print(error)"
    )
    command = [sys.executable, "-c", PRELUDE + script]
    with read_only(repo.root):
        done = subprocess.run(
            command, cwd=repo.root, capture_output=True, preexec_fn=obey_permissions
        )
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"cannot write (Permission denied)" in done.stdout


def obey_permissions():
    if os.geteuid() == 0:
        import ctypes

        drop_capability, override_permissions = 24, 1
        ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0)


@contextlib.contextmanager
def read_only(root):
    modes = {path: path.stat().st_mode for path in (root, *root.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)
