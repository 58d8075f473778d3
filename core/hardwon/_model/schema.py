"""The pydantic models that validate values from files, flags and plugins into a Record."""

import json
import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from hardwon._base.errors import InputError
from hardwon._base.text import as_text, one_line, printable, shorten, split_list
from hardwon._base.time import parse_time
from hardwon._base.value import replace
from hardwon._model.matching import normalize_patterns
from hardwon._model.record import FORMAT, NOT_STORED, Origin, Record, Review, Severity, Status, Step
from hardwon._model.redact import redact

MAX_ITEMS = 5000
MAX_GUARDS = 200
MAX_ID = 200
MAX_TEXT = 500_000

# Other spellings of a key, after case and punctuation are folded.
_SPELLINGS = {
    **{one: one + "s" for one in ("tag", "file", "area", "route", "check", "anchor", "guard")},
    "guardsdigest": "guards_digest",
    "trustclass": "trust_class",
    "audit": "trail",
    "audittrail": "trail",
}


def _text(value: object) -> str:
    if isinstance(value, list | tuple | dict):
        raise ValueError("is not text; put it in quotes")
    text = "" if value is None else as_text(value)
    if len(text) > MAX_TEXT:
        raise ValueError(f"is longer than {MAX_TEXT:,} characters")
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    return text.encode("utf-8", "replace").decode()


def _unique_texts(value: object) -> list[str]:
    items = value if isinstance(value, list | tuple) else [value]
    if len(items) > MAX_ITEMS:
        raise ValueError(f"has more than {MAX_ITEMS:,} items")
    return list(dict.fromkeys(text for item in items if (text := _text(item).strip())))


def _comma_list(value: object) -> list[str]:
    return _unique_texts(split_list(value) if isinstance(value, str) else value)


def _map_items(change: Any) -> AfterValidator:
    return AfterValidator(lambda items: tuple(dict.fromkeys(filter(None, map(change, items)))))


def _unquote_path(place: str) -> str:
    """Strip Markdown backticks or typographic quotes from around a path."""
    wrapped = re.fullmatch(r"[`“‘]([^`“”‘’]+)[`”’]", place)
    return wrapped[1].strip() if wrapped else place


def _anchor(anchor: str) -> str:
    path, mark, symbol = _unquote_path(anchor).partition("::")
    return path.replace("\\", "/").removeprefix("./") + mark + symbol


def _confidence(value: object) -> object:
    word = _text(value).strip().lower()
    try:
        number = float(word[:-1]) / 100 if word.endswith("%") else float(word)
    except ValueError:
        number = {"low": 0.3, "medium": 0.6, "high": 0.9}.get(word, -1)
    if not 0 <= number <= 1:
        raise ValueError("is not a number from 0 to 1")
    return number


def _guards(value: object) -> list[dict[str, object]]:
    """Accept one guard or a list. What a guard's keys mean is for its kind to validate."""
    items: list[Any] = list(value) if isinstance(value, list | tuple) else [value]
    # A bare word names a kind, so a mistaken one is reported as a guard that cannot run.
    if not all(isinstance(item, str) and " " in item.strip() for item in items):
        items = [{item: True} if isinstance(item, str) else item for item in items]
    if len(items) > MAX_GUARDS or not all(isinstance(item, Mapping) for item in items):
        raise ValueError(f"is not a list of up to {MAX_GUARDS} guards, such as `- protect: true`")
    plain = json.loads(json.dumps([dict(item) for item in items], default=str))
    guards = ({k.strip().lower(): v for k, v in item.items() if v is not None} for item in plain)
    return list({json.dumps(guard, sort_keys=True): guard for guard in guards}.values())


def _reads_as_guard(value: object) -> bool:
    """Return whether the key `guard` is meant as hardwon's. In a 0.1 record it was the user's."""
    if isinstance(value, list | tuple):
        return any(map(_reads_as_guard, value))
    names_kind = re.match(r"(?i)(protect|together)$|(forbid|command)\b", as_text(value))
    return isinstance(value, Mapping) or bool(names_kind)


