"""Without a `projectId`, the part of the service that is used follows the repository."""

from hardwon.plugin import Workspace
from hardwon.remote import default_scope
from support import Repo
from support.setups import configure, counts


def scope(repo):
    return default_scope(Workspace(repo.root))


def clone(repo, folder, *flags):
    repo.git("clone", "--quiet", *flags, repo.root.as_uri(), folder)
    return Repo(folder)


def backend(folder, service, lesson, **settings):
    repo = Repo.create(folder / "backend")
    repo.lesson(lesson, f"Mind the {lesson}.")
    entry = {k: v for k, v in service.entry().items() if k not in ("projectId", "collection")}
    configure(repo, entry | settings)
    repo.commit()
    return repo, entry


def test_every_clone_has_the_same_name(repo, tmp_path):
    repo.commit()
    repo.commit()
    full, shallow = clone(repo, tmp_path / "a b"), clone(repo, tmp_path / "c", "--depth=1")
    assert scope(repo) == scope(full) == scope(shallow) == scope(clone(full, tmp_path / "d"))
    repo.git("remote", "add", "origin", "git@example.invalid:Team/shop.git")
    shallow.git("remote", "set-url", "origin", "https://me@example.invalid/team/shop")
    assert scope(repo) == scope(full) == scope(shallow)
    assert scope(repo).startswith("shop-")


def test_unrelated_repositories_with_one_folder_name_see_nothing_of_each_other(tmp_path, mem0):
    ours, _ = backend(tmp_path / "ours", mem0, "locks")
    theirs, _ = backend(tmp_path / "theirs", mem0, "dates")
    ours.run("sync", "mem0", "--apply")
    teammate = clone(ours, tmp_path / "mine")
    teammate.run("trust", "--yes")
    assert len(teammate.json("recall", "mind the locks", "--external")["external"]) == 1
    assert theirs.json("recall", "mind the locks", "--external")["external"] == []


def test_sync_takes_over_only_its_own_records_from_the_folders_name(tmp_path, service):
    old = {"projectId": "backend"}
    ours, entry = backend(tmp_path / "ours", service, "locks", **old)
    theirs, _ = backend(tmp_path / "theirs", service, "dates", **old)
    for each in (ours, theirs):
        each.run("sync", service.name, "--apply")
    configure(ours, entry)
    before = service.texts()
    assert '1 published record to move from "backend"' in ours.run("sync", service.name).stderr
    assert service.texts() == before
    assert counts(ours.json("sync", service.name, "--apply")) == (1, 0, 0, 0)
    assert service.texts() == before
    again = ours.json("sync", service.name)
    assert (counts(again), again["warnings"]) == ((0, 0, 0, 1), [])
    assert counts(theirs.json("sync", service.name)) == (0, 0, 0, 1)
