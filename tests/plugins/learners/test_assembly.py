"""The steps from a document to a lesson's body, each on its own."""

import pytest

from hardwon_plugins.learners.documents import incident
from hardwon_plugins.learners.documents.assembly import (
    Paragraph,
    Sentence,
    assemble,
    label_sentences,
)
from hardwon_plugins.learners.documents.outline import Block
from hardwon_plugins.learners.documents.sections import Parts, part_of

OPENING = Paragraph("", 100, ["summary"])


def numbered(*rows):
    return [Sentence(number, *row) for number, row in enumerate(rows)]


@pytest.mark.parametrize(
    ("heading", "part"),
    [
        ("2. Probable root cause", "cause"),
        ("Incident overview", "summary"),
        ("Next steps and learnings", "lesson"),
        ("How will we avoid this?", "action"),
        ("Slack transcript", "aside"),
        ("How mail is sent", None),
    ],
)
def test_a_heading_labels_its_section(heading, part):
    assert part_of(heading, incident.PARTS) == part


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("The root cause was a lock.", "root"),
        ("This was caused by a lock.", "cause"),
        ("It was not caused by the lock.", "guess"),
        ("We left because it was late.", "reason"),
        ("We rolled back.", "fix"),
        ("Locks must time out.", "rule"),
        ("The queue holds mail.", "plain"),
    ],
)
def test_a_cue_labels_its_sentence(text, label):
    parts = Parts("", {"summary": [Block("text", text)]}, frozenset(), 0)
    assert label_sentences(parts, incident.CUES) == [Sentence(0, text, "summary", label)]


def test_a_paragraph_takes_its_first_source_with_sentences_and_none_is_used_twice():
    sentences = numbered(("Mail failed.", "summary", "cause"), ("A lock.", "summary", "cause"))
    cause = Paragraph("Cause", 100, ["cause", "summary: cause"])
    assert assemble(sentences, OPENING, cause) == {"": "Mail failed.", "Cause": "A lock."}


def test_a_preferred_sentence_is_kept_with_the_one_that_it_refers_to():
    sentences = numbered(
        ("Some long history of the queue.", "cause", "plain"),
        ("A job ran twice.", "cause", "plain"),
        ("This held the lock.", "cause", "root"),
    )
    cause = Paragraph("Cause", 45, ["cause"], prefer=["root"])
    assert assemble(sentences, OPENING, cause) == {"Cause": "A job ran twice. This held the lock."}
