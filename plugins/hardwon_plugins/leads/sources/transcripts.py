"""Finding this repository's Claude Code and Codex transcripts, and reading what the user said.

The formats are internal to the hosts, so any line that is not recognised is skipped.
"""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hardwon.plugin import Workspace, detect_encoding
from hardwon_plugins.compat.reasonix.provider import claude_home
from hardwon_plugins.learners.json_path import Object, at, objects_at, text_at

_MAX_LINE = 1024 * 1024  # A longer line holds an image or a tool's output.
_MAX_PROMPT = 4000  # A longer prompt is a plan or a pasted log.
_MAX_CONTEXT = 5000
# Who speaks, by the type of a line of Claude Code or of an event of Codex.
_SPEAKERS = {"user": "user", "assistant": "agent", "usermessage": "user", "agentmessage": "agent"}
_REJECTED = re.compile(r"(?s)The user doesn't want to proceed.{0,400}?the user said:\s*(.+)")
# Text that a host or hardwon puts into the user's turn.
_INJECTED_BLOCK = re.compile(r"(?s)<(hardwon[\w-]*|system[-_]\w+|ide_\w+)\b.*?(?:</\1>|\Z)")
_INJECTED_PROMPT = re.compile(
    r"<[a-z]+[_-]|<skill|\[Request interrupted|# AGENTS\.md|Caveat:|This session is being continued"
    r"|\w+ hook (?:feedback|error)|(?i:hardwon:)|You are turning this repository's past"
)


class Turn(NamedTuple):
    """Something that the user typed.

    Attributes:
        before: What the agent last said or, if `rejected`, the tool call that the user refused.
        path: The file that the agent last worked on.
    """

    text: str
    host: str
    time: str
    before: str
    path: str
    rejected: bool = False


def find_transcripts(workspace: Workspace) -> list[Path]:
    """Return the transcripts of the sessions that were started inside the repository."""
    codex = Path(os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex"))
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(workspace.root))[:200]
    paths = [*claude_home().glob(f"projects/{slug}*/*.jsonl"), *codex.glob("sessions/**/*.jsonl")]
    # A slug also matches a sibling such as `shop-old`, so the folder in the file decides.
    return [path for path in sorted(paths) if _started_inside(path, workspace.root)]


def looks_like_transcript(head: str) -> bool:
    return head.lstrip().startswith("{") and bool(
        re.search(r'"(?:parentUuid|sessionId)": ?|"type": ?"session_meta"', head)
    )


def read_turns(path: Path) -> Iterator[Turn]:
    """Yield the user's own words, reading one line at a time."""
    said, call, file = "", "", ""
    for row in _rows(path):
        if row.get("isSidechain") or row.get("isMeta") or row.get("isCompactSummary"):
            continue
        speaker, host, text = _message(row)
        if speaker == "agent":
            said = text[-_MAX_CONTEXT:] or said
            for block in objects_at(row, "message.content"):
                if block.get("type") == "tool_use":
                    file = text_at(block, "input.file_path") or file
                    target = text_at(block, "input.command", "input.file_path")
                    call = f"{text_at(block, 'name')} {target[:_MAX_CONTEXT]}"
        elif speaker == "user":
            replies = [(reply, True) for reply in _replies_to_rejected_calls(row)]
            for words, rejected in [(text, False), *replies]:
                if own := _own_words(words):
                    before = call if rejected else said
                    yield Turn(own, host, text_at(row, "timestamp"), before, file, rejected)


def _message(row: Object) -> tuple[str, str, str]:
    """Return who speaks in a line (`user`, `agent` or nobody), the host, and the text."""
    if (kind := text_at(row, "type")) != "event_msg":
        return _SPEAKERS.get(kind, ""), "Claude Code", _text_of(at(row, "message.content"))
    event = text_at(row, "payload.type")
    event = text_at(row, "payload.item.type") if event == "item_completed" else event
    text = text_at(row, "payload.message") or _text_of(at(row, "payload.item.content"))
    return _SPEAKERS.get(event.replace("_", "").lower(), ""), "Codex", text


def _text_of(content: object) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, (text_at(block, "text") for block in content)))
    return content if isinstance(content, str) else ""


def _replies_to_rejected_calls(row: Object) -> Iterator[str]:
    for block in objects_at(row, "message.content"):
        if block.get("is_error") and (found := _REJECTED.match(_text_of(block.get("content")))):
            yield found[1].partition("\n\nNote: The user's next message")[0]


def _own_words(text: str) -> str:
    text = _INJECTED_BLOCK.sub("", text).strip()
    return "" if len(text) > _MAX_PROMPT or _INJECTED_PROMPT.match(text) else text


def _started_inside(path: Path, root: Path) -> bool:
    try:
        folders = (text_at(row, "cwd", "payload.cwd") for row in _rows(path))
        folder = next(filter(None, folders), "")
        return bool(folder) and Path(os.path.realpath(folder)).is_relative_to(root)
    except (OSError, ValueError):
        return False


def _rows(path: Path) -> Iterator[Object]:
    with path.open("rb") as start:
        encoding = detect_encoding(start.read(4096), whole=False) or "utf-8"
    with path.open(encoding=encoding, errors="replace") as file:
        while line := file.readline(_MAX_LINE):
            try:
                row = json.loads(line.lstrip("\ufeff"))
            except (ValueError, RecursionError):
                continue  # A torn line, or a piece of one that is too long.
            if isinstance(row, dict):
                yield row
