"""People read a hit's reasons in plain words, and programs get the released strings."""

import pytest

import hardwon
from hardwon import Hit, Recall, Record

WHY = ("a.py holds its anchor a.py::main", "memory-learning-influenced")


def rendered(repo, format):
    hit = Hit(Record(id="main", title="Keep main short"), why=WHY)
    with hardwon.open(repo.root) as memory:
        return memory.render(Recall(hits=(hit,)), format)


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_people_get_the_reasons_in_plain_words(repo, format):
    assert "anchored to main; approved in review" in rendered(repo, format)


@pytest.mark.parametrize("format", ["json", "sarif"])
def test_programs_get_the_released_reasons(repo, format):
    output = rendered(repo, format)
    assert all(reason in output for reason in WHY)
