"""The pydantic models that validate the config file."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from hardwon._base.errors import InputError, UsageError
from hardwon._base.time import after
from hardwon._model.redact_config import check_patterns
from hardwon._model.schema import Line, Lower, Patterns, Sentences, Words, describe
from hardwon._plugins.config import DEFAULT_FAILURE_TTL, TRIGGER_SPELLINGS, normalize_key
from hardwon._system.yaml import load_yaml


class _Section(BaseModel):
    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def fold_keys(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        known = {normalize_key(key): key for key in cls.known_keys()}
        return {known.get(normalize_key(k), k): v for k, v in values.items() if v is not None}

    @classmethod
    def known_keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]


class ProviderModel(_Section):
    """A provider to use. Its other keys are the provider's own settings."""

    provider: Annotated[str, Lower]
    enabled: bool = True
    shared: bool = Field(default=False, description="Copy it into a snapshot, which hooks read.")

    def settings(self) -> dict[str, Any]:
        return (self.model_extra or {}) | ({"shared": True} if self.shared else {})


def _expand_name(value: object) -> object:
    return {"provider": value} if isinstance(value, str) else value


_AcceptsName = BeforeValidator(_expand_name, json_schema_input_type=ProviderModel | str)


class ProvidersModel(_Section):
    """The providers to use in addition to the local store."""

    providers: list[Annotated[ProviderModel, _AcceptsName]] = []
    timeout: float | None = Field(
        default=None, gt=0, le=600, description="Seconds to wait for plugins."
    )


def _source_name(name: str) -> str:
    if not re.fullmatch(r"(?=.{1,40}$)[a-z0-9]+(?:[._-][a-z0-9]+)*", name):
        raise ValueError("is not a short name of letters, digits and dashes, such as org")
    return name


class ExtendsModel(_Section):
    """A repository whose approved lessons `hardwon update` copies."""

    name: Annotated[str, Lower, AfterValidator(_source_name)]
    repo: Line = Field(min_length=1, description="An https or ssh URL, or a path.")
    rev: Line = Field("", description="A branch, tag or commit. The default branch where absent.")
    tags: Words = Field((), description="Only lessons with any of these tags.")


class RuleModel(_Section):
    """What happens to a failure card when one of its files changes."""

    trigger: Annotated[
        Literal["file_change", "test_change", "dependency_change"],
        BeforeValidator(lambda value: TRIGGER_SPELLINGS.get(str(value), value)),
        Lower,
    ]
    action: Annotated[Literal["invalidate", "warn", "block", "ignore"], Lower] = "warn"
    paths: Patterns = Field((), description="Only for changed files that match these patterns.")


def _ttl(value: object) -> str:
    if (ttl := str(value).strip().lower()) != "never":
        try:
            after(ttl)
        except UsageError:
            raise ValueError("is not a time to live, such as 12h, 30d or never") from None
    return ttl


class FailuresModel(_Section):
    """When failure cards expire."""

    ttl: Annotated[str, BeforeValidator(_ttl)] = Field(
        default=DEFAULT_FAILURE_TTL, description="How long a new card lives, such as 30d, or never."
    )
    rules: list[RuleModel] = Field(default=[], description="The first matching rule applies.")


class ConfigModel(_Section):
    """.hardwon/config.yml"""

    model_config = ConfigDict(title="hardwon config")

    plugins: Words = Field((), description="Third-party plugins to load.")
    areas: dict[Annotated[str, Lower], Patterns] = Field({}, description="Area to file patterns.")
    extends: list[ExtendsModel] = Field([], description="Repositories to copy lessons from.")
    memory_providers: ProvidersModel = Field(ProvidersModel(), alias="memoryProviders")
    failures: FailuresModel = FailuresModel()
    long_lived_branches: Words = Field(
        (), alias="longLivedBranches", description="More branches whose files `protect` guards."
    )
    redact: Annotated[Sentences, AfterValidator(check_patterns)] = Field(
        (), description="Regular expressions for secrets of your own shapes."
    )


def validate_config(text: str, name: str, *, only: str | None) -> dict[str, Any]:
    """Return the fields of a Config as JSON values. With `only`, read just that top-level key."""
    values = load_yaml(text, name) or {}
    if not isinstance(values, dict):
        raise InputError(f"{name}: expected keys such as `plugins:` and `areas:`; fix the file")
    try:
        model = ConfigModel.model_validate({only: values.get(only)} if only else values)
    except ValidationError as error:
        raise InputError(f"{name}: {describe(error.errors()[0])}; fix or remove it") from None
    entries = model.memory_providers.providers
    listed = {"provider": [e.provider for e in entries], "source": [e.name for e in model.extends]}
    for kind, names in listed.items():
        if twice := next((each for each in names if names.count(each) > 1), None):
            raise InputError(f'{name}: the {kind} "{twice}" is listed twice; keep one entry')
    return {
        "plugins": model.plugins,
        "areas": model.areas,
        "providers": [(e.provider, e.enabled, e.settings()) for e in entries],
        "extends": [(e.name, e.repo, e.rev, e.tags) for e in model.extends],
        "timeout": model.memory_providers.timeout,
        "redact": model.redact,
        "branches": model.long_lived_branches,
        "failures": model.failures.model_dump(),
        "warnings": [f"{name}: {problem}" for problem in _unknown_keys(model)],
    }


def _unknown_keys(section: _Section) -> Iterator[str]:
    if not isinstance(section, ProviderModel):
        yield from (unknown_key(key, section.known_keys()) for key in section.model_extra or ())
    for _, value in section:
        for part in value if isinstance(value, list) else [value]:
            if isinstance(part, _Section):
                yield from _unknown_keys(part)


def unknown_key(key: str, known: Collection[str]) -> str:
    """Return the warning for an unknown key, suggesting the closest known one."""
    nearest = difflib.get_close_matches(key, known, n=1, cutoff=0)
    hint = f'; did you mean "{nearest[0]}"?' if nearest else ""
    return f'unknown key "{key}" is ignored{hint}'
