"""Remember the repository in which a session began, and which of hardwon's entries hear of it."""

import os
import time

from hardwon.kernel import Markers
from hardwon.plugin import Workspace
from hardwon_plugins.hosts.events import Event
from hardwon_plugins.hosts.host import string
from hardwon_plugins.hosts.paths import nearest_folder

# Each tells one event from the next of its kind, in some host.
_EVENT_IDS = ("tool_use_id", "timestamp", "prompt_id", "turn_id")


def noted_origin(workspace: Workspace, id: str) -> str:
    """Return the root of the repository in which a session began, or "" if none is known."""
    return str(Markers(workspace.home / ".cache", id).get("origin") or "")


def origin(event: Event) -> str:
    """Return that repository's root, or "". If this is the first event, it is noted.

    It is kept in the user's folder, which is slow to find, and so copied to each checkout.
    """
    here, id = Workspace(nearest_folder(event.cwd)), event.shared_id
    near, starts = Markers(here.cache, id), string(event.payload, "source") not in ("", "compact")
    if not starts and (root := near.get("origin")):
        return str(root)
    everywhere = Markers(here.home / ".cache", id)
    if starts or not (root := noted_origin(here, id)):
        launched = event.host.name == "claude" and os.environ.get("CLAUDE_PROJECT_DIR")
        own = Workspace(nearest_folder(launched)) if launched else here
        root = str(own.root) if own.git_dir else ""
        everywhere.prune()
        everywhere.put("origin", value=root)
    if here.git_dir:
        near.put("origin", value=root or str(here.root))
    return str(root)


def is_ours_to_answer(event: Event, *, bundled: bool) -> bool:
    """Return False for the bundle outside git, and for the second entry that hears of an event.

    Settings do not show which entries a host really runs, so the bundle and a set-up race for each.
    """
    here, id, payload = Workspace(nearest_folder(event.cwd)), event.shared_id, event.payload
    if bundled and not (here.git_dir or noted_origin(here, id)):
        return False
    starts, ids = event.kind == "start", [string(payload, k) for k in _EVENT_IDS]
    if not (here.git_dir and (starts or any(ids))):
        return True
    markers = Markers(here.cache, id)
    markers.first_time("entry", bundled)
    if not (starts or markers.get("entry", not bundled)):
        return True
    facts = [payload.get("source"), payload.get("tool_input"), payload.get("stop_hook_active")]
    key = (event.name, event.session, next(filter(None, ids), time.time() // 60), facts)
    if markers.first_time(*key) or not (markers.get(*key) and markers.get("entry", not bundled)):
        return True
    markers.delete(*key)
    return False
