import gzip
import json

from support import Repo


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_export_then_import_gives_the_same_records(repo, memory, tmp_path):
    memory.remember("Use cents.", files=["pay/*"], severity="high", ttl="7d", checks=["a, b"])
    memory.remember("Only mine.", tier="private")
    memory.revoke(memory.remember("Wrong.").id, reason="it was")
    memory.remember("Hopeful.", by="agent", tier="project")
    repo.lesson("typed", "By hand.", ticket={"n": 7})
    other = Repo.create(tmp_path / "other")
    other.run("import", "-", "--apply", stdin=repo.run("export").stdout)
    assert other.json("list") == repo.json("list")
    assert other.json("import", "-", stdin=repo.run("export").stdout)["proposals"] == []


def test_personal_records_are_exported_only_on_request(repo, memory):
    memory.remember("I like tabs.", tier="personal")
    assert repo.run("export").stdout == ""
    assert "tabs" in repo.run("export", "--tier", "personal").stdout


def test_import_previews_and_is_keyed_by_id_alone(repo, memory):
    rows = lines({"id": "a", "title": "Same"}, {"id": "b", "title": "Same"})
    assert len(repo.json("import", "-", stdin=rows)["proposals"]) == 2
    assert memory.list() == []
    repo.run("import", "-", "--apply", stdin=rows)
    repo.run("import", "-", "--apply", stdin=lines({"id": "a", "title": "Other"}))
    assert [(r.id, r.title) for r in memory.list()] == [("a", "Other"), ("b", "Same")]


def test_a_bad_line_is_named_and_the_others_are_imported(repo, memory):
    repo.write("in.jsonl", '{"title": "One"}\n{"title": "Tw\n[]\n{"title": "Three"}\n')
    assert "in.jsonl:2: not valid JSON" in repo.run("import", "in.jsonl", "--apply", code=1).stderr
    assert sorted(record.title for record in memory.list()) == ["One", "Three"]


def test_an_id_cannot_become_a_path_or_a_name_that_windows_refuses(repo, memory):
    hostile = [
        "../../escape",
        "/etc/escape",
        "CON",
        "nul",
        "a:b*?",
        "dot.",
        "Case",
        "case",
        "é",
        "readme",
    ]
    repo.run("import", "-", "--apply", stdin=lines(*({"id": id, "title": "T"} for id in hostile)))
    assert sorted(record.id for record in memory.list()) == sorted(hostile)
    written = [path for path in repo.root.parent.rglob("*.md") if ".git" not in path.parts]
    assert {path.parent for path in written} == {repo.root / ".hardwon/memory"}
    stems = {path.stem.lower() for path in written}
    assert len(stems) == len(hostile)
    assert all(stem.replace("-", "").isalnum() and stem.isascii() for stem in stems)
    assert not stems & {"con", "nul"}


def test_real_lessons_keep_their_ids_and_dates(repo, memory, shared):
    lessons = json.loads(gzip.decompress((shared / "recall/curl.json.gz").read_bytes()))["lessons"]
    repo.run("import", "-", "--apply", stdin=lines(*lessons[::20]))
    assert {r.id: r.created for r in memory.list()} == {
        x["id"]: x["created"] for x in lessons[::20]
    }


def test_half_a_surrogate_pair_in_a_bad_value_is_only_a_warning(repo, memory):
    event = {"id": "a", "kind": "incident", "title": "Retry", "confidence": "\ud800"}
    repo.write(".codedecay/memory.json", json.dumps({"version": 1, "learningEvents": [event]}))
    assert "memory.json" in memory.recall("retry").warnings[0]


def test_learn_points_exported_records_to_import(repo):
    lines = '{"body": "Use cents."}\n{"body": "Retry once."}\n'
    assert "hardwon import" in repo.run("learn", "-", stdin=lines, code=1).stderr