Text = Annotated[str, BeforeValidator(lambda value: _text(value).strip())]
Line = Annotated[str, BeforeValidator(lambda value: one_line(_text(value)))]
Lower = BeforeValidator(lambda value: one_line(_text(value)).lower())
Time = Annotated[str, BeforeValidator(lambda value: parse_time(_text(value)))]
Words = Annotated[tuple[str, ...], BeforeValidator(_comma_list)]
Sentences = Annotated[tuple[str, ...], BeforeValidator(_unique_texts)]
Patterns = Annotated[Words, _map_items(_unquote_path), AfterValidator(normalize_patterns)]


class _Model(BaseModel):
    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def fold_keys(cls, values: Any) -> Any:
        """Normalize the spelling of known keys, and drop those with empty values."""
        if not isinstance(values, Mapping):
            return values
        known, folded = cls.model_fields, {}
        for key, value in values.items():
            name = key if key in known else re.sub("[ _-]", "", str(key).lower())
            name = _SPELLINGS.get(name, name)
            own = name == "guards" != str(key).lower() and not _reads_as_guard(value)
            if own or name not in known or (name != key and name in values):
                folded[str(key)] = value
            elif value is not None and not (isinstance(value, str) and not value.strip()):
                folded[name] = value
        return folded

    def values(self) -> dict[str, Any]:
        known = {name: getattr(self, name) for name in type(self).model_fields}
        return known | {"extra": dict(self.model_extra or {})}


class OriginModel(_Model):
    """Where the knowledge came from."""

    source: Line | None = None
    creator: Line | None = None
    trust_class: Line | None = None
    evidence: Sentences = ()
    repository: Line | None = None
    revision: Line | None = None
    branch: Line | None = None
    run: Line | None = None


class StepModel(_Model):
    """One entry in the audit trail."""

    action: Line
    actor: Line = ""
    time: Line = ""
    reason: Text = ""
    evidence: Sentences = ()


class ReviewModel(_Model):
    """The review status and audit trail. A record without this counts as approved."""

    status: Annotated[Status, Lower]
    digest: Line | None = None
    guards_digest: Line | None = None
    due: Time | None = None
    trail: tuple[StepModel, ...] = ()


class RecordModel(_Model):
    """One lesson: the front matter of a memory file, or a line of JSON Lines."""

    model_config = ConfigDict(title="hardwon record")

    id: Line = Field("", description="Unique in the store. The file's name where absent.")
    type: Annotated[str, Lower] = Field("note", description="Any word, such as invariant.")
    title: Line = Field("", description="One line. The start of the body where absent.")
    body: Annotated[str, BeforeValidator(_text)] = Field("", description="Markdown.")
    tags: Words = ()
    files: Patterns = Field((), description="File patterns.")
    areas: Annotated[Words, _map_items(str.lower)] = ()
    routes: Annotated[Words, _map_items(lambda route: _unquote_path(route).partition("?")[0])] = ()
    severity: Annotated[Severity, Lower] | None = None
    checks: Sentences = Field((), description="How to verify the lesson was followed.")
    command: Text | None = Field(None, description="Shown, never run.")
    anchors: Annotated[Words, _map_items(_anchor)] = Field(
        (), description="path::symbol, path:10-24."
    )
    fingerprints: dict[str, Line] = Field({}, description="Anchor to scheme:hash.")
    confidence: Annotated[float, Field(ge=0, le=1), BeforeValidator(_confidence)] | None = None
    created: Time | None = None
    expires: Time | None = None
    supersedes: Words = Field((), description="Ids of the records that this one replaces.")
    guards: Annotated[tuple[dict[str, Any], ...], BeforeValidator(_guards)] = Field(
        (), description="Checks that hold this lesson. Each has one key that names its kind."
    )
    origin: OriginModel | None = None
    review: ReviewModel | None = None
    format: int = Field(FORMAT, ge=1, description="The version of this format.")


