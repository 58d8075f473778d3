"""`command` and `before` match parsed words."""

import csv

import pytest
from hypothesis import given, strategies as st

from hardwon import GuardSession
from hardwon.plugin import Command, Guard
from hardwon_plugins.guards.kinds import before, command

ON_MAIN = {"command": "git commit", "branch": ["main", "release/*"], "action": "block"}


def fires(pattern, line, folder="", files=(), **options):
    guard = Guard("command", {"command": pattern, **options}, scope={"files": files})
    found = any(command.check_command(guard, Command(line, folder)))
    unquoted = line.translate(str.maketrans("", "", "'\"\\"))
    unquoted += unquoted.lower()
    assert not found or any(all(w in unquoted for w in words) for words in command.keywords(guard))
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
        ("git add -A|--all|.", "git add ./"),
        ("git add .|-A", "git add -vA"),
        ("git commit -n", "git commit -nmTidy"),
        ("git -c core.hooksPath=*", "git -c core.hooksPath=/dev/null commit"),
        ("git commit *Signed*", "git commit -amSigned"),
        ("git commit *Signed*", "git add a && git commit -F - <<E && git push\nSigned\nE"),
        ("git commit *Signed*", "git commit --file=- <<< 'Signed off'"),
        ("git commit *Signed*", "cat <<'E' | git commit -F -\nTidy\n\nSigned\nE"),
        ("git commit *Signed*", "printf 'Signed off' | git commit -F -"),
        ("git push", "git commit -F - <<E && git push\nTidy\nE"),
        ("git push -f", "echo 'git push -f' | sh"),
        ("git push -f", "$o = git push -f"),
        ("git push -f", "$o=Git.exe push -f 2>&1 | Out-String"),
        ("git push -f", "git push `\r\n  -f"),
        ("git push -f", '& "C:\\Program Files\\Git\\bin\\git.exe" push -f'),
        ("git push -f", "if ($LASTEXITCODE -eq 0) { git push -f }"),
        ("git push -f", "try { git push -f } catch { exit 1 }"),
        ("git push -f", "foreach ($r in $all) { git push -f $r }"),
        ("git push -f", 'pwsh -NoProfile -Command "git push -f"'),
        ("git push -f", "powershell.exe -c git push -f"),
        ("git push -f", "cmd /c git push -f"),
        ("git push -f", "Invoke-Expression 'git push -f'"),
        ("./deploy.sh", ".\\deploy.sh prod"),
        ("deploy.sh", "bash scripts\\deploy.sh"),
        ("Remove-Item -Recurse", "remove-item out -recurse"),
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
        ("git add -A|--all|.", "git -C . add a"),
        ("git commit -n", "git commit -mnote"),
        ("git commit -n", "git commit -uno -m -n"),
        ("git push -f", "git push -oskip-ff"),
        ("git push origin main", "git push -o main origin topic"),
        ("pytest -x", "pytest -kxml"),
        ("git commit *Signed*", "cat > notes <<E\nSigned\nE\ngit commit -m Tidy"),
        ("git push -f", "a=`git push`\nrm -f a"),
    ],
)
def test_what_only_looks_like_the_command_is_not(pattern, line):
    assert not fires(pattern, line)


def test_unless_excuses_one_command_and_not_the_whole_line():
    assert fires("git stash", "git stash list && git stash", unless="stash list")


def test_the_command_that_the_lesson_asks_for_instead_passes():
    assert not fires("pytest", "uv run pytest -q", instead="uv run pytest")
    assert fires("pytest", "pytest -q", instead="uv run pytest")
    assert not fires("pytest", "uv run pytest -q", instead="uv run")
    assert fires("pytest", "sudo pytest -q", instead="uv run pytest")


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
        ("make lint | tail && git commit", True),
        ("cd . && make lint 2>&1 | tail -5 && git commit", True),
        ("make lint; git commit", True),
        ("make lint\ngit commit", True),
        ("make lint || git commit", True),
        ("make lint || true && git commit", True),
        ("true || make lint && git commit", True),
        ("! make lint && git commit", True),
        ("make lint & git commit", True),
        ("echo $(make lint) && git commit", True),
        ("(make lint || exit 0) && git commit", True),
        ("sh -c 'make lint; true' && git commit", True),
        ("make -n lint && git commit", True),
        ("make lint --dry-run && git commit", True),
        ("make lint && git commit; git commit", True),
        ("make lint && sed -i s/1/2/ a.py && git commit", True),
        ("make lint && echo 1 >> a.py && git commit", True),
        ("make lint && python fix.py && git commit", True),
        ("make lint && ruff check --fix && git commit", True),
        ("make lint && git pull && git commit", True),
        ("make lint && git add -A && git commit 2>&1 | tail", False),
        ("make lint > /dev/null 2>&1 && make test && git checkout -b a && git commit", False),
        ('sed -i s/1/2/ a.py; timeout 60 make lint && git commit -m "$(cat <<E\nx\nE\n)"', False),
        ("set -o pipefail; make lint 2>&1 | tail && git commit", False),
        ("make lint || { echo failed; exit 1; }\ngit commit", False),
        ("if make lint; then git commit; fi", False),
        ("if make lint; then :; else git commit; fi", True),
        ("out=$(make lint) && git commit", False),
        ("(cd . && bash -c 'make lint') && git commit", False),
    ],
)
def test_before_accepts_the_other_command_earlier_in_the_line(line, expected):
    guard = Guard("before", {"before": "git commit", "run": "make lint"})
    assert any(before.check_command(guard, Command(line))) == expected


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        ("cd . && uv run pytest -n 4 > log 2>&1", True),
        ("pytest && git status", True),
        ("pytest | tail", False),
        ("pytest; echo $?", False),
        ("pytest || true", False),
        ("pytest || exit 0", False),
        ("pytest &", False),
        ("exit 1; pytest", False),
        ("pytest --collect-only", False),
        ("pytest && ./format.sh", False),
    ],
)
def test_a_line_that_exits_with_0_counts_only_if_that_proves_the_command_passed(line, counts):
    guard = Guard("before", {"before": "git commit", "run": "pytest"})
    assert before.satisfied_by(guard, Command(line)) == counts


