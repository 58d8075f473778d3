"""What CI services put around a tool's output, and which step gets the blame."""

import json

import pytest

ERROR = "src/pay.c:3:9: error: 'total' undeclared"
TITLE = "make check failed: src/pay.c: 'total' undeclared"
PYTEST = "FAILED tests/test_pay.py::test_refund - KeyError: 'id'"


def stamped(text, prefix=""):
    return "".join(f"{prefix}2026-03-01T10:00:00.1234567Z {x}\n" for x in text.splitlines())


def step(script, output, code=1):
    """A step as GitHub Actions logs it."""
    shown = "".join(f"\x1b[36;1m{line}\x1b[0m\n" for line in script.splitlines())
    verdict = f"##[error]Process completed with exit code {code}.\n" if code else ""
    head = f"##[group]Run {script.splitlines()[0]}\n{shown}shell: /usr/bin/bash -e {{0}}\n"
    return f"{head}env:\n  REGION: north\n##[endgroup]\n{output}\n{verdict}"


INSTALL = step("pip install .", "ERROR: a mirror is down, trying the next", 0)
CLEANUP = "Post job cleanup.\nfatal: not a git repository\nCleaning up orphan processes\n"
GITHUB = INSTALL + step("make check", ERROR, 2) + step("ls", "error: after the fact", 0) + CLEANUP
SERVICES = {
    "github": stamped(GITHUB),
    "github as saved on windows": stamped(GITHUB).replace("\n", "\r\n").encode("utf-16"),
    "github with a stray nul": stamped(GITHUB).replace("undeclared", "undeclared\0"),
    "github's web page": f"Run make check\n{ERROR}\nError: Process completed with exit code 2.",
    "gh": stamped(GITHUB.replace("\x1b", "^["), "build\tUNKNOWN STEP\t"),
    "gitlab": (
        "\x1b[0KRunning with gitlab-runner 17.0\nsection_start:1:step_script\r\x1b[0K\n"
        f"$ pip install .\nERROR: a mirror is down\n\x1b[32;1m$ make check\x1b[0;m\n{ERROR}\n"
        "Running after_script\n$ ./upload.sh\nerror: no token\nERROR: Job failed: exit code 2\n"
    ),
    "travis": f'$ make check\n{ERROR}\nThe command "make check" exited with 2.\n$ ls\na\n',
    "buildkite": (
        f"\x1b_bk;t=1\x07~~~ Running commands\n\x1b_bk;t=2\x07$ make check\n{ERROR}\n"
        "🚨 Error: The command exited with status 2\n~~~ Running global pre-exit hook\n$ ./tidy\n"
    ),
    "jenkins": (
        f"[2026-03-01T10:00:00.123Z] + make check\n[2026-03-01T10:00:01.123Z] {ERROR}\n"
        '[Pipeline] { (Deploy)\nStage "Deploy" skipped due to earlier failure(s)\n'
        "ERROR: script returned exit code 2\nGitHub has been notified\nFinished: FAILURE\n"
    ),
    "azure": stamped(f"[command]make check\n{ERROR}\n##[error]Bash exited with code '2'."),
    "codebuild": (
        f"[Container] 2026/03/01 10:00:00.1 Running command make check\n{ERROR}\n"
        "[Container] 2026/03/01 10:00:01.1 Command did not exit successfully make exit status 2"
    ),
    "circleci": f"#!/bin/bash -eo pipefail\nmake check\n{ERROR}\n\nExited with code exit status 2",
}


@pytest.fixture
def learn(repo, memory):
    def learn(log, **options):
        learned = memory.learn(repo.write("ci.log", log), **options)
        assert not learned.failed, learned.warnings
        return [proposal.record for proposal in learned.proposals]

    return learn


@pytest.mark.parametrize("service", SERVICES)
def test_the_failing_step_its_command_and_its_error_are_the_lesson(repo, learn, service):
    repo.write("src/pay.c", "int a;\nint b;\nint c = total;\n")
    (record,) = learn(SERVICES[service])
    assert (record.title, record.command) == (TITLE, "make check")
    assert "with exit code 2" in record.body
    assert (record.files, record.anchors) == (("src/pay.c",), ("src/pay.c:3",))


def test_gh_names_the_job_and_the_step_and_a_matrix_is_one_lesson(learn):
    failed = step("make check", ERROR)
    legs = [stamped(failed, f"build ({system})\tCompile\t") for system in ("linux", "mac")]
    (record,) = learn("".join([stamped(INSTALL, "docs\tInstall\t"), *legs]))
    assert record.title.startswith("Compile failed: ")
    assert "`Compile` of the job `build (linux)`" in record.body
    assert (record.command, record.created) == ("make check", "2026-03-01T10:00:00Z")