def validate(values: Mapping[str, Any], name: str) -> tuple[Record, dict[str, str]]:
    """Return a record, and an error message for each invalid field, which is left unset.

    Invalid values stay in `extra`, so a rewrite loses nothing. Raise InputError if ignoring a
    field could show a record that was not approved or was misread.
    """
    given = RecordModel.fold_keys(values)  # type: ignore[operator]
    if (version := as_text(given.pop("format", FORMAT))) not in (str(FORMAT), f"{FORMAT}.0"):
        raise InputError(
            f"{name}: written in format {shorten(version, 20)}, and this hardwon reads "
            f"format {FORMAT}; upgrade hardwon to use it"
        )
    given = _expand_short_forms(
        {key: value for key, value in given.items() if key not in NOT_STORED}
    )
    problems: dict[str, str] = {}
    try:
        model = RecordModel.model_validate(given)
    except ValidationError as error:
        problems = {str(each["loc"][0]): describe(each) for each in error.errors()}
        if fatal := next((problems[k] for k in ("id", "body", "review") if k in problems), None):
            raise InputError(f"{name}: {fatal}; fix it, and the record will load") from None
        model = RecordModel.model_validate({k: v for k, v in given.items() if k not in problems})
    record = _build_record(model, name)
    return replace(record, extra={**record.extra, **{k: given[k] for k in problems}}), problems


def _expand_short_forms(given: dict[str, Any]) -> dict[str, Any]:
    """Expand the short forms `status: proposed`, `review: proposed` and `origin: a.md`."""
    for key, meaning in (("review", "status"), ("origin", "source")):
        if isinstance(given.get(key), str):
            given[key] = {meaning: given[key]}
    key = next((key for key in given if key.lower() == "status"), "")
    status = as_text(given.get(key)).strip().lower()
    if status in Status.__args__:  # type: ignore[attr-defined]
        del given[key]
        if status != "approved" and not given.get("review"):
            given["review"] = {"status": status}
    return given


def _build_record(model: RecordModel, name: str) -> Record:
    fields = model.values()
    del fields["format"]
    fields["origin"] = Origin(**model.origin.values()) if model.origin else Origin()
    if model.review:
        trail = tuple(Step(**step.values()) for step in model.review.trail)
        fields["review"] = replace(Review(**model.review.values()), trail=trail)
    body = model.body.rstrip()
    body = body[body.rfind("\n", 0, len(body) - len(body.lstrip())) + 1 :]
    fields["body"], fields["title"] = body, model.title or title_from_body(body)
    fields["type"], fields["command"] = model.type or "note", model.command or None
    if not fields["title"]:
        raise InputError(f"{name}: there is no text; give the record a title or a body")
    if len(model.id) > MAX_ID:
        raise InputError(f"{name}: the id is longer than {MAX_ID} characters; shorten it")
    return Record(**fields)


def title_from_body(body: str) -> str:
    line = next((x for x in body[:4000].split("\n") if re.search(r"\w", x)), body[:100])
    line = one_line(re.sub(r"^\s*(?:#+|[-*>]) ", "", line))
    sentence = line if len(line) <= 100 else re.split(r"(?<=[.!?。]) ", line, maxsplit=1)[0]
    return shorten(sentence, 100)


def describe(error: Mapping[str, Any]) -> str:
    """Format a pydantic error as a sentence that names the key and the value."""
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "missing":
        return f"{key} is missing"
    cause: str = error["msg"].removeprefix("Value error, ").replace("Input should be", "is not")
    if error["type"] in ("model_type", "dict_type"):
        cause = "is not a set of keys and values"
    value = printable(shorten(redact(as_text(error["input"])[:10_000], addresses=False)[0], 60))
    return f'{key} "{value}" ' + cause.replace("'", "")
