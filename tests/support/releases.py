"""Today's public names, arguments and flags, to compare with those of a release."""

import dataclasses
import importlib
import inspect
import shutil

import click

from hardwon_plugins.commands.app import app

PUBLIC = ("cli", "plugin", "remote", "results", "testing")
MODULES = ("hardwon", *(f"hardwon.{name}" for name in PUBLIC))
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


def within(old, new):
    """Whether `new` holds all of `old`. JSON may gain keys, and a message may say more."""
    if isinstance(old, dict):
        if "message" in old:
            new = new | {"message": new["message"][: len(old["message"])]}
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


def restore(released, repo, home):
    """Lay a release's store out in a scratch repository and home."""
    shutil.copytree(released / "code", repo.root / "src")
    shutil.copytree(released / "project", repo.root / ".hardwon")
    repo.commit()
    shutil.copytree(released / "private", repo.root / ".git/hardwon")
    shutil.copytree(released / "personal", home / "hardwon/memory")
