"""How often the hook's nudge fires on lasting corrections, and on the real prompts of transcripts.

Name clones that have the branch `entire/checkpoints/v1` with --repo. Prompts are split in two by
their hash: the patterns were fitted on one half, and the other is held out.
"""

import json
import re
import subprocess
import zlib

from support import corrections

BRANCH = "entire/checkpoints/v1"
KEYWORDS = re.compile(r"(?i)\b(always|never|remember|from now on|don'?t|do not|stop)\b")
# What a host writes in the user's name, and never passes to a prompt hook.
HOST_TEXT = (
    *("<command-", "<local-command", "<bash-", "<environment_context", "<user_instructions"),
    *("<turn_aborted", "<skill>", "[Request interrupted", "This session is being continued"),
    "# AGENTS.md instructions",
)


def typed_text(entry):
    """Return the prompt in one line of a Claude Code, Codex or Copilot transcript, if any."""
    kind, payload = entry.get("type"), entry.get("payload") or {}
    if kind == "user" and not (entry.get("isMeta") or entry.get("isSidechain")):
        content = (entry.get("message") or {}).get("content") or ""
        if isinstance(content, list):
            return "\n".join(part.get("text", "") for part in content if isinstance(part, dict))
        return content
    if kind == "event_msg" and payload.get("type") == "user_message":
        return payload.get("message", "")
    return entry["data"].get("content", "") if kind == "user.message" else ""


def real_prompts(repo):
    git = ["git", "-C", str(repo)]
    refs = ["for-each-ref", "--count=1", "--format=%(refname)", f"refs/**/{BRANCH}"]
    ref = subprocess.check_output([*git, *refs], text=True).strip()
    listing = subprocess.check_output([*git, "ls-tree", "-r", ref], text=True) if ref else ""
    found = set()
    for blob in {line.split()[2] for line in listing.splitlines() if line.endswith("/full.jsonl")}:
        data = subprocess.run([*git, "cat-file", "blob", blob], capture_output=True, check=False)
        for line in data.stdout.splitlines():
            if b'"user' in line and b'"tool_result"' not in line:
                try:
                    found.add(typed_text(json.loads(line)).strip())
                except (ValueError, AttributeError):
                    continue
    return {text for text in found if text and not text.startswith(HOST_TEXT)}


def is_held_out(prompt):
    return zlib.crc32(prompt.encode("utf-8", "replace")) % 2 == 1


def main(repos=()) -> None:
    from hardwon_plugins.hosts.corrections import nudge

    prompts = set().union(*map(real_prompts, repos))
    sets = {
        "corrections, fitted": corrections.FITTED,
        "corrections, held out": corrections.HELD_OUT,
        "real prompts, fitted": [each for each in prompts if not is_held_out(each)],
        "real prompts, held out": [each for each in prompts if is_held_out(each)],
    }
    print("Targets: at least 75% of corrections, and at most 5% of real prompts")
    for name, texts in sets.items():
        if texts:
            ours, plain = (sum(bool(f(text)) for text in texts) for f in (nudge, KEYWORDS.search))
            print(
                f"  {name:23} {len(texts):5,}: hardwon {ours:4} ({ours / len(texts):5.1%}),"
                f" keywords {plain:4} ({plain / len(texts):5.1%})"
            )
