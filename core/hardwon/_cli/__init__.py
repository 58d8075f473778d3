"""Shared code for built-in and third-party commands. Its public name is `hardwon.cli`."""
