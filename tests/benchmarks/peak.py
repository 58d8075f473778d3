"""The most memory that this process has held. `getrusage` would count its parent's too."""

import re
from pathlib import Path


def peak_memory():
    status = Path("/proc/self/status")
    if not status.exists():
        return "Linux only"
    kilobytes = re.search(r"VmHWM:\s*(\d+)", status.read_text(encoding="utf-8"))[1]
    return f"{int(kilobytes) / 1024:.0f} MB"
