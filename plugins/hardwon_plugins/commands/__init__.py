"""The command line: a plain client of the Python API."""

import gc
import io
import os
import sys


def main() -> None:
    if sys.getfilesystemencoding() == "ascii" and "utf8" not in sys._xoptions:
        # Python could open no file with a non-ASCII name, and git's names are UTF-8.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        # A hook runs on every prompt and must always exit 0, so it bypasses click.
        gc.disable()  # It ends so soon that garbage collection would only slow it down.
        from hardwon_plugins.hosts.hook import main as hook

        hook(sys.argv[2:])
        return
    gc.set_threshold(50_000)  # A command makes many objects and few cycles.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")

    from hardwon_plugins.commands.app import app
    from hardwon_plugins.commands.isolation import run_isolated

    # Under a locale that is not UTF-8, bytes that it cannot decode arrive as surrogates.
    arguments = [
        a.encode("utf-8", "surrogateescape").decode("utf-8", "replace") for a in sys.argv[1:]
    ]
    run_isolated(lambda: app(arguments, prog_name="hardwon"))
