"""Real Mem0 on a PostgreSQL with pgvector, which these tests start and stop.

The server is the one in $PG_BIN, or else conda-forge's, which micromamba puts in .cache/.
"""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from hardwon.plugin import Workspace
from hardwon.testing import check_provider
from hardwon_mem0 import Mem0Provider
from support import setups
from support.fakes import refusing

pytestmark = pytest.mark.slow

PASSWORD = "-".join(["test", "passw0rd"])


def server_folder():
    if given := os.environ.get("PG_BIN"):
        return Path(given)
    prefix = setups.CACHE / "postgresql"
    if not (prefix / "bin/postgres").exists():
        if not shutil.which("micromamba"):
            pytest.fail("install micromamba, or set PG_BIN to a PostgreSQL that has pgvector")
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", prefix]
        subprocess.run([*create, "--channel", "conda-forge", "postgresql", "pgvector"], check=True)
    return prefix / "bin"


@pytest.fixture(scope="module")
def port():
    programs = server_folder()
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD, encoding="utf-8")
        if user:
            shutil.chown(folder, user)
        run = {"cwd": folder, "user": user, "stdout": subprocess.DEVNULL}
        login = ["--username=hardwon", "--pwfile=password", "--auth=scram-sha-256"]
        create = [programs / "initdb", "data", "--encoding=UTF8", "--locale=C", *login]
        subprocess.run(create, check=True, **run)
        address = ["-h", "127.0.0.1", "-p", str(port)]
        with subprocess.Popen(
            [programs / "postgres", "-D", "data", "-k", "", *address], **run
        ) as db:
            try:
                while subprocess.run([programs / "pg_isready", "--quiet", *address]).returncode:
                    assert db.poll() is None, "PostgreSQL did not start"
                    time.sleep(0.1)
                yield port
            finally:
                db.send_signal(signal.SIGINT)  # Unlike SIGTERM, this waits for no client.


@pytest.fixture(scope="module")
def model():
    return setups.embedding_model()


@pytest.fixture
def settings(port, model, home, monkeypatch):
    monkeypatch.setenv("LESSONS_PASSWORD", PASSWORD)
    config = {"host": "127.0.0.1", "port": port, "user": "hardwon"}
    return {
        "projectId": "shop",
        "embedder": {"provider": "onnx", "config": {"model": model}},
        "vectorStore": {
            "provider": "pgvector",
            "config": config | {"password_env": "LESSONS_PASSWORD"},
        },
    }


def test_two_hundred_lessons_are_kept_in_step(repo, settings, port):
    import psycopg

    def stored():
        login = {"user": "hardwon", "password": PASSWORD, "dbname": "postgres"}
        with psycopg.connect(host="127.0.0.1", port=port, **login) as db:
            return db.execute("SELECT count(*) FROM mem0").fetchone()[0]

    setups.configure(repo, {"provider": "mem0", **settings})
    setups.two_hundred_lessons(repo, stored)


def test_it_conforms(repo, settings):
    settings["vectorStore"]["config"]["collection_name"] = "conformance"
    provider = Mem0Provider(Workspace(repo.root), Mem0Provider.Settings(**settings))
    with contextlib.closing(provider):
        check_provider(provider)


def test_a_database_that_is_down_costs_one_warning(repo, settings):
    with refusing() as address:
        settings["vectorStore"]["config"]["port"] = int(address.rpartition(":")[2])
        setups.configure(repo, {"provider": "mem0", "timeout": 15, **settings})
        done = repo.spawn("recall", "uploads", "--external", timeout=120)
    assert done.returncode == 0
    assert len(done.stderr.splitlines()) == 1
    assert PASSWORD.encode() not in done.stderr
