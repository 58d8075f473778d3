"""`python -m hardwon`. The commands are a client of the core, so they are found by entry point."""

from importlib.metadata import distribution

distribution("hardwon").entry_points.select(group="console_scripts")["hardwon"].load()()
