"""A session sends a lesson when a prompt concerns it, and otherwise nothing."""

import pytest

from support.prompts import CONCERNING, SMALL_TALK, STORES, UNRELATED

# These concern a lesson, but share only one word with it.
ONE_WORD = (
    "add a webhook for refunds",
    "write a migration",
    "persist the login token between launches",
    "translate the settings screen into German and Japanese",
)


def stock(repo, lessons):
    for name, text in lessons.items():
        title, _, body = text.partition("\n")
        repo.lesson(f"lesson-{name}", body or title, title=title)


def tail(memory, prompt, **more):
    return memory.session(instructions=False).tail(prompt, **more)


@pytest.mark.parametrize("store", STORES)
def test_five_lessons_are_sent_when_they_fit_and_only_then(repo, memory, store):
    stock(repo, STORES[store])
    own = [(name, prompt) for name, prompt in CONCERNING if name in STORES[store]]
    missed = [prompt for name, prompt in own if f"lesson-{name}" not in tail(memory, prompt)]
    assert len(set(missed).difference(ONE_WORD)) <= 1, missed
    assert [prompt for prompt in ONE_WORD if tail(memory, prompt)] == []
    assert [prompt for prompt in SMALL_TALK if tail(memory, prompt)] == []
    others = [*UNRELATED, *(prompt for name, prompt in CONCERNING if name not in STORES[store])]
    answered = [prompt for prompt in others if tail(memory, prompt)]
    assert len(answered) <= 1, answered


def test_a_single_lesson_is_enough_to_tell(repo, memory):
    stock(repo, {"webhooks": STORES["shop"]["webhooks"]})
    assert "idempotent" in tail(memory, "Please add retries to the webhook handler when you can.")
    assert tail(memory, "Please add a dark mode when you can.") == ""


def test_a_word_that_every_lesson_holds_still_counts(repo, memory):
    stock(repo, {number: f"Payout retries, rule {number}" for number in range(40)})
    assert "Payout retries" in tail(memory, "please fix the payout retry logic")


def test_small_talk_is_silent_even_where_a_lesson_uses_its_words(repo, memory):
    stock(repo, {"loop": "Continue after a failed test\nThanks to this, the run looks good."})
    assert [prompt for prompt in SMALL_TALK if tail(memory, prompt)] == []


def test_one_word_of_the_trade_is_no_shared_subject(repo, memory):
    stock(repo, {"limits": "Rate limiting is per API key", "release": "Release on Mondays only"})
    assert tail(memory, "write docs for the public API") == ""
    assert "Rate limiting" in tail(memory, "let people rotate an API key")
    assert tail(memory, "how do we release?") == ""


def test_a_word_among_many_paths_is_no_shared_subject(repo, memory):
    stock(repo, STORES["mobile"])
    prompt = (
        "email a monthly invoice to every merchant, with a logo, a barcode, a signature, the "
        "taxes, the discounts, the freight, the currency, the deadline and the bank's address"
    )
    repo.lesson("sweep", "Mind the licence.", files=[f"{n}/merchant/invoice.py" for n in range(20)])
    assert tail(memory, prompt) == ""
    repo.lesson("sweep", "Mind the licence.", files=["merchant/invoice.py"])
    assert "licence" in tail(memory, prompt)


def test_a_kind_of_file_is_no_shared_subject(repo, memory):
    repo.lesson("app", "Round half up.", files=["src/app.py", "src/app.ts"])
    assert [tail(memory, f"edit {name}") for name in ("out.py", "src/out.ts")] == ["", ""]


def test_a_withheld_lesson_opens_no_door_for_a_weak_one(repo, memory):
    repo.lesson("old", "Payout webhooks retry with exponential backoff.", expires="2001-01-01")
    repo.lesson("weak", "Backoff is logged.", title="Logging")
    assert tail(memory, "payout webhooks retry with exponential backoff") == ""


def test_scope_alone_is_enough(repo, memory):
    repo.lesson("pay", "Round half up.", files=["src/pay.py"])
    assert "Round half up" in tail(memory, "continue", files=["src/pay.py"])


def test_prompts_in_other_languages_are_judged_alike(repo, memory):
    stock(repo, {"zh": "修改后必须验证用户身份", "de": "Die Zahlung ist nicht idempotent"})
    assert "必须验证" in tail(memory, "请帮我看一下登录接口，验证用户身份的逻辑好像有问题")
    assert tail(memory, "请把首页的颜色换成蓝色") == ""
    assert tail(memory, "die Farbe ist nicht gut") == ""
