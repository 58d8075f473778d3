import json
import subprocess
import sys

import pytest
import regex
from hypothesis import given, settings, strategies as st

from hardwon_plugins.guards.pattern_words import needed_words
from hardwon_plugins.guards.session import GuardSession

PIECES = [*"ab|()?*+.^$]{}", "ab", r"\b", r"\(", r"\|", "\\\\", r"\x61", "[a|]", "[^]b]", "[(]"]
PIECES += ["{0,2}", "{0}", "{,1}", "{2}", "{e<=1}", "(?i)", "(?x) ", "(?!", "(?:", "[[:alpha:]]"]
PIECES += [r"\.", r"\]", "\xa8"]
TEXTS = ["", "a", "b", "A", "AB", "ab", "ba", "aa", "bb", "a b", "(", "|", "\\", "]", "a(", "c"]
TEXTS += [".", "a.", "(a", "a]", "\xa8", "a\xa8"]


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (r"\beval\(", [["eval("]]),
        (r"colou?r\s*=\s*(red|blue)|\.paint\b", [["colo", "r"], [".paint"]]),
        ("(?i)eval", [[]]),
    ],
)
def test_the_words_of_a_pattern_are_those_that_every_match_holds(pattern, words):
    assert needed_words(pattern) == words


@settings(max_examples=2_000)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join))
def test_no_text_that_a_pattern_matches_lacks_its_words(pattern):
    try:
        compiled = regex.compile(pattern)
    except regex.error:
        return
    for text in filter(compiled.search, TEXTS):
        assert any(all(word in text for word in words) for words in needed_words(pattern)), text


def test_an_edit_without_a_guards_words_does_not_load_the_engine(repo):
    repo.lesson("no-eval", "Requests are parsed.", guards=[{"forbid": r"\beval\("}])
    script = "from hardwon_plugins.hosts.hook import HookRun; HookRun().respond(['claude'])"
    command = [sys.executable, "-c", f"{script}; import sys; print('regex' in sys.modules)"]

    def loads_it(text):
        call = {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": text}}
        event = json.dumps({"hook_event_name": "PreToolUse", "session_id": "s"} | call)
        return subprocess.check_output(command, input=event, cwd=repo.root, text=True).strip()

    assert loads_it("retrieval(x)") == "True"
    assert loads_it("evaluate(x)") == "False"


@pytest.mark.parametrize(
    ("line", "is_denied", "is_parsed"),
    [
        ("git push origin main", False, False),
        ("git push -u origin main", False, True),
        ("git push -uf origin main", True, True),
        ("git push '--force'", True, True),
    ],
)
def test_a_command_is_parsed_only_if_it_may_hold_a_guards_flag(repo, line, is_denied, is_parsed):
    repo.lesson("no-force", "History is shared.", guards=[{"command": "git push --force|-f"}])
    session = GuardSession(repo.root, "s")
    assert bool(session.table().for_command(line)) == is_parsed
    assert session.before_command(line).deny == is_denied