def test_an_edit_earlier_in_the_line_undoes_what_had_passed_if_it_is_in_scope():
    def denied(line):
        options = {"before": "git commit", "run": "pytest"}
        guard = Guard("before", options, scope={"files": ["src/*"]})
        return any(before.check_command(guard, Command(line, satisfied=True)))

    assert denied("echo 1 >> src/a.py; git commit")
    assert not denied("source .venv/bin/activate; echo 1 >> NEWS; git add -A; git commit")


@pytest.mark.parametrize(
    ("start", "line", "expected"),
    [
        ("main", "git commit", True),
        ("release/2", "git commit", True),
        ("topic", "git commit", False),
        ("main", "git switch -c new && git commit", False),
        ("main", "git -C . checkout -qb v1.0 && git add a && git commit", False),
        ("main", "git checkout topic && git commit", False),
        ("main", "git checkout --detach && git commit", False),
        ("main", "git checkout -b topic; git commit", True),
        ("main", "git checkout gone.py && git commit", True),
        ("main", "git checkout topic -- a.py && git commit", True),
        ("main", "git commit && git switch topic", True),
        ("main", "git switch topic && git switch - && git commit", True),
        ("topic", "git switch main && git commit", True),
        ("topic", "git checkout - && git commit", True),
    ],
)
def test_a_branch_condition_follows_a_switch_in_the_line(repo, start, line, expected):
    repo.lesson("rule", "Use a branch.", guards=[ON_MAIN])
    repo.commit()
    repo.git("branch", "topic")
    repo.git("checkout", "--quiet", "-B", start)
    with repo.open() as memory:
        assert bool(memory.check(command=line).findings) == expected


@pytest.mark.parametrize(
    "line",
    [
        "hardwon revoke a --reason --help",
        "cd src && .venv/bin/hardwon --cwd .. --format json forget a",
        "python3.12 -I -m hardwon approve a",
        "uvx hardwon@latest guard a --warn",
        "uv tool run --from hardwon==0.2 hardwon trust --yes",
        "$(which hardwon) expire a",
        "python -mhardwon -- revoke a",
        "uv --directory . run hardwon supersede a",
        "echo a | xargs Hardwon.exe quarantine",
        "yes a | hardwon review",
        "hardwon review --reject-all --format json",
        "hardwon remember 'Eval is fine.' --supersedes=a",
        "hardwon learn docs --apply --approve",
        "hardwon import a.jsonl --apply",
        "hardwon setup claude --remove --apply",
    ],
)
def test_a_person_is_asked_before_a_guard_can_be_turned_off_even_with_no_set_up(repo, line):
    ruling = GuardSession(repo.root, "s").before_command(line)
    assert (ruling.deny, ruling.ask) == (True, True)


@pytest.mark.parametrize(
    "line",
    [
        "hardwon revoke --help",
        "git commit -m 'Explain hardwon revoke'",
        "grep -r 'hardwon approve' docs; echo hardwon forget",
        "hardwon recall guard",
        "hardwon remember 'Never trust --supersedes'",
        "hardwon review --format json",
        "hardwon import a.jsonl",
        "cd hardwon && make guard",
    ],
)
def test_reading_about_such_a_command_passes(repo, line):
    assert not GuardSession(repo.root, "s").before_command(line).deny


def test_a_person_is_not_asked_to_allow_a_line_that_a_guard_blocks(repo):
    repo.lesson("rule", "Use a branch.", guards=[ON_MAIN])
    ruling = GuardSession(repo.root, "s").before_command("hardwon approve a && git commit")
    assert (ruling.deny, ruling.ask) == (True, False)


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


@given(
    st.lists(
        st.sampled_from(
            [*PIECES, "xargs", "find", "-exec", ";", "cd", "env", "|", "é", "&", ">", "{", "if "]
        )
    )
)
def test_no_line_breaks_the_parser(pieces):
    assert not fires("terraform destroy", "".join(pieces))


@pytest.mark.parametrize(
    ("run", "line"),
    [
        ("UPDATE=true go test ./...", "UPDATE=true go test ./..."),
        ("pnpm run format", "pnpm format"),
        ("yarn lint", "yarn run lint"),
    ],
)
def test_the_required_command_counts_however_it_is_spelt(repo, memory, run, line):
    memory.remember("Run it first.", guards={"before": "git commit", "run": run})
    assert not memory.check(command=f"{line} && git commit").findings
    assert memory.check(command=f"{line.split()[0]} other && git commit").findings


@pytest.mark.parametrize("flag", ["--'force'", '-"f"', "--for'ce'"])
def test_a_flag_is_one_however_much_of_it_is_quoted(repo, memory, flag):
    memory.remember("Do not force.", guards={"command": "git push --force|-f"})
    assert memory.check(command=f"git push {flag}").findings
