"""Every write reads a scope, and redacts, in the same way."""

from support.fixes import commit_fix


def test_a_bare_name_that_exists_at_the_root_means_only_that_file_or_folder(repo, memory):
    for path in ("a.py", "data.py", "gen/x.py", "generic.py"):
        repo.write(path, "1\n")
    repo.commit()
    record = repo.json("remember", "Generated.", "--file", "a.py", "--protect", "--block")["record"]
    assert record["files"] == ["/a.py"]
    repo.write("data.py", "2\n")
    assert repo.json("check")["findings"] == []
    repo.write("a.py", "2\n")
    assert [each["path"] for each in repo.json("check", code=1)["findings"]] == ["a.py"]

    edited = memory.edit(record["id"], files=["/a.py", "gen", "!data.py", "auth", "*.py"])
    assert edited.files == ("/a.py", "/gen", "!/data.py", "auth", "*.py")


def test_the_configs_patterns_redact_the_reason_of_a_skip_that_is_the_first_call(repo):
    repo.write(".hardwon/config.yml", "redact: ['ACME-[0-9]+']\n")
    commit_fix(repo)
    lead = repo.json("leads")["leads"][0]["id"]
    with repo.open() as memory:
        assert not memory.tools().call("skip_lead", {"lead": lead, "reason": "ACME-4711"}).is_error
    stored = (repo.root / ".git/hardwon/.leads/done" / lead).read_text("utf-8")
    assert "skipped" in stored
    assert "4711" not in stored
