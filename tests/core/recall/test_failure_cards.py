"""Failure cards come back for a similar task, file or error, until they retire."""

from datetime import UTC, datetime, timedelta

import pytest

from support import ids

ERROR = "TypeError: unsupported operand for +: 'Decimal' and 'float'"


@pytest.fixture
def card(repo, memory):
    repo.write("src/quote.py", "def quote():\n    return 1\n")
    repo.write("tests/test_quote.py", "def test_quote():\n    assert 1\n")
    repo.write("src/requirements.txt", "httpx\n")
    repo.write("uv.lock", "version = 1\n")
    return record(memory)


def record(memory, **fields):
    fields = {"files": ["src/quote.py", "tests/test_quote.py"], "run": "run-7"} | fields
    return memory.remember(
        ERROR, title="Add a fuel surcharge", type="failure", confidence="medium", **fields
    )


def rulings(memory):
    """What the rules say of each card that is recalled."""
    hits = memory.recall("fuel surcharge").hits
    return [[why for why in hit.why if why.startswith(("warn:", "block:"))] for hit in hits]


def days_to_live(card):
    return round((datetime.fromisoformat(card.expires) - datetime.now(UTC)) / timedelta(days=1))


def test_a_card_comes_back_for_a_similar_task_or_its_file(memory, card):
    assert (card.origin.run, card.confidence) == ("run-7", 0.6)
    assert ids(memory.recall("change the surcharge on fuel")) == [card.id]
    assert ids(memory.recall(files="src/quote.py")) == [card.id]
    assert ids(memory.recall("translate the docs", files="README.md")) == []


def test_a_card_lives_thirty_days_unless_it_or_the_config_says_otherwise(repo, memory, card):
    assert days_to_live(card) == 30
    assert days_to_live(record(memory, run="a", ttl="2d")) == 2
    repo.write(".hardwon/config.yml", "failures: {ttl: 7d}")
    assert days_to_live(record(memory, run="b")) == 7
    repo.write(".hardwon/config.yml", "failures: {ttl: never}")
    assert record(memory, run="c").expires is None
    assert memory.remember("A plain note.").expires is None


def test_an_expired_card_is_not_recalled(memory):
    record(memory, ttl=timedelta(seconds=-1))
    assert rulings(memory) == []


def test_a_card_retires_when_its_code_changes_and_not_when_it_is_reformatted(repo, memory, card):
    repo.write("src/quote.py", "def quote():  # A comment.\r\n\r\n    return 1\r\n")
    assert rulings(memory) == [[]]
    repo.write("src/quote.py", "def quote():\n    return 2\n")
    result = memory.recall("fuel surcharge", explain=True)
    assert result.hits == ()
    assert "invalidated: src/quote.py has changed" in dict(result.suppressed)[card.id]
    assert memory.session().tail(error=ERROR) == ""


def test_a_card_retires_when_its_file_is_deleted(repo, memory, card):
    (repo.root / "src/quote.py").unlink()
    assert rulings(memory) == []


def test_a_failure_that_happens_again_revives_its_card(repo, memory, card):
    repo.write("src/quote.py", "def quote():\n    return 2\n")
    assert record(memory).id == card.id
    assert rulings(memory) == [[]]


def test_a_card_recorded_from_a_subfolder_watches_the_right_file(repo, memory):
    repo.write("src/quote.py", "x = 1\n")
    fields = ("--type", "failure", "--file", "quote.py", "--cwd", repo.root / "src")
    repo.run("remember", "Fuel surcharge broke.", *fields)
    assert rulings(memory) == [[]]
    repo.write("src/quote.py", "x = 2\n")
    assert rulings(memory) == []


@pytest.mark.parametrize("path", ["tests/test_quote.py", "uv.lock", "src/requirements.txt"])
def test_a_changed_test_or_dependency_only_warns(repo, memory, card, path):
    repo.write(path, "version = 2\n")
    warning = f"warn: {path} has changed since this failed"
    assert rulings(memory) == [[warning]]
    assert warning in memory.session().tail(error=ERROR)


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("[{trigger: file_change, action: warn}]", ["warn"]),
        ("[{trigger: File_Signature_Change, action: Block}]", ["block"]),
        ("[{trigger: file_change, action: ignore}]", [""]),
        ("[{trigger: file_change, action: block, paths: [src/*]}]", ["block"]),
        ("[{trigger: file_change, action: block, paths: [lib/*]}]", []),
        ("[{trigger: test_change, action: block}]", []),
    ],
)
def test_the_config_sets_the_rules_and_no_ruling_changes_an_exit_code(
    repo, memory, card, rules, expected
):
    repo.write(".hardwon/config.yml", f"failures:\n  rules: {rules}\n")
    repo.write("src/quote.py", "def quote():\n    return 2\n")
    assert ["".join(said).partition(":")[0] for said in rulings(memory)] == expected
    repo.run("recall", "fuel surcharge", code=0)


@pytest.mark.parametrize(("by", "blocks"), [("person", 1), ("agent", 0)])
def test_an_agent_cannot_mark_its_own_card_as_blocking(memory, by, blocks):
    record(memory, tags="blocking", by=by)
    assert rulings(memory) == [["block: a person marked it so"] * blocks]


@pytest.mark.parametrize("section", ["{ttl: soon}", "{rules: [{trigger: rain}]}"])
def test_a_bad_setting_is_named(repo, section):
    repo.write(".hardwon/config.yml", f"failures: {section}")
    assert ".hardwon/config.yml: failures." in repo.run("list", code=1).stderr


@pytest.mark.parametrize(
    "output",
    [
        f"Exit code 1\nTraceback (most recent call last):\n  File 'x.py', line 9\n{ERROR}",
        "noise\n" * 50_000 + f"\x1b[31mE   {ERROR}\x1b[0m\n1 failed",
    ],
    ids=["traceback", "long and coloured"],
)
def test_a_commands_output_brings_its_card_once_and_no_other_lesson(memory, card, output):
    memory.remember(f"A note that quotes {ERROR}", files="x/*")
    memory.remember("KeyError: 'depot'", title="Read old scans", type="failure")
    session = memory.session()
    session.tail(error=output)
    assert session.sent == (card.id,)
    assert session.tail(error=output) == ""


@pytest.mark.parametrize(
    "output",
    [
        "Exit code 1\nTypeError: 'NoneType' object is not callable",
        "FAILED tests/test_quote.py::test_quote - AssertionError",
        "unsupported\noperand\nDecimal\nfloat",
        "bash: fuel: command not found",
    ],
)
def test_another_error_brings_nothing(memory, card, output):
    assert memory.session().tail(error=output) == ""
