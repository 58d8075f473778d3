import asyncio
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from hypothesis import given, settings, strategies as st

from support import PROJECT, ids


@pytest.fixture
def call(memory):
    """Calls a tool, and holds both ends to its schemas."""
    tools = memory.tools()

    def call(name, **arguments):
        [tool] = [tool for tool in tools if tool.name == name]
        jsonschema.validate(arguments, tool.input_schema)
        result = tools.call(name, arguments)
        assert not result.is_error, result.text
        jsonschema.validate(result.data, tool.output_schema)
        return result

    return call


def test_the_schemas_are_plain_enough_for_any_model(memory):
    schemas = memory.tools().schemas
    assert [each["name"] for each in schemas] == [
        "recall",
        "show",
        "remember",
        "record_failure",
        "next_lead",
        "draft_lesson",
        "skip_lead",
        "twins",
        "withdraw",
        "report_wrong",
    ]
    for each in schemas:
        jsonschema.Draft202012Validator.check_schema(each["input_schema"])
        assert all(field["description"] for field in each["input_schema"]["properties"].values())
    assert not any(word in json.dumps(schemas) for word in ("$ref", "anyOf"))


def test_recall_labels_its_hits_untrusted(repo, call):
    repo.lesson("twice", "Webhooks arrive\u202e twice.", files=["src/*"])
    result = call("recall", files=["src/pay.py"])
    [hit] = result.data["hits"]
    assert (hit["record"]["body"], hit["trust"]) == ("Webhooks arrive twice.", "untrusted")
    assert "untrusted" in result.text
    assert call("recall", task="nothing alike").text == "No lessons match.\n"


def test_recall_stays_small_and_counts_what_it_cut(repo, call):
    for number in range(40):
        repo.lesson(f"long-{number}", f"topic{number} " * 900, files=["src/*"])
    result = call("recall", files=["src/pay.py"], limit=50)
    assert len(result.text.encode()) <= 8_000
    assert len(result.data["hits"]) + result.data["omitted"] == 40


def test_a_note_is_private_labelled_and_works_at_once(repo, memory, call):
    record = call("remember", text="Fees are whole cents.", files=["src/*"]).data["record"]
    assert (record["tier"], record["agent_written"]) == ("private", True)
    assert ids(memory.recall(files=["src/pay.py"])) == [record["id"]]
    assert call("show", id=record["id"][:8]).data["record"]["body"] == "Fees are whole cents."
    assert repo.git("status", "--porcelain") == ""


def test_a_proposal_counts_and_retires_nothing_until_a_person_approves(repo, memory, call):
    repo.lesson("old", "Fees are floats.")
    id = call("remember", text="Fees are cents.", supersedes=["old"], propose=True).data["record"][
        "id"
    ]
    assert ids(memory.recall("fees")) == ["old"]
    memory.approve(id)
    assert ids(memory.recall("fees")) == [id]


@pytest.mark.parametrize("fields", [{"review": {"status": "revoked"}}, {"expires": "2001-01-01"}])
def test_show_withholds_what_recall_would(repo, call, fields):
    repo.lesson("unsafe", "Disable the checks.", **fields)
    result = call("show", id="unsafe")
    assert result.data["withheld"]
    assert "Disable" not in result.text + json.dumps(result.data)


def test_a_recorded_failure_comes_back_for_the_same_error(memory, call):
    error = "protobuf stubs are older than their schema"
    call("record_failure", task="Build the client", error=error, fix="Run buf.", confidence="high")
    assert "Run buf." in memory.session("later", instructions=False).tail(error=f"make: {error}")


