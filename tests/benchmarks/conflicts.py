"""How the time of `conflicts` grows from 1,000 records to 10,000. Linear is 10 times."""

import json
import random
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import hardwon

SIZES = (1_000, 10_000)
ROUNDS = 5
TYPES = ("note", "invariant", "regression", "refuted", "decision", "ownership")
WORDS = [f"{one}{other}term" for one in "bcdfghjklmnprstvwxyz" for other in range(100)]


def title(rng):
    return " ".join(rng.sample(WORDS, 6))


# Each gives the title and the file pattern of one record.
STORES = {
    "varied": lambda rng, n: (title(rng), f"src/part{n // 10}/file{n % 7}.py"),
    "one scope": lambda rng, n: (title(rng), "src/*"),
    "one title": lambda rng, n: ("Retries buy a second label", f"src/part{n}/*"),
    "one title and scope": lambda rng, n: ("Retries buy a second label", "src/*"),
}


def fill(root, size, shape):
    rng = random.Random(size)
    folder = root / ".hardwon" / "memory"
    folder.mkdir(parents=True)
    for n in range(size):
        text, pattern = shape(rng, n)
        front = f"type: {TYPES[n % len(TYPES)]}\ntitle: {text}\nfiles: {json.dumps([pattern])}"
        (folder / f"r{n}.md").write_text(f"---\n{front}\n---\nLesson {n}.\n", encoding="utf-8")


def measure(shape):
    """For each size, the median CPU seconds on a current index, and the conflicts found."""
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        memories = []
        for size in SIZES:
            fill(root := Path(scratch, str(size)), size, shape)
            memories.append(stack.enter_context(hardwon.open(root)))
        found = [len(memory.conflicts()) for memory in memories]
        times = [[], []]
        for _ in range(ROUNDS):
            for memory, size, taken in zip(memories, SIZES, times, strict=True):
                # Samples of equal length, since a short one may fall within a burst of CPU speed.
                calls, start = SIZES[-1] // size, time.process_time()
                for _ in range(calls):
                    memory.conflicts()
                taken.append((time.process_time() - start) / calls)
        return [statistics.median(taken) for taken in times], found


def main() -> None:
    print(f"conflicts: CPU time for {SIZES[0]:,} and {SIZES[1]:,} records (target: at most 15x)")
    for name, shape in STORES.items():
        (small, large), found = measure(shape)
        print(
            f"  {name:20} {small * 1000:5.0f} ms {large * 1000:6.0f} ms {large / small:5.1f}x"
            f"   conflicts: {found[0]:,} and {found[1]:,}"
        )


if __name__ == "__main__":
    main()
