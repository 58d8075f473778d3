"""Learn, review, recall and guard a lesson in a copy of the example shop. Run by `make demo`."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HARDWON = [sys.executable, "-m", "hardwon"]
GIT = ["git", "-c", "user.name=demo", "-c", "user.email=demo@example.invalid"]


def say(text: str) -> None:
    print(f"\n# {text}", flush=True)


def hardwon(*arguments: str, exit_code: int = 0) -> None:
    print(f"$ hardwon {shlex.join(arguments)}", flush=True)
    code = subprocess.run([*HARDWON, *arguments]).returncode
    if code != exit_code:
        sys.exit(f"hardwon exited with {code}, where {exit_code} was expected")
    if code:
        print(f"(exit code {code})", flush=True)


def commit(message: str) -> None:
    subprocess.run([*GIT, "add", "--all"], check=True)
    subprocess.run([*GIT, "commit", "--quiet", "--message", message], check=True)


def story() -> None:
    subprocess.run([*GIT, "init", "--quiet", "--initial-branch=main"], check=True)
    commit("Open the shop")

    say("The team wrote a postmortem. hardwon proposes its lesson.")
    hardwon("learn", "docs/incidents", "--apply")

    say("A person approves it, and it becomes a Markdown file in git.")
    listed = subprocess.check_output([*HARDWON, "list", "--format", "json"])
    lesson = json.loads(listed)["records"][0]["id"]
    hardwon("approve", lesson, "--actor", "demo")
    commit("Keep the lesson of the admin incident")

    say("Months later, someone makes src/auth/session.py fall back to a default user.")
    session = Path("src/auth/session.py")
    code = session.read_text(encoding="utf-8")
    mistake = code.replace("raise Unauthorized", "return DEFAULT")
    session.write_text(mistake, encoding="utf-8")
    hardwon("recall", "--diff")

    say("They take it back. Advice can be overlooked, so the team gives the lesson a guard.")
    session.write_text(code, encoding="utf-8")
    guard = ("--forbid", r"return (DEFAULT|USERS\[)", "--instead", "raise Unauthorized", "--block")
    hardwon("guard", lesson, *guard)
    hardwon("approve", lesson, "--actor", "demo")
    commit("Guard against a fallback user")

    say("The mistake is made again, and `check` stops it: at a commit, in CI or in an agent.")
    session.write_text(mistake, encoding="utf-8")
    hardwon("check", exit_code=1)


def main() -> None:
    shop, start = Path(__file__).resolve().with_name("shop"), Path.cwd()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # Neither your own lessons nor your git settings take part.
        for name in [name for name in os.environ if name.startswith("GIT_")]:
            del os.environ[name]
        os.environ.update(HARDWON_HOME=f"{scratch}/home", GIT_CONFIG_GLOBAL=os.devnull)
        os.environ.update(REASONIX_STATE_HOME=f"{scratch}/home", HOME=scratch)
        os.chdir(shutil.copytree(shop, Path(scratch, "shop")))
        try:
            story()
        finally:
            os.chdir(start)


if __name__ == "__main__":
    main()
