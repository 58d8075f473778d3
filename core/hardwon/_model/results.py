"""The query and result types of a recall."""

from typing import Any, Literal, NamedTuple

from hardwon._base.value import Value
from hardwon._model.record import Record

Freshness = Literal["fresh", "moved", "changed", "gone"]


class Query(Value, kw_only=True):
    """The task or change to recall lessons for.

    Attributes:
        task: What someone is about to do, in their own words.
        files: Paths from the repository's root.
        routes: URL paths, with or without parameters.
        tags: Only records with all of these are wanted.
        code: The changed lines and the symbols around them, when there is a diff.
        base: The commit that the diff starts from.
        limit: The maximum number of hits, or None for no limit.
        ignore_case: Whether paths that differ only in letter case name the same file.
    """

    task: str = ""
    files: tuple[str, ...] = ()
    routes: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    code: str = ""
    base: str | None = None
    limit: int | None = 5
    ignore_case: bool = False


class Place(NamedTuple):
    """A file, from the repository's root, and a line in it, counted from 1."""

    path: str
    line: int


class Hit(Value):
    """A recalled record. It is context, never evidence: always untrusted, and always scoring 0.

    Attributes:
        record: The lesson.
        why: The reasons that it was recalled.
        freshness: Whether the code that it is about is still there, as it was.
        files: The files of the change that fall within its scope.
        place: With a diff, the changed line that it is most likely about.
        touched: Whether the diff itself is why its code is not fresh.
    """

    record: Record
    why: tuple[str, ...] = ()
    freshness: Freshness = "fresh"
    files: tuple[str, ...] = ()
    place: Place | None = None
    touched: bool = False

    trust = "untrusted"
    score = 0

    def to_json(self) -> dict[str, Any]:
        return {
            "record": self.record.to_json(),
            "why": list(self.why),
            "trust": self.trust,
            "score": self.score,
            "freshness": self.freshness,
            "files": list(self.files),
            **({"place": self.place._asdict(), "touched": self.touched} if self.place else {}),
        }


class Check(NamedTuple):
    """Something to verify or to run, and the id of the record that it comes from."""

    text: str
    record_id: str


class Suppressed(NamedTuple):
    """A record that is not among the hits, and why."""

    id: str
    reason: str


class Subject(Value, kw_only=True):
    """What a recall was made for.

    Attributes:
        repository: The name of the repository's folder.
        branch: The branch that is checked out, if any.
        query: The task and the files, without the changed lines.
        diff: The revision that the change is compared with, or True for the uncommitted change.
    """

    repository: str
    branch: str | None = None
    query: Query = Query()
    diff: bool | str = False


class Recall(Value, kw_only=True):
    """The result of a recall.

    Attributes:
        hits: The repository's lessons, best first.
        external: The hits from external providers.
        suppressed: A branch's unreviewed changes to lessons and, on request, all that is withheld.
        omitted: How many more hits the limit or the budget cut.
        warnings: What went wrong without stopping the recall.
        searched: How many active records there were to choose from.
        subject: The repository and the change, for a report's heading. JSON leaves it out.
        notice: What was left out for other people, or that this is the user's own copy.
    """

    hits: tuple[Hit, ...] = ()
    external: tuple[Hit, ...] = ()
    suppressed: tuple[Suppressed, ...] = ()
    omitted: int = 0
    warnings: tuple[str, ...] = ()
    searched: int = 0
    subject: Subject | None = None
    notice: str = ""

    @property
    def checks(self) -> tuple[Check, ...]:
        """The hits' checks and commands, without duplicates. hardwon never runs them."""
        found: dict[str, Check] = {}
        for record in (hit.record for hit in self.hits):
            texts = [*record.checks, *filter(None, [record.command])]
            if record.type == "recipe" and not texts:
                texts = [record.body or record.title]
            for text in texts:
                found.setdefault(text, Check(text, record.id))
        return tuple(found.values())

    def to_json(self) -> dict[str, Any]:
        return {
            "hits": [hit.to_json() for hit in self.hits],
            "external": [hit.to_json() for hit in self.external],
            "checks": [check._asdict() for check in self.checks],
            "suppressed": [each._asdict() for each in self.suppressed],
            "omitted": self.omitted,
            "warnings": list(self.warnings),
        }
