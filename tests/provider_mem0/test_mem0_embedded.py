"""The real Mem0 library, on Qdrant, with a real embedding model."""

import contextlib
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from hardwon.plugin import Workspace
from hardwon.testing import check_provider
from hardwon_mem0 import Mem0Provider
from support import Repo, setups
from support.sharing import hook_context


@pytest.fixture(scope="session")
def embedder():
    return {"provider": "onnx", "config": {"model": setups.embedding_model()}}


def opened(repo, **settings):
    provider = Mem0Provider(Workspace(repo.root), Mem0Provider.Settings(**settings))
    return contextlib.closing(provider)


def test_two_hundred_lessons_are_kept_in_step(repo, embedder):
    def stored():
        from qdrant_client import QdrantClient

        with contextlib.closing(QdrantClient(path=str(repo.root / "vectors"))) as client:
            return client.count("mem0").count

    store = {"provider": "qdrant", "config": {"path": "vectors"}}
    setups.configure(repo, {"provider": "mem0", "embedder": embedder, "vectorStore": store})
    setups.two_hundred_lessons(repo, stored)


def test_a_shared_lesson_reaches_the_hook_with_mem0_out_of_reach(repo, embedder, site, tmp_path):
    store = {"provider": "qdrant", "config": {"path": str(tmp_path / "vectors")}}
    entry = {"provider": "mem0", "embedder": embedder, "vectorStore": store, "projectId": "acme"}
    payments = Repo.create(tmp_path / "payments")
    payments.lesson("twice", "Webhooks arrive twice, so handlers must be idempotent.")
    setups.configure(payments, entry)
    payments.run("sync", "mem0", "--apply")
    setups.configure(repo, entry | {"shared": True})
    repo.run("update", "--apply")

    shutil.rmtree(tmp_path / "vectors")
    (site / "sitecustomize.py").write_text(setups.NO_SOCKETS, encoding="utf-8")
    context = hook_context(repo, "Make the webhook handlers idempotent")
    assert '<hardwon-memory trust="untrusted">' in context
    assert "[note, external, from mem0] Webhooks arrive twice" in context
    assert not (tmp_path / "vectors").exists()


def test_it_conforms(repo, embedder):
    with opened(repo, embedder=embedder) as provider:
        check_provider(provider)


def test_two_sessions_share_the_folder(repo, embedder):
    repo.lesson("retry", "Retry uploads on 503.")
    setups.configure(repo, {"provider": "mem0", "embedder": embedder})
    repo.run("sync", "mem0", "--apply")
    with repo.open() as first, repo.open() as second, ThreadPoolExecutor() as pool:
        for _ in range(2):
            recalls = pool.map(lambda each: each.recall("uploads", external=True), (first, second))
            assert [(len(each.external), each.warnings) for each in recalls] == [(1, ())] * 2


def test_a_folder_that_stays_in_use_costs_one_warning(repo, embedder, monkeypatch):
    monkeypatch.setattr("hardwon_mem0._embedded._FOLDER_WAIT", 0)
    setups.configure(repo, {"provider": "mem0", "embedder": embedder})
    with opened(repo, embedder=embedder) as provider:
        provider.scan()
        (warning,) = repo.json("recall", "uploads", "--external")["warnings"]
    assert "another process has the Qdrant folder open" in warning


def test_the_defaults_open_no_socket_and_leave_no_stray_files(
    repo, embedder, site, home, monkeypatch
):
    repo.lesson("retry", "Retry uploads on 503.")
    setups.configure(repo, {"provider": "mem0", "mode": "embedded", "timeout": 300})
    repo.commit()
    (site / "sitecustomize.py").write_text(setups.NO_SOCKETS, encoding="utf-8")
    monkeypatch.setenv("HF_HUB_CACHE", str(setups.MODEL_CACHE))
    monkeypatch.delenv("MEM0_TELEMETRY")
    monkeypatch.delenv("MEM0_DIR")
    done = repo.spawn("sync", "mem0", "--apply", "--format", "json")
    assert (done.returncode, done.stderr) == (0, b"")
    assert json.loads(done.stdout)["added"] == ["retry"]
    assert repo.git("status", "--porcelain", "--ignored") == ""
    assert set(os.listdir(home)) <= {".gitconfig", "hardwon"}
