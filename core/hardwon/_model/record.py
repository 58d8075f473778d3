"""The Record type, which holds a lesson from any source."""

import json
from collections.abc import Mapping
from enum import Enum
from typing import Any, Literal, Self, get_args

from hardwon._base.hashes import short_hash
from hardwon._base.value import Value

FORMAT = 1

Severity = Literal["low", "medium", "high", "critical"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
Status = Literal[
    "proposed", "approved", "rejected", "superseded", "expired", "revoked", "quarantined"
]
TIERS = ("project", "private", "personal")
LOCAL = "local"  # The provider that hardwon writes to.
SHARED = "shared"  # The provider of the lessons that were copied from other repositories.
RULE_FILES = "rule-files"  # The provider whose records are recalled, but are not lessons to manage.

# Trust classes that the core acts on. The field itself accepts any word.
AGENT_WRITTEN = "agent-proposal-untrusted"
HUMAN_APPROVED = "human-approved"

_STAMPS = ("provider", "tier", "location", "withheld")
NOT_STORED = (*_STAMPS, "held_secrets")

# The fields that an approval covers. Stored digests depend on this list, so it can never change.
_DIGESTED = (
    *("type", "title", "body", "severity", "checks", "command"),
    *("tags", "files", "areas", "routes", "anchors", "supersedes"),
)


class Cause(Enum):
    """Why recall skips a record that was approved."""

    EDITED, EXPIRED, SUPERSEDED, INVALIDATED, UNSENT = range(5)


class Withheld(str):
    """The reason that a record is withheld, in words for people, with its `cause` for code."""

    cause: Cause

    def __new__(cls, text: str, cause: Cause = Cause.EXPIRED) -> Self:
        reason = super().__new__(cls, text)
        reason.cause = cause
        return reason


def cause_of(reason: str | None) -> Cause | None:
    return getattr(reason, "cause", None)


class Origin(Value, kw_only=True):
    """Where a record's knowledge came from."""

    source: str | None = None
    creator: str | None = None
    trust_class: str | None = None
    evidence: tuple[str, ...] = ()
    repository: str | None = None
    revision: str | None = None
    branch: str | None = None
    run: str | None = None
    extra: Mapping[str, Any] = {}


class Step(Value, kw_only=True):
    """One entry in an audit trail."""

    action: str
    actor: str = ""
    time: str = ""
    reason: str = ""
    evidence: tuple[str, ...] = ()
    extra: Mapping[str, Any] = {}


class Review(Value, kw_only=True):
    """A record's review status and audit trail."""

    status: Status
    digest: str | None = None
    guards_digest: str | None = None
    due: str | None = None
    trail: tuple[Step, ...] = ()
    extra: Mapping[str, Any] = {}


class Record(Value, kw_only=True):
    """A lesson. Times are ISO 8601 text, and `extra` holds the keys that hardwon does not know.

    `provider`, `tier` and `location` say where the record was found. From `Memory.list` and
    `Memory.get`, `withheld` says why recall skips a record although it was approved.
    `held_secrets` names the kinds of secret that its file holds. None of these five is stored.
    """

    id: str = ""
    type: str = "note"
    title: str = ""
    body: str = ""
    tags: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    areas: tuple[str, ...] = ()
    routes: tuple[str, ...] = ()
    severity: Severity | None = None
    checks: tuple[str, ...] = ()
    command: str | None = None
    anchors: tuple[str, ...] = ()
    fingerprints: Mapping[str, str] = {}
    confidence: float | None = None
    created: str | None = None
    expires: str | None = None
    supersedes: tuple[str, ...] = ()
    guards: tuple[Mapping[str, Any], ...] = ()
    origin: Origin = Origin()
    review: Review | None = None
    extra: Mapping[str, Any] = {}

    provider: str = ""
    tier: str = ""
    location: str = ""
    withheld: str | None = None
    held_secrets: tuple[str, ...] = ()

    @property
    def status(self) -> Status:
        """The review status. A record that was never reviewed counts as approved."""
        if self.withheld and not self.edited:
            return "superseded" if cause_of(self.withheld) is Cause.SUPERSEDED else "expired"
        return self.review.status if self.review else "approved"

    @property
    def scoped(self) -> bool:
        """Whether the record names any part of the repository."""
        return bool(self.files or self.areas or self.routes or self.anchors)

    @property
    def agent_written(self) -> bool:
        """Whether an agent wrote this, and no person has approved it since."""
        return self.origin.trust_class == AGENT_WRITTEN

    @property
    def digest(self) -> str:
        """A hash of the text and scope, blind to how the file that holds them is laid out."""
        return "sha256:" + short_hash([getattr(self, name) for name in _DIGESTED], 32)

    @property
    def edited(self) -> bool:
        """Whether the text or scope differs from what was approved."""
        approved = self.review.digest if self.review else None
        return approved is not None and approved != self.digest

    @property
    def guards_digest(self) -> str | None:
        """A hash of the guards, which `digest` does not cover. None if there are none."""
        guards = [sorted(guard.items()) for guard in self.guards]
        return "sha256:" + short_hash(guards, 32) if guards else None

    @property
    def guards_approved(self) -> bool:
        """False if the record was approved in review, but not with the guards that it has now."""
        if not (self.guards and self.review and self.review.digest):
            return True
        return self.review.guards_digest == self.guards_digest

    @property
    def shown_guards(self) -> list[dict[str, Any]]:
        """The guards with their secrets redacted. Never run or store these."""
        if not self.held_secrets:
            return [dict(guard) for guard in self.guards]
        from hardwon._model.redact_record import redact_guard

        return [redact_guard(guard) for guard in self.guards]

    def stored(self) -> dict[str, Any]:
        """Return what a provider should store: the fields that are set, and any unknown keys."""
        return _to_dict(self, sparse=True)

    def to_json(self) -> dict[str, Any]:
        """Return every field, set or not, with the status and where the record was found."""
        stamps = {name: getattr(self, name) for name in _STAMPS} | {"guards": self.shown_guards}
        return _to_dict(self, sparse=False) | {"format": FORMAT, "status": self.status} | stamps

    def pack(self) -> str:
        """Serialize the record for `unpack`. Use this only for caches: the format may change."""
        return json.dumps(
            self, default=lambda part: {k: v for k, v in vars(part).items() if _is_set(v)}
        )

    @classmethod
    def unpack(cls, packed: str) -> Self:
        """Deserialize the output of `pack`. It skips validation, to avoid importing pydantic."""
        values = _lists_to_tuples(json.loads(packed))
        values["origin"] = Origin(**_lists_to_tuples(values["origin"]))
        if review := values.get("review"):
            trail = tuple(Step(**_lists_to_tuples(step)) for step in review.get("trail", ()))
            values["review"] = Review(**review | {"trail": trail})
        return cls(**values)


def severity_rank(severity: str | None) -> int:
    """Return a sort key for a severity: 0 for none, then 1 for low up to 4 for critical."""
    return (None, *SEVERITIES).index(severity)


def is_severe(severity: str | None) -> bool:
    """Return whether a severity is high or above."""
    return severity_rank(severity) >= severity_rank("high")


def _is_set(value: object) -> bool:
    return value not in (None, "", (), [], {})


def _lists_to_tuples(values: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(v) if isinstance(v, list) else v for key, v in values.items()}


def _to_dict(part: Record | Origin | Review | Step, *, sparse: bool) -> dict[str, Any]:
    def convert(value: object) -> object:
        if isinstance(value, Origin | Review | Step):
            return _to_dict(value, sparse=sparse)
        if isinstance(value, tuple | list):
            return [convert(item) for item in value]
        return dict(value) if isinstance(value, Mapping) else value

    names = (name for name in vars(part) if name != "extra" and name not in NOT_STORED)
    known = {name: convert(getattr(part, name)) for name in names}
    if sparse:
        known = {name: value for name, value in known.items() if _is_set(value)}
    return known | {key: value for key, value in part.extra.items() if key not in known}