def test_a_group_that_a_script_put_around_its_output_is_read(learn):
    for ending in ("", "\n::endgroup::"):
        assert learn(f"::group::Run make check\n{ERROR}{ending}")[0].title == TITLE


def test_an_error_that_the_step_recovered_from_is_not_blamed(learn):
    output = "OSError: retrying\n" + "working\n" * 400 + "fatal: disk full"
    assert learn(step("./ci.sh", output))[0].title == "./ci.sh failed: fatal: disk full"


@pytest.mark.parametrize("column", ["", "build\tRun pip install .\t"])
def test_a_step_of_several_commands_is_not_named_after_the_first(learn, column):
    (record,) = learn(stamped(step("pip install .\nmake check", ERROR), column))
    assert record.title == "src/pay.c: 'total' undeclared"
    assert record.command == "pip install .\nmake check"


def logged(*messages):
    return "".join(f"    pay_test.go:7: {message}\n" for message in messages)


@pytest.mark.parametrize("lines", [1, 60])
@pytest.mark.parametrize("error", ["total = 0, want 5", "the basket is empty"])
@pytest.mark.parametrize(
    "layout",
    [
        "=== RUN   TestPay\n{}--- FAIL: TestPay (0.00s)\n",
        "--- FAIL: TestPay (0.00s)\n{}",
        "=== FAIL: shop TestPay (0.00s)\n{}",
        "=== RUN   TestPay\n=== RUN   TestPay/big\n{}=== NAME  TestPay\n    a_test.go:3: bye\n"
        "--- FAIL: TestPay (0.00s)\n    --- FAIL: TestPay/big (0.00s)\n",
    ],
)
def test_a_go_test_is_titled_by_its_first_error_not_by_its_logs(learn, layout, error, lines):
    before = ["starting a node"] * (lines if "want" in error else 1)
    output = logged(*before, error, *["cleanup: failed to stop a node"] * lines)
    (record,) = learn(step("go mod download\ngo test ./...", layout.format(output) + "FAIL"))
    assert record.title == f"TestPay failed: pay_test.go:7: {error}"


def test_a_failed_action_has_no_command(learn):
    action = "##[group]Run acme/upload@v4\nwith:\n  path: dist\n##[endgroup]\n"
    (record,) = learn(stamped(f"{action}##[error]No files were found\n{CLEANUP}"))
    assert (record.title, record.command) == ("acme/upload@v4 failed: No files were found", None)


def test_a_timeout_is_a_lesson_and_a_cancellation_is_not(learn):
    running = step("make e2e", "error: retrying", 0)
    (record,) = learn(running + "##[error]The action 'E2E' has timed out after 5 minutes.")
    assert "timed out after 5 minutes" in record.title
    assert learn(running + "##[error]The operation was canceled.\n" + CLEANUP) == []


def test_without_an_error_line_the_last_paragraph_is_shown(learn):
    (record,) = learn(step("./size.sh", "a.js 3 kB\nb.js 9 kB\n\nThe bundle is 2 kB over.\n"))
    assert record.title == "./size.sh failed with exit code 1"
    assert record.body.endswith("Its output ended with:\n\n    The bundle is 2 kB over.")


def test_the_same_failure_in_another_run_is_the_same_lesson(learn):
    def run(number):
        error = f"OSError: /tmp/build-{number}x/lock is held by {number} at 0x7f{number}"
        return step("make check", f"{'.' * number}\n{error}")

    assert learn(run(11), apply=True)[0].id == learn(run(22), apply=True)[0].id
    assert learn(step("make check", "OSError: disk full"))[0].id != learn(run(33))[0].id


@pytest.mark.parametrize(
    "log",
    [
        stamped(
            INSTALL + step("make lint || true", f"{ERROR}\nmake: *** [lint] Error 1", 0) + CLEANUP
        ),
        f"$ pytest\n{PYTEST}\n$ pytest --last-failed\n1 passed in 0.1s\nJob succeeded\n",
        'Traceback (most recent call last):\n  File "a.py", line 1\nOSError: x\n3 passed in 0.1s',
        "src/pay.c:3:9: warning: unused variable\n[100%] Built target pay\n",
        "● postgresql.service - PostgreSQL\n____ summary ____\n=== 3 passed in 0.1s ===\n",
        "=== PASSES ===\n____ test_pay ____\n=== 1 passed in 0.1s ===\n",
        "[chromium] › pay.spec.ts:3:5 › pays\nhello\n  1 passed (2.0s)\n",
        "ERROR: pip's dependency resolver does not know\nSuccessfully installed shop-1.0\n",
    ],
)
def test_a_green_log_gives_no_lesson_and_is_no_error(learn, log):
    assert learn(log) == []


