"""A lesson from a commit names whole files, but is sent only for the code that it is about."""

import pytest

PATH = "src/pay.py"
CODE = (
    """\
# Zahlungen für Händler
class PayoutDesk:
    def send_payout(self):
        return 1

    def add_tax(self):
        return 2
"""
    + "\nledger_row = 0" * 9
)
STORY = (
    "PayoutDesk.send_payout wrote a ledger_row before it had checked the retry_token, so sellers "
    "were paid twice whenever the bank answered late. Support noticed on a Monday, after several "
    "merchants had phoned about their balances, and finance spent the afternoon on refunds. The "
    "token is now checked first, and the row is written afterwards."
)


@pytest.fixture
def learned(repo):
    repo.write(PATH, CODE)
    origin = {"source": "commit 0123456789ab"}
    repo.lesson(
        "twice", STORY, title="Duplicate transfers", type="regression", files=[PATH], origin=origin
    )
    repo.lesson("by-hand", "Money is in cents.", files=[PATH])
    repo.commit()


def sent(memory, *prompt, **event):
    session = memory.session()
    session.tail(*prompt, **event)
    return set(session.sent)


def commented(repo, base="HEAD"):
    return {hit["record"]["id"] for hit in repo.json("pull-request", "--diff", base)["hits"]}


@pytest.mark.parametrize(
    ("old", "new", "due"),
    [
        ("return 1", "return 3", {"twice"}),
        ("return 2", "return retry_token", {"twice"}),
        ("return 2", "return 3", set()),
        ("return 2", "return ledger_row", set()),
    ],
)
def test_an_edit_brings_it_for_its_function_or_a_rare_name(repo, memory, learned, old, new, due):
    repo.write(PATH, CODE.replace(old, new))
    assert sent(memory, files=PATH, edited=True) == commented(repo) == {"by-hand", *due}


def test_a_read_brings_only_the_lesson_that_a_person_scoped(memory, learned):
    assert sent(memory, files=PATH, read=True) == {"by-hand"}


def test_a_task_on_its_subject_brings_it_for_any_part_of_the_file(repo, memory, learned):
    task = "Log duplicate transfers"
    assert sent(memory, task, files=PATH) == {"by-hand", "twice"}
    repo.write(PATH, CODE.replace("return 2", "return 3"))
    repo.commit(task)
    assert commented(repo, "HEAD~1") == {"by-hand", "twice"}


def test_a_few_words_of_a_long_account_do_not_bring_it(memory, learned):
    assert sent(memory, "show merchants their balances") == set()
    assert sent(memory, "sellers get paid twice when the bank answers late") == {"twice"}
