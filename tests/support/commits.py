"""Long git histories, made in one go."""

import re
import subprocess


def import_commits(root, commits):
    """Add commits to `main` of an empty repository, and check it out.

    Each is a message and the files that it touches. `{7}` in a message becomes the hash of the
    commit at that place in the list. Returns the hashes.
    """
    hashes = []
    command = ["git", "fast-import", "--quiet"]
    with subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as git:
        for number, (message, files) in enumerate(commits):
            data = re.sub(r"\{(\d+)\}", lambda cited: hashes[int(cited[1])], message).encode()
            content = str(number)
            lines = [
                f"commit refs/heads/main\nmark :{number + 1}",
                f"committer tester <tester@example.invalid> {1_600_000_000 + number * 3600} +0000",
                f"data {len(data)}\n{data.decode()}",
                *(f"M 644 inline {path}\ndata {len(content)}\n{content}" for path in files),
                f"\nget-mark :{number + 1}\n",
            ]
            git.stdin.write("\n".join(lines).encode())
            git.stdin.flush()
            hashes.append(git.stdout.readline().decode().strip())
    assert git.returncode == 0
    subprocess.run(["git", "checkout", "--quiet", "--force", "main"], cwd=root, check=True)
    return hashes
