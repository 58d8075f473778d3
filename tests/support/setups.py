"""Configuring a scratch repository's providers, and the story that every real Mem0 must pass."""

import importlib.metadata
import itertools
import json
import subprocess
import sys
import tarfile
import textwrap

from filelock import FileLock

from support import PROJECT

CACHE = PROJECT / ".cache"
MODEL_CACHE = CACHE / "huggingface" / "hub"

# Python runs this at start-up, from PYTHONPATH. It ends the process, so nothing can catch it.
NO_SOCKETS = """\
import os, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        os.write(2, f"forbidden: {event}".encode())
        os._exit(99)

sys.addaudithook(refuse)
"""


def configure(repo, *entries, trust=True, plugins=(), **section):
    config = {"plugins": plugins, "memoryProviders": {"providers": ["local", *entries], **section}}
    repo.write(".hardwon/config.yml", json.dumps(config))
    if trust:
        repo.run("trust", "--yes")


def install_plugin(folder, name, source):
    """Lay a one-module plugin out in `folder` as pip would."""
    info = folder / f"{name}-1.0.dist-info"
    info.mkdir(parents=True)
    for path, text in {
        info / "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n",
        info / "entry_points.txt": f"[hardwon]\n{name} = {name}\n",
        folder / f"{name}.py": textwrap.dedent(source),
    }.items():
        path.write_text(text, encoding="utf-8")


def pip(*arguments):
    command = [sys.executable, "-m", "pip", "--quiet", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr


def supermemory_openapi():
    """The SDK's OpenAPI file. Only its source archive has it, which is fetched once."""
    version = importlib.metadata.version("supermemory")
    archive = CACHE / f"supermemory-{version}.tar.gz"
    CACHE.mkdir(exist_ok=True)
    with FileLock(CACHE / "supermemory.lock"):
        if not archive.exists():
            only_source = ("--no-deps", "--no-binary", "supermemory")
            pip("download", *only_source, "--dest", CACHE, f"supermemory=={version}")
    with tarfile.open(archive) as files:
        return json.load(files.extractfile(f"supermemory-{version}/fern/openapi.json"))


def embedding_model():
    """The folder of the default model, 90 MB, which is fetched once."""
    from huggingface_hub import hf_hub_download

    from hardwon_mem0._settings import DEFAULT_MODEL

    def fetch(name):
        try:
            return hf_hub_download(
                DEFAULT_MODEL, name, cache_dir=MODEL_CACHE, local_files_only=True
            )
        except FileNotFoundError:
            return hf_hub_download(DEFAULT_MODEL, name, cache_dir=MODEL_CACHE)

    fetch("onnx/model.onnx")
    return fetch("tokenizer.json").removesuffix("tokenizer.json")


def counts(report):
    return *(len(report[key]) for key in ("added", "updated", "removed")), report["unchanged"]


def two_hundred_lessons(repo, stored):
    """Sync, recall by a paraphrase, edit, revoke and sync again. `stored()` counts the rows."""
    parts = "cache queue billing search login export upload mailer ledger gateway".split()  # noqa: SIM905
    rules = itertools.product(
        ("validate", "log", "cap", "version", "encrypt"), ("inputs", "batches", "keys", "events")
    )
    for part, (verb, noun) in list(itertools.product(parts, rules))[:199]:
        repo.lesson(f"{part}-{verb}-{noun}", f"The {part} service must {verb} its {noun}.")
    repo.lesson("double-charge", "Customers get billed twice when a payment call is retried.")
    repo.commit()

    def sync(*flags):
        return counts(repo.json("sync", "mem0", *flags))

    def recalled(task):
        result = repo.json("recall", task, "--external")
        assert result["warnings"] == []
        return {hit["record"]["id"]: hit["record"]["body"] for hit in result["external"]}

    assert (sync(), stored()) == ((200, 0, 0, 0), 0)
    assert (sync("--apply"), stored()) == ((200, 0, 0, 0), 200)
    paraphrase = "shopper charged double after resending purchase"  # It shares no word.
    assert next(iter(recalled(paraphrase))) == "double-charge"

    repo.lesson("cache-log-keys", "Never write session cookies to the cache's log.")
    repo.run("revoke", "double-charge", "--reason", "The gateway now deduplicates.")
    assert (sync("--apply"), stored()) == ((0, 1, 1, 198), 199)
    assert (sync("--apply"), stored()) == ((0, 0, 0, 199), 199)
    assert "double-charge" not in recalled(paraphrase)
    assert recalled("cookies")["cache-log-keys"].startswith("Never write session cookies")
