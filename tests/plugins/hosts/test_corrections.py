import json

import pytest

from hardwon_plugins.hosts.corrections import NUDGE, nudge
from support import corrections


@pytest.mark.parametrize("prompt", corrections.FITTED)
def test_a_lasting_correction_gets_the_nudge(prompt):
    assert nudge(prompt) == nudge(prompt.upper().replace("'", "\u2019") + "\r\n") == NUDGE


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "never mind, carry on",
        "no, the other file",
        "why does it always fail on the second run?",
        "do we always use the cache here?",
        "I don't remember which error it was",
        "stop the server and run it again with -v",
        "we don't need that helper",
        "what does this mean:\n```\nerror: you must not call close twice\n```",
        "> Never call this from a signal handler\nexplain that comment",
        "Implement this plan. " + "Never skip a step. " * 50,
    ],
)
def test_an_ordinary_prompt_does_not(prompt):
    assert nudge(prompt) == ""


def test_the_hook_adds_the_nudge_and_stores_no_prompt(repo, home):
    def hook(prompt):
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": prompt}
        return repo.spawn("hook", "claude", stdin=json.dumps(payload).encode()).stdout

    answer = json.loads(hook("No, we never use zanzibar here."))
    assert answer["hookSpecificOutput"]["additionalContext"] == NUDGE
    assert hook("Add a retry to the zanzibar client.") == b""
    files = [file for top in (repo.root, home) for file in top.rglob("*") if file.is_file()]
    assert not [file for file in files if b"zanzibar" in file.read_bytes()]
