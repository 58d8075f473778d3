import json

import pytest

RULE = "We never log a whole request here, because its headers hold tokens."
NOTE = (
    "Sam and I talked it over. Exports must be written in chunks, because the proxy drops an idle "
    "connection, and src/export.py cannot know that it did.\n"
)


def comment(id, body, pull=1, user="lee", tie="MEMBER", **fields):
    return {
        "id": id,
        "body": body,
        "path": "src/export.py",
        "diff_hunk": "@@ -1 +1 @@\n+log(request)",
        "user": {"login": user},
        "author_association": tie,
        "html_url": f"https://github.example/o/r/pull/{pull}#discussion_r{id}",
    } | fields


@pytest.fixture
def leads(repo):
    repo.write("src/export.py")

    def run(content, name="in.json"):
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        return repo.json("leads", repo.write(name, text))["leads"]

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_comment_that_was_acted_on_is_a_lead_that_names_each_authors_tie(leads, encoding):
    comments = [
        comment(2, "Good catch, fixed.", user="kim", tie="NONE", in_reply_to_id=1),
        comment(1, RULE),
        comment(3, "Could this loop be a comprehension instead?"),
        comment(4, "Not done, as it reads worse.", user="kim", in_reply_to_id=3),
        comment(5, "Consider caching this value in a variable.", user="helper[bot]"),
        comment(6, "Done", user="kim", in_reply_to_id=5),
        comment(7, "This file must be closed on every path.", path="gone.py"),
        comment(8, "Done", user="kim", in_reply_to_id=7),
    ]
    [lead] = leads(json.dumps(comments).encode(encoding))
    assert (lead["kind"], lead["files"]) == ("review", ["src/export.py"])
    assert lead["source"].endswith("discussion_r1")
    for part in (f"lee (member): {RULE}", "kim (no tie to the project)", "+log(request)"):
        assert part in lead["text"]


def test_a_comment_that_recurs_is_one_lead_and_stays_skipped_as_it_recurs_again(repo, leads):
    comments = [comment(1, RULE), comment(2, "Never log a whole request: headers hold tokens.", 2)]
    [lead] = leads(comments)
    assert "on 2 pull requests" in lead["text"]
    repo.run("leads", "--skip", lead["id"])
    assert leads([comment(3, RULE, 3), *comments]) == []


def test_a_resolved_graphql_thread_is_a_lead(leads):
    def thread(body, resolved):
        nodes = [{"body": body, "author": {"login": "lee"}}, {"body": "Hm.", "author": {}}]
        return {"path": "src/export.py", "isResolved": resolved, "comments": {"nodes": nodes}}

    threads = [thread(RULE, True), thread("This could be split into two functions.", False)]
    pull = {"number": 4, "title": "Export", "reviewThreads": {"nodes": threads}}
    [lead] = leads({"data": {"repository": {"pullRequest": pull}}})
    assert RULE in lead["text"]
    assert "Hm." in lead["text"]


def test_a_document_that_learn_cannot_read_is_a_lead_for_the_agent(repo, leads):
    [lead] = leads(NOTE, "notes/chat.md")
    assert (lead["kind"], lead["source"]) == ("document", "notes/chat.md")
    assert (lead["text"], lead["files"]) == (NOTE.strip(), ["src/export.py"])
    with repo.open() as memory:
        assert memory.tools().call("next_lead").data["lead"] == lead
    assert repo.json("leads", "-", stdin=NOTE.replace("\n", "\r\n"))["leads"][0]["id"] == lead["id"]


def test_a_folder_gives_only_the_documents_that_need_an_agent(repo):
    repo.write("notes/chat.md", NOTE)
    repo.write("notes/lunch.md", "Soup on Monday.\n")
    repo.write("notes/secrets.txt", NOTE.replace("Sam", "Kim"))
    repo.write("notes/logo.png", b"\x89PNG\0\0\0\0")
    sections = "## Summary\nExports failed.\n## Root cause\nThe disk was full because of logs.\n"
    repo.write("notes/outage.md", f"# Postmortem: exports\n{sections}## Lessons\nRotate logs.\n")
    found = repo.json("leads", "notes")
    assert [lead["source"] for lead in found["leads"]] == ["notes/chat.md"]
    assert "notes/outage.md: no agent is needed; use `hardwon learn`" in found["warnings"]


def test_a_long_document_is_split_and_nothing_is_dropped(leads):
    parts = leads("\n\n".join(f"Point {n}. {'So it goes on. ' * 20}" for n in range(100)), "a.txt")
    assert len(parts) == 3
    assert sum(part["text"].count("Point ") for part in parts) == 100


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.json", '[{"body": "cut', "truncated"),
        ("a.md", "", "empty"),
        ("a.md", b"\0\1\2\0\0\0" * 50, "binary"),
        (".env", "A=1", "holds secrets"),
        ("missing.md", None, "no such file"),
    ],
)
def test_a_bad_input_is_named_and_the_others_still_count(repo, name, content, problem):
    if content is not None:
        repo.write(name, content)
    found = repo.json("leads", name, repo.write("chat.md", NOTE), code=1)
    assert len(found["leads"]) == 1
    [warning] = found["warnings"]
    assert name in warning
    assert problem in warning
