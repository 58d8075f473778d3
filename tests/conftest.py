"""Every test runs in a scratch home, with git's own settings out of reach."""

import os

import pytest
from hypothesis import HealthCheck, settings

from support import SHARED, Repo

pytest_plugins = ["support.provider_fixtures"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

AMBIENT = ("GIT_", "XDG_", "HARDWON_", "REASONIX_", "CLAUDE_", "CODEX_", "MEM0_", "SUPERMEMORY_")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(AMBIENT)]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("HARDWON_HOME", str(folder / "hardwon"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (folder / ".gitconfig").write_text(
        "[user]\nname = tester\nemail = tester@example.invalid\n[init]\ndefaultBranch = main\n",
        encoding="utf-8",
    )
    return folder


@pytest.fixture
def repo(tmp_path):
    """An empty git repository."""
    return Repo.create(tmp_path / "repo")


@pytest.fixture
def memory(repo):
    with repo.open() as opened:
        yield opened


@pytest.fixture
def shared():
    """The folder of third-party samples, which is not part of the project."""
    if not SHARED.is_dir():
        pytest.skip("needs the third-party samples in ../shared")
    return SHARED
