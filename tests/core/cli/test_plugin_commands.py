"""Commands that come from a third party's `hardwon_commands`."""

import itertools
import sys

import pytest

from support.setups import configure, install_plugin

_numbers = itertools.count()


@pytest.fixture
def commands(site):
    """Install a plugin whose hook returns `returned`, and return its name."""

    def install(returned, top=""):
        name = f"commands{next(_numbers)}"
        source = (
            "import click\nfrom hardwon import *\nfrom hardwon.cli import LazyCommand\n"
            "def says(name): return click.Command(name, callback=lambda: click.echo(f'{name}!'))\n"
            f"{top}\n@hookimpl\ndef hardwon_commands(): return {returned}\n"
        )
        install_plugin(site, name, source)
        return name

    return install


def test_a_configured_plugins_command_is_listed_and_runs(repo, commands):
    configure(repo, plugins=[commands("[says('hello')]")], trust=False)
    assert "Plugins:\n  hello" in repo.run("--help").stdout
    assert repo.run("hello").output == "hello!\n"


def test_the_config_is_found_when_cwd_follows_the_command(repo, commands, tmp_path):
    top = (
        "from hardwon.cli import command\nwhere = command('where')(lambda s: print(s.memory.root))"
    )
    configure(repo, plugins=[commands("[where]", top)], trust=False)
    elsewhere = type(repo).create(tmp_path / "elsewhere")
    assert elsewhere.run("where", f"--cwd={repo.root}").stdout == f"{repo.root}\n"


def test_a_built_in_command_imports_no_third_party(repo, commands):
    name = commands("[says('hello')]")
    configure(repo, plugins=[name], trust=False)
    assert repo.run("list").stderr == ""
    assert name not in sys.modules


def test_a_mistyped_command_imports_no_plugin_that_is_only_installed(repo, commands):
    name = commands("[says('hello')]")
    assert "`plugins:`" in repo.run("hello", code=2).stderr
    assert name not in sys.modules


@pytest.mark.parametrize(
    ("returned", "top", "cause"),
    [
        ("[]", "import absent_library", "absent_library"),
        ("[]", "raise SystemExit(3)", "SystemExit"),
        ("1 / 0", "", "ZeroDivisionError"),
        ("['hello']", "", "without name"),
        ("[says('recall')]", "", 'its command "recall" is ignored'),
    ],
)
def test_a_faulty_plugin_costs_one_warning(repo, commands, returned, top, cause):
    configure(repo, plugins=[commands(returned, top), commands("[says('hello')]")], trust=False)
    for arguments in (["--help"], ["hello"]):
        result = repo.run(*arguments)
        (warning,) = result.stderr.splitlines()
        assert cause in warning
        assert "hello" in result.stdout
    assert repo.json("recall", "anything")["hits"] == []


def test_a_lazy_command_that_cannot_load_costs_one_warning(repo, commands):
    returned = "[LazyCommand('late', 'absent_library'), says('hello')]"
    configure(repo, plugins=[commands(returned)], trust=False)
    result = repo.run("--help")
    assert (result.stderr.count("warning"), "hello" in result.stdout) == (1, True)
    assert "absent_library" in repo.run("late", code=2).stderr


def test_a_command_that_crashes_prints_one_line(repo, commands):
    returned = "[click.Command('crash', callback=lambda: 1 / 0)]"
    configure(repo, plugins=[commands(returned)], trust=False)
    (line,) = repo.run("crash", code=1).stderr.splitlines()
    assert line.startswith('error: command "crash" failed (ZeroDivisionError')


def test_a_hook_of_a_later_version_is_ignored(repo, commands):
    top = "@hookimpl\ndef hardwon_of_the_future(anything): raise SystemExit"
    configure(repo, plugins=[commands("[says('hello')]", top)], trust=False)
    assert repo.run("hello").output == "hello!\n"
