"""The two promises: programs written against the first release work, and its stores open.

Nothing under tests/fixtures/0.1 may change. A later release adds a folder of its own.
"""

import dataclasses
import importlib
import inspect
import json
import shutil

import click

from hardwon_plugins.commands.app import app
from support import PROJECT

RELEASED = PROJECT / "tests/fixtures/0.1"
MODULES = ("hardwon", "hardwon.plugin", "hardwon.remote", "hardwon.results", "hardwon.testing")
HIDDEN = ("memory", "memory-import", "memory-learn")


def parameters(name, function):
    """A line for each way to pass an argument, and for each that may be left out."""
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        place = f" at {position}" if each.kind is each.POSITIONAL_OR_KEYWORD else ""
        optional = "" if each.default is each.empty else " optional"
        yield f"{name}({each.name}{place}{optional})"


def python_surface():
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            yield path
            if inspect.isfunction(value):
                yield from parameters(path, value)
            elif inspect.isclass(value):
                yield from members(path, value)


def members(path, cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("hardwon")]
    fields = (
        [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    )
    for name in {*fields, *(name for base in ours for name in vars(base))}:
        if not name.startswith(("_", "model_")):
            yield f"{path}.{name}"
            if inspect.isfunction(member := inspect.getattr_static(cls, name, None)):
                yield from parameters(f"{path}.{name}", member)


def command_surface(path="hardwon", command=app):
    yield path
    for parameter in command.params:
        if isinstance(parameter, click.Option):
            yield from (f"{path} {flag}" for flag in parameter.opts)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in (*command.list_commands(context), *(HIDDEN if command is app else ())):
            yield from command_surface(f"{path} {name}", command.get_command(context, name))


def surface():
    return {*python_surface(), *command_surface()}


def test_every_released_name_argument_and_flag_is_still_there():
    released = set((RELEASED / "surface.txt").read_text("utf-8").splitlines())
    assert sorted(released - surface()) == []


def within(old, new):
    """Whether `new` holds all of `old`. JSON may gain keys."""
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


def test_a_store_of_the_first_release_opens_whole(repo, home):
    shutil.copytree(RELEASED / "code", repo.root / "src")
    shutil.copytree(RELEASED / "project", repo.root / ".hardwon")
    repo.commit()
    shutil.copytree(RELEASED / "private", repo.root / ".git/hardwon")
    shutil.copytree(RELEASED / "personal", home / "hardwon/memory")
    for command, released in json.loads((RELEASED / "answers.json").read_bytes()).items():
        assert within(released, repo.json(*command.split())), command
