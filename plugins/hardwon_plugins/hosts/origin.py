"""Remember the repository in which a session began. Later payloads may not name it."""

import os

from hardwon.kernel import Markers
from hardwon.plugin import Workspace
from hardwon_plugins.hosts.events import Event
from hardwon_plugins.hosts.host import Host, Payload, string
from hardwon_plugins.hosts.paths import nearest_folder


def session_id(host: Host, event: Event) -> str:
    """Return the name that a session shares with its subagents."""
    return f"{host.name}/{event.session.partition('/')[0]}"


def origin(host: Host, payload: Payload, event: Event) -> str:
    """Return that repository's root, or "". If this is the first event, it is noted.

    It is kept in the user's folder, which is slow to find, and so copied to each checkout.
    """
    here, id = Workspace(nearest_folder(event.cwd)), session_id(host, event)
    near, starts = Markers(here.cache, id), string(payload, "source") not in ("", "compact")
    if not starts and (root := near.get("origin")):
        return str(root)
    everywhere = Markers(here.home / ".cache", id)
    if starts or not (root := everywhere.get("origin")):
        launched = host.name == "claude" and os.environ.get("CLAUDE_PROJECT_DIR")
        own = Workspace(nearest_folder(launched)) if launched else here
        root = str(own.root) if own.git_dir else ""
        everywhere.prune()
        everywhere.put("origin", value=root)
    if here.git_dir:
        near.put("origin", value=root or str(here.root))
    return str(root)