@pytest.mark.parametrize(
    "text",
    [
        "Dear all,\nwe agreed that our\nerror handling was poor.\nRun away\nOK\n",
        f"Some notes.\n\n```\n{PYTEST}\n```\n",
        "rules:\n  - name: a\n    error: true\n",
        "time,level\n" + "2026-03-01 10:00:00,error\n" * 5,
    ],
)
def test_prose_and_data_are_an_unknown_format(repo, memory, text):
    assert "the format is unknown" in memory.learn(repo.write("notes", text)).warnings[0]


def test_a_failure_is_found_far_into_a_log_that_starts_with_nothing_known(learn):
    (record,) = learn(f"{'fetching one more package ' * 10}\n" * 1500 + PYTEST)
    assert record.title == "test_refund failed: KeyError: 'id'"


@pytest.mark.parametrize("format", ["text", "markdown", "prompt"])
def test_hardwons_own_report_in_a_log_gives_no_lesson(repo, learn, format):
    learn(step("make check", ERROR), apply=True, approve=True)
    report = repo.run("recall", "--file", "src/pay.c", "--format", format).stdout
    assert "undeclared" in report
    assert learn(stamped(f"Starting\nLoading\n{report}")) == []
    (record,) = learn(step("./ci.sh", report) + step("hardwon verify --check", report))
    assert "undeclared" not in record.title + record.body


def test_the_preview_of_learn_gives_no_lesson(repo, memory):
    preview = repo.run("learn", repo.write("ci.log", step("make check", ERROR))).stdout
    assert memory.learn(repo.write("preview.txt", preview)).proposals == ()


def test_pasted_credentials_are_in_no_file_and_no_output(repo, home):
    made_up, token, key = (
        "plainwords" + "nobodyknows",
        "gh" + "p_" + "a1B2" * 9,
        "MIIE" + "q7Zx" * 15,
    )
    edge = "RSA PRIVATE" + " KEY-----"
    script = f"export GITHUB_TOKEN={made_up}\n./deploy.sh"
    cut_through = f"fatal: {'x ' * 105}{token}"
    log = step(script, f"+ export GITHUB_TOKEN={made_up}\n{cut_through}\nfatal: {made_up}")
    log += step("./sign.sh", f"-----BEGIN {edge}\n" + f"{key}\n" * 60 + f"-----END {edge}\nno luck")
    result = repo.run("learn", "-", "--apply", "--approve", "--format", "json", stdin=stamped(log))
    assert len(json.loads(result.stdout)["proposals"]) == 2
    assert "stdin: redacted" in result.stderr
    recalled = repo.run("recall", "deploy sign").output
    files = [path for folder in (repo.root, home) for path in folder.rglob("*") if path.is_file()]
    everything = b"".join(map(type(home).read_bytes, files)) + (result.output + recalled).encode()
    assert not [x for x in (made_up, token[:12], key) if x.encode() in everything]


@pytest.mark.parametrize(
    ("machine", "expected"),
    [
        ("/home/runner/work/shop/shop/tools/gen.py", "tools/gen.py"),
        ("D:\\a\\shop\\shop\\tools\\gen.py", "tools/gen.py"),
        ("/builds/acme/shop/tools/gen.py", "tools/gen.py"),
        ("/Users/someone/code/shop/src/gen.py", "src/gen.py"),
        ("/srv/anywhere/known/file.py", "known/file.py"),
        ("/home/runner/work/shop/shop/old/setup.py", "old/setup.py"),
        ("/opt/env/lib/python3.12/site-packages/known/file.py", "known/file.py"),
        ("/home/someone/env/lib/python3.12/site-packages/other/setup.py", None),
    ],
)
def test_machine_paths_become_repository_paths(repo, learn, machine, expected):
    repo.write("known/file.py")
    repo.write("setup.py")
    frame = f'  File "{machine}", line 3, in main'
    (record,) = learn(f"Traceback (most recent call last):\n{frame}\nOSError: in {machine}.")
    assert record.files == ((expected,) if expected else ())
    assert (
        record.title == f"OSError: in {expected or 'lib/python3.12/site-packages/other/setup.py'}."
    )


def test_routes_and_urls_in_an_error_are_left_alone(learn):
    error = "OSError: GET /api/users/1 via https://example.invalid/home/a/b read /etc/hosts"
    assert learn(error)[0].title == error


def test_a_symlink_out_of_the_repository_is_not_read_for_an_anchor(repo, learn, tmp_path):
    (tmp_path / "outside.c").write_text("a\nb\nc\n", encoding="utf-8")
    (repo.root / "src").mkdir()
    (repo.root / "src/pay.c").symlink_to(tmp_path / "outside.c")
    assert learn(ERROR)[0].anchors == ()
