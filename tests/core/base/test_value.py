"""Records and results are dataclasses to every program that treats them as such."""

import copy
import dataclasses
import inspect
import pickle

import pydantic
import pytest

from hardwon import Hit, Record, Review


def test_the_dataclass_functions_work():
    record = Record(title="Use cents", tags=("money",))
    assert dataclasses.is_dataclass(record)
    assert dataclasses.replace(record, body="Always.") == Record(
        **vars(record) | {"body": "Always."}
    )
    assert dataclasses.asdict(record)["origin"]["extra"] == {}
    assert [field.name for field in dataclasses.fields(Hit)] == [
        "record",
        "why",
        "freshness",
        "files",
        "place",
        "touched",
    ]
    assert inspect.signature(Record).parameters["type"].default == "note"
    assert pickle.loads(pickle.dumps(record)) == copy.deepcopy(record) == record
    adapter = pydantic.TypeAdapter(Record)
    assert adapter.validate_json(adapter.dump_json(record)) == record


def test_a_record_is_frozen_and_shares_no_default():
    record = Record()
    with pytest.raises(dataclasses.FrozenInstanceError):
        record.title = "Changed"
    with pytest.raises(dataclasses.FrozenInstanceError):
        del record.title
    assert record.extra is not Record().extra


@pytest.mark.parametrize(
    "wrong",
    [
        lambda: Record(titel="x"),
        lambda: Record("id"),
        lambda: Review(),
        lambda: Hit(Record(), record=Record()),
        lambda: Hit(Record(), (), "fresh", (), None, False, "one too many"),
    ],
)
def test_wrong_arguments_are_a_type_error(wrong):
    with pytest.raises(TypeError):
        wrong()


def test_a_record_can_be_subclassed_and_matched():
    @dataclasses.dataclass(frozen=True, kw_only=True)
    class Ticket(Record):
        number: int = 0

    assert dataclasses.replace(Ticket(title="Refund", number=7), body="Twice.").number == 7
    match Hit(Record(id="a"), ("why",)):
        case Hit(Record(id=id), why):
            assert (id, why) == ("a", ("why",))
        case _:
            pytest.fail("a Hit matches by position")