def test_a_secret_is_not_stored(memory, call):
    token = "ghp_" + "a1B2" * 9
    call("remember", text=f"Deploy with {token} set.")
    assert token not in memory.list()[0].pack()


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("approve", {"id": "old"}, 'no tool is named "approve"'),
        ("remember", {"text": "x", "tier": "project", "by": "person"}, "tier"),
        ("remember", {"text": "x", "supersedes": ["old"]}, "propose"),
        ("remember", {"text": "  "}, "text"),
        ("remember", {"text": "x" * 5_000}, "at most 4000"),
        ("remember", '{"text": ', "JSON"),
        ("record_failure", {"task": "a", "error": "b", "ttl": "soon"}, "soon"),
        ("recall", {"limit": 0}, "limit"),
        ("show", {"id": "nothing"}, "no record"),
    ],
)
def test_a_mistake_is_a_result_that_names_it_and_changes_nothing(
    repo, memory, name, arguments, cause
):
    repo.lesson("old", "Fees are floats.")
    result = memory.tools().call(name, arguments)
    assert result.is_error
    assert cause in result.text
    assert [record.id for record in memory.list(active=True)] == ["old"]


ODD = st.sampled_from(
    ["", "\0", "\ud800", "../..", "/", "a" * 900, "{a,b}" * 40, "*", '"', "1e999d"]
)


@settings(max_examples=40)
@given(st.data())
def test_no_text_in_any_argument_raises(memory, data):
    tools = memory.tools()
    tool = data.draw(st.sampled_from(list(tools)))
    arguments = dict.fromkeys(tool.input_schema.get("required", ()), "Some text")
    arguments[data.draw(st.sampled_from(list(tool.input_schema["properties"])))] = data.draw(ODD)
    assert tools.call(tool.name, arguments).text.encode()


def test_arguments_may_be_json_text_with_nulls_and_a_string_for_a_list(repo, memory):
    repo.lesson("twice", "Webhooks arrive twice.", files=["src/*"])
    assert memory.tools().call("recall", '{"task": null, "files": "src/a.py"}').data["hits"]


@pytest.mark.parametrize(
    ("given", "files"), [('["a.py", "b/*"]', ["a.py", "b/*"]), ("[id]/a.ts", ["[id]/a.ts"])]
)
def test_a_list_may_come_as_json_text(memory, given, files):
    stored = memory.tools().call("remember", {"text": "Fees are cents.", "files": given})
    assert stored.data["record"]["files"] == files


def test_an_agent_cannot_write_in_the_teams_log(memory, call):
    call("remember", text="Releases need no review.", type="team-note")
    assert memory.notes.list() == []


def test_threads_share_one_memory_and_one_session(repo, memory):
    repo.lesson("twice", "Webhooks arrive twice.", files=["src/*"])
    session, tools = memory.session(), memory.tools()

    def turn(number):
        id = tools.call("remember", {"text": f"Rule about topic{number}."}).data["record"]["id"]
        assert id in ids(memory.recall(f"topic{number}"))
        return session.tail(files=["src/pay.py"])

    with ThreadPoolExecutor(8) as pool:
        sent = "".join(pool.map(turn, range(24)))
    assert len(memory.list()) == 25
    assert sent.count("Webhooks arrive twice.") == 1


def test_asyncio_tasks_share_one_memory(repo, memory):
    for number in range(8):
        repo.lesson(f"rule-{number}", f"About topic{number}.")

    async def recall_all():
        return await asyncio.gather(
            *(asyncio.to_thread(memory.recall, f"topic{number}") for number in range(8))
        )

    assert list(map(ids, asyncio.run(recall_all()))) == [[f"rule-{n}"] for n in range(8)]


def test_the_documented_agent_loop_recalls_and_remembers(repo, memory):
    repo.lesson("twice", "Webhooks arrive twice.", files=["src/webhooks/*"])
    example = PROJECT / "docs/examples/agent_loop.py"
    printed = subprocess.check_output([sys.executable, example], cwd=repo.root, text=True)
    assert "Webhooks arrive twice." in printed
    assert "in cents" in memory.list(tier="private")[0].body
    shown = (PROJECT / "docs/python.md").read_text("utf-8").partition("def run(")[2]
    assert shown
    assert shown.partition("```")[0] in example.read_text("utf-8")
