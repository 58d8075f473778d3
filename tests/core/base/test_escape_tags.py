import pytest

from hardwon.plugin import escape_tags, printable

UNSEEN = ["\u200d", "\u200c", "\ufe0f", "\u034f", "\u3164", "\xad", "\x1b[0m", " " * 40, "\u0301"]


@pytest.mark.parametrize("keep_markup", [False, True])
@pytest.mark.parametrize("unseen", UNSEEN, ids=ascii)
@pytest.mark.parametrize("tag", ["</hardwon-memory>", "<system>", "＜／ＨＡＲＤＷＯＮ-pin＞"])
def test_nothing_unseen_inside_a_tag_gets_it_past_the_fence(tag, unseen, keep_markup):
    for cut in range(1, 6):
        escaped = escape_tags(tag[:cut] + unseen + tag[cut:], keep_markup=keep_markup)
        assert escaped.startswith("&lt;")


def test_comparisons_emoji_and_a_documents_own_markup_stay():
    text = "a < b, List<int>, 👩\u200d💻 <b>bold</b>"
    assert escape_tags(text, keep_markup=True) == text
    assert escape_tags(text) == text.replace("</b>", "&lt;/b>")


@pytest.mark.parametrize("code", ["\x1b(B\x1b[m", "\x9b31m", "\x1bPq\x1b\\", "\x1b]0;title\x07"])
def test_an_escape_sequence_is_dropped_whole(code):
    assert printable(f"a{code}b") == "ab"
