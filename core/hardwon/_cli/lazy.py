"""Commands that are imported only when they are used."""

import importlib

import click


class LazyCommand(click.Command):
    """A placeholder for the command of the same name in `module`, imported only when needed.

    `section` is its heading in `--help`. Any other command may have that attribute too.
    """

    def __init__(self, name: str, module: str, *, section: str = "", hidden: bool = False) -> None:
        super().__init__(name, hidden=hidden)
        self.module, self.section = module, section

    def load(self) -> click.Command:
        for value in vars(importlib.import_module(self.module)).values():
            if isinstance(value, click.Command) and value.name == self.name and value is not self:
                return value
        raise LookupError(f"{self.module} does not define it")


def lazy_commands(plugin: str, section: str, *places: str) -> list[LazyCommand]:
    """Return commands for one section of `--help`, or hidden ones if that is empty.

    A place is a module beside the module `plugin`, then its commands: `"records: list show"`.
    """
    return [
        LazyCommand(
            name, f"{plugin.rpartition('.')[0]}.{module}", section=section, hidden=not section
        )
        for module, _, names in (place.partition(":") for place in places)
        for name in names.split()
    ]
