"""`command` and `before` match parsed words."""

import csv

import pytest
from hypothesis import given, strategies as st

from hardwon.plugin import Command, Guard
from hardwon_plugins.guards.kinds import before, command


def fires(pattern, line, folder="", files=(), **options):
    guard = Guard("command", {"command": pattern, **options}, scope={"files": files})
    found = any(command.check_command(guard, Command(line, folder)))
    unquoted = line.translate(str.maketrans("", "", "'\"\\"))
    assert not found or all(word in unquoted for word in command.keywords(guard)[0])
    return found


def test_every_shared_line_is_judged_as_labelled(shared):
    with (shared / "guards/commands.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))

    def judged(row):
        unless = {"unless": row["unless"]} if row["unless"] else {}
        return "yes" if fires(row["command"], row["line"].replace("\\n", "\n"), **unless) else "no"

    assert len(rows) >= 30
    assert [row for row in rows if judged(row) != row["fires"]] == []


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        ("git reset --hard", "/usr/bin/git -c a=b reset HEAD~1 --hard"),
        ("git reset --hard", 'sudo -u ci env A=1 timeout 5m g"it" reset "--hard"'),
        ("git reset --hard", "git reset >/dev/null --hard"),
        ("git reset --hard", "git reset \\\n  --hard"),
        ("git reset --hard", "eval 'git reset --hard'"),
        ("git reset --hard", "bash <<'EOF'\ngit reset --hard\nEOF"),
        ("git reset --hard", 'echo "$(git reset --hard)"'),
        ("git push --force|-f", "git push -uf origin topic"),
        ("git add .", "git add a.py ."),
        ("rm -rf", "ls | xargs -n 1 -I {} rm -fr {}"),
        ("npm|yarn install|add", "yarn add left-pad"),
        ("pip install", "python -m pip install x"),
        ("pytest", "uv run --with x pytest -q"),
        ("make deploy", "make -j2 build deploy"),
        ("kubectl delete --context prod", "kubectl --context=prod delete pod a"),
        ("terraform apply -auto-approve", "terraform apply -auto-approve"),
    ],
)
def test_the_command_is_found(pattern, line):
    assert fires(pattern, line)


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        ("git reset --hard", "git reset --soft HEAD~1; echo git reset --hard"),
        ("git reset --hard", "git reset --hard --help"),
        ("git stash", "git --no-pager log stash"),
        ("git commit -n", 'git commit -m"done now"'),
        ("git commit --no-verify", 'git commit -m "--no-verify"'),
        ("git push -f", "git push -- -f"),
        ("rm -rf", "rm -f a; ls -r"),
        ("rm", "command -v rm; git rm a"),
        ("pip install", "uv pip install x"),
        ("go test -r", "go test -run One"),
    ],
)
def test_what_only_looks_like_the_command_is_not(pattern, line):
    assert not fires(pattern, line)


def test_unless_excuses_one_command_and_not_the_whole_line():
    assert fires("git stash", "git stash list && git stash", unless="stash list")


def test_the_command_that_the_lesson_asks_for_instead_passes():
    assert not fires("pytest", "uv run pytest -q", instead="uv run pytest")
    assert fires("pytest", "pytest -q", instead="uv run pytest")


def test_a_scoped_guard_does_not_hold_in_a_folder_beside_its_own():
    def npm(line, folder=""):
        return fires("npm install", line, folder, files=["web/*"])

    assert npm("cd web/app && npm install")
    assert npm("(cd api; ls); npm install")
    assert not npm("cd api && npm install")
    assert not npm("npm install", "api")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git commit -m x", True),
        ("git commit -m x && make lint", True),
        ("make test lint && git commit -m x", False),
        ("git status", False),
    ],
)
def test_before_accepts_the_other_command_earlier_in_the_line(line, expected):
    guard = Guard("before", {"before": "git commit", "run": "make lint"})
    assert any(before.check_command(guard, Command(line))) == expected


PIECES = [
    "git",
    " ",
    "push",
    "-f",
    "'",
    '"',
    "$(",
    ")",
    "`",
    "\\",
    "\n",
    "<<",
    "sh -c",
    "\0",
    "\ud800",
]


@given(st.lists(st.sampled_from([*PIECES, "xargs", "find", "-exec", ";", "cd", "env", "|", "é"])))
def test_no_line_breaks_the_parser(pieces):
    assert not fires("terraform destroy", "".join(pieces))
