"""The one parser of unified diffs, on what git really prints."""

import subprocess

from hardwon_plugins.history.unified import parse_diff


def test_awkward_names_and_lines_come_back_as_they_were(repo):
    repo.write("my file b.sql", "-- old\nkeep\n")
    repo.write("gone.py", "x\n")
    repo.commit()
    repo.write("my file b.sql", b"++ caf\xe9\r\nkeep")
    repo.write("płatność.py", "diff --git a b\n")
    repo.write("image.png", bytes(range(256)))
    (repo.root / "gone.py").unlink()
    repo.commit()
    patch = subprocess.check_output(["git", "diff", "--no-prefix", "HEAD~"], cwd=repo.root)
    lines = {
        file.path: [x for hunk in file.hunks for x in hunk.lines if x[:1] in (b"+", b"-")]
        for file in parse_diff(patch)
    }
    assert lines == {
        "gone.py": [b"-x"],
        "my file b.sql": [b"--- old", b"-keep", b"+++ caf\xe9\r", b"+keep"],
        "płatność.py": [b"+diff --git a b"],
    }
