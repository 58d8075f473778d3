"""The command line that a host's settings hold to run the hook."""

import os
import re
import shlex

# One line for a POSIX shell and for PowerShell, silent and successful where hardwon is missing.
# A shell sees an empty `…`, hides "not found", exits, and takes the rest for a comment.
# PowerShell skips from <# to #>, and its trap catches "not found".
_ENDING = " `# <#` 2>/dev/null; exit 0 #>; trap { exit 0 }; exit 0"
_POSIX_ENDING = " 2>/dev/null || true"  # What release 0.1 wrote.
_PROGRAM = r"""(?:& )?((?:'[^']*|[^\s']*)hardwon(?:\.exe)?'?)"""
_OURS = re.compile(rf"{_PROGRAM} hook \w+(?:{re.escape(_ENDING)}|(?: 2>\S+)?(?: \|\| true)?)")
_ANY = re.compile(r"""hardwon(?:\.exe)?['"]? hook """)


def hook_line(program: str, host: str, *options: str) -> str:
    """Return the line that runs a host's hook with `program`."""
    quoted = shlex.quote(program)
    # PowerShell runs a quoted path only after `&`. Claude Code prefers Git Bash to it.
    call = "& " * (quoted != program and os.name == "nt" and host != "claude")
    return f"{call}{quoted} hook {' '.join([host, *options])}{_ENDING}"


def program_of(line: str) -> str:
    """Return the program of a line that `setup` wrote, or "" for any other line."""
    found = _OURS.fullmatch(line)
    return found[1].strip("'") if found else ""


def runs_hook(line: str) -> bool:
    """Return whether a line runs the hook, in a form of the user's or of `setup`."""
    return bool(_ANY.search(line))


def is_outdated(line: str) -> bool:
    """Return whether `setup` wrote a line in the form that PowerShell cannot parse."""
    return bool(program_of(line)) and line.endswith(_POSIX_ENDING)
