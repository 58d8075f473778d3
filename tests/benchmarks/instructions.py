"""What a web of imports costs, beside the same files without any."""

import os
import tempfile
import time
from pathlib import Path
from unittest import mock

import hardwon

FILES = 100


def compose(root, mark):
    """The CPU seconds and the bytes of a first prefix, where each file names every other."""
    root.mkdir()
    names = [f"{root.name}{number}.md" for number in range(FILES)]
    for name in names:
        text = "".join(f"{mark}{other}\n" for other in names)
        (root / name).write_text(f"This is {name}.\n{text}", encoding="utf-8")
    (root / "AGENTS.md").write_text("".join(f"@{name}\n" for name in names), encoding="utf-8")
    start = time.process_time()
    with hardwon.open(root, on_warning=lambda _warning: None) as memory:
        size = len(memory.session().prefix.encode())
    return time.process_time() - start, size


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, HARDWON_HOME=folder):
        compose(Path(folder, "warm"), "@")
        plain, _ = compose(Path(folder, "flat"), "")
        web, size = compose(Path(folder, "knot"), "@")
    print(
        f"{FILES} instruction files that all import each other: {web:.2f} s of CPU, "
        f"{web / plain:.1f}x the same files without imports; a prefix of {size:,} bytes"
    )


if __name__ == "__main__":
    main()
