"""The `init` command."""

import os

from hardwon.cli import Shell, command
from hardwon.plugin import Report, write_atomic

_FILES = {
    ".hardwon/memory/.gitkeep": "",
    ".hardwon/config.yml": """\
# hardwon's settings. Every key is optional.
#
# areas:                        # beside api, ui, database, auth, config, test, source and docs
#   billing: ["services/billing/*"]
# plugins: []                   # third-party plugins to load
# memoryProviders:
#   providers: [local, history] # history adds commits to every recall
""",
}
_NEXT_STEP = (
    "Next: run `hardwon setup claude --apply` (or codex, gemini, copilot, cursor), "
    'and ask your agent to "learn from this repository\'s history".'
)


@command("init", examples="hardwon init")
def init(shell: Shell) -> None:
    """Create .hardwon/, where the team's lessons are kept."""
    workspace = shell.memory.workspace
    root = workspace.root
    workspace.require_inside(".hardwon/memory")
    # A config of ours would take the place of the one that CodeDecay users already have.
    others = (".codedecay/config.*", "codedecay.config.*", ".hardwon/config.yaml")
    has_config = any(any(root.glob(pattern)) for pattern in others)
    has_config = has_config or workspace.is_skipped(".hardwon/config.yaml")
    created = []
    for name, content in _FILES.items():
        exists = os.path.lexists(root / name) or workspace.is_skipped(name)
        if not exists and not (content and has_config):
            write_atomic(root / name, content)
            created.append(name)
    if problem := workspace.why_ignored(".hardwon/memory/new-lesson.md"):
        shell.warn(problem)
    summary = f"Created .hardwon/ in {root}." if created else ".hardwon/ is set up already."
    shell.emit(Report("init", {"created": created}, summary, hint=_NEXT_STEP))
