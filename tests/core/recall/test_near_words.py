"""Abbreviations and misspellings find the words that they stand for."""

import pytest

LESSONS = {
    "auth": "Authentication tokens expire hourly.",
    "kube": "Kubernetes restarts unhealthy pods.",
    "retry": "Payout retries need an idempotency key.",
    "category": "Every category has a slug.",
}


@pytest.fixture(autouse=True)
def lessons(memory):
    for text in LESSONS.values():
        memory.remember(text, files="elsewhere/*")


def titles(memory, task):
    return [hit.record.title.rstrip(".") + "." for hit in memory.recall(task).hits]


@pytest.mark.parametrize(
    ("typed", "lesson", "word"),
    [
        ("auth", "auth", "authentication"),
        ("kube", "kube", "kubernetes"),
        ("kuberentes", "kube", "kubernetes"),
        ("ukbernetes", "kube", "kubernetes"),
        ("kubernnetes", "kube", "kubernetes"),
        ("authenticaton", "auth", "authentication"),
        ("authentcation", "auth", "authentication"),
        ("idampotency", "retry", "idempotency"),
    ],
)
def test_a_near_word_finds_the_lesson_and_the_reason_names_both_words(memory, typed, lesson, word):
    assert titles(memory, typed) == [LESSONS[lesson]]
    assert f"text matches {word} (near {typed})" in memory.recall(typed).hits[0].why


def test_an_exact_match_in_a_body_comes_before_a_near_one_in_a_title(memory):
    memory.remember("Proxies strip headers.\n\nThat includes the auth header, among many others.")
    assert titles(memory, "auth") == ["Proxies strip headers.", LESSONS["auth"]]


def test_an_exact_word_outweighs_a_corrected_one(memory):
    assert titles(memory, "kuberentes slug") == [LESSONS["category"], LESSONS["kube"]]


def test_a_word_that_a_lesson_has_is_not_corrected(memory):
    memory.remember("Brokens are a brand.")
    memory.remember("Brokers are slow.")
    assert titles(memory, "brokers") == ["Brokers are slow."]


@pytest.mark.parametrize("task", ["pots", "kxbxrnetes", "au", "日本語", "ñandú"])
def test_a_short_or_distant_word_finds_nothing(memory, task):
    assert titles(memory, task) == []


def test_a_session_speaks_for_a_long_misspelling_but_not_for_a_guess_alone(memory):
    assert "Kubernetes" in memory.session().tail("why does kuberentes restart that?")
    assert memory.session().tail("my cat") == ""
    assert memory.session().tail("tokes") == ""


def test_a_lesson_about_the_file_comes_before_a_guessed_word(memory):
    memory.remember("Amounts are whole cents.", files="src/pay.py")
    first, second = memory.recall("kube", files=["src/pay.py"]).hits
    assert "cents" in first.record.title
    assert "Kubernetes" in second.record.title


def test_a_word_that_left_with_its_lesson_is_no_longer_a_correction(memory):
    gone = [memory.remember(f"Batching is {speed}.") for speed in ("slow", "costly")]
    memory.remember("Patching is risky.\n\nSo is botching it.")
    assert len(titles(memory, "bxtching")) == 2
    for record in gone:
        memory.forget(record.id)
    assert titles(memory, "bxtching") == ["Patching is risky."]
