import itertools
import os

import pytest

from support import fakes, setups

_numbers = itertools.count()


@pytest.fixture(autouse=True)
def keys(home, monkeypatch):
    monkeypatch.setenv("MEM0_API_KEY", fakes.KEY)
    monkeypatch.setenv("SUPERMEMORY_API_KEY", fakes.KEY)
    monkeypatch.setenv("MEM0_TELEMETRY", "false")
    monkeypatch.setenv("MEM0_DIR", str(home / "mem0"))


@pytest.fixture(scope="session")
def openapi():
    return setups.supermemory_openapi()


@pytest.fixture
def mem0():
    with fakes.Mem0Server() as server:
        yield server


@pytest.fixture
def hosted(repo):
    from hardwon.plugin import Workspace
    from hardwon_mem0._backend import import_mem0

    import_mem0(Workspace(repo.root))  # Slow once, which no test's deadline should feel.
    with fakes.Mem0Hosted() as server:
        yield server


@pytest.fixture
def supermemory(openapi):
    import supermemory  # noqa: F401

    with fakes.Supermemory(openapi) as server:
        yield server


@pytest.fixture(params=["mem0", "hosted", "supermemory"])
def service(request, openapi):
    """Each of the three protocols in turn."""
    server = request.getfixturevalue(request.param)
    server.name = server.entry()["provider"]
    return server


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder that this process and its children import from."""
    folder = tmp_path / "site"
    folder.mkdir()
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    return folder


@pytest.fixture
def plugin(site):
    """Install a provider with the given methods, and return its name."""

    def install(methods, top=""):
        name = f"third{next(_numbers)}"
        setups.install_plugin(
            site,
            name,
            "import os, sys, time\nfrom hardwon import *\n"
            f"{top}\n"
            f"class Provider:\n    name = {name!r}\n"
            "    def __init__(self, workspace, settings): self.root = workspace.root\n"
            + "".join(f"    {line}\n" for line in methods.splitlines())
            + "@hookimpl\ndef hardwon_providers(): return [Provider]\n",
        )
        return name

    return install
