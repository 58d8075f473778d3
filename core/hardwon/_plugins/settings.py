"""Validating an external provider's settings, and displaying them without secrets."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import ValidationError

from hardwon._base.errors import ProviderError, Warn
from hardwon._model.redact import redact
from hardwon._model.redact_values import REDACTED
from hardwon._plugins.config import normalize_key
from hardwon._plugins.config_schema import unknown_key

_SHORTEST_KEY = 6


def entry_timeout(raw: Mapping[str, Any]) -> float | None:
    """Return the `timeout` of a provider's config entry, in seconds, or None if unset."""
    value = next((v for key, v in raw.items() if normalize_key(key) == "timeout"), None)
    if value is None:
        return None
    try:
        seconds = float(str(value))
    except ValueError:
        seconds = 0
    if not 0 < seconds <= 600:
        raise ProviderError("timeout is not a number of seconds up to 600; fix it in the config")
    return seconds


def validate_settings(model: Any, raw: Mapping[str, Any], timeout: float | None, warn: Warn) -> Any:
    """Validate `raw` with the pydantic `model`. Return None if the provider has no model."""
    fields = model.model_fields if model else {}
    known = {normalize_key(name): field.alias or name for name, field in fields.items()}
    known |= {normalize_key(alias): alias for alias in known.values()}
    values = {
        known.get(normalize_key(key), key): v
        for key, v in raw.items()
        if normalize_key(key) not in ("timeout", "shared")
    }
    if not (model and model.model_config.get("extra") == "allow"):
        for key in [key for key in values if normalize_key(key) not in known]:
            warn(unknown_key(key, [*known.values(), "enabled", "shared", "timeout"]))
            del values[key]
    if timeout and "timeout" in known:
        values[known["timeout"]] = timeout
    try:
        return model.model_validate(values) if model else None
    except ValidationError as error:
        # The value is left out, since a key is sometimes pasted where its variable's name belongs.
        first = error.errors()[0]
        where, problem = ".".join(map(str, first["loc"])), first["msg"]
        if first["type"] == "missing":
            raise ProviderError(f"{where} is missing; add it to the config") from None
        problem = problem.removeprefix("Value error, ").replace("Input should", "should")
        raise ProviderError(f"{where} {problem}; fix it in the config".lstrip()) from None


def key_variables(settings: Mapping[str, Any]) -> Iterator[str]:
    """Yield the environment variables named by settings such as `apiKeyEnv` or `password_env`."""
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from key_variables(value)
        elif key.endswith(("Env", "_env")) and re.fullmatch(r"\w{1,64}", str(value or "")):
            yield str(value)


def redact_api_keys(text: str, settings: Mapping[str, Any]) -> str:
    """Redact the values of this provider's API key variables from `text`."""
    for variable in key_variables(settings):
        if len(key := os.environ.get(variable, "").strip()) >= _SHORTEST_KEY:
            text = text.replace(key, REDACTED)
    return text


def redact_settings(value: Any, key: str = "") -> Any:
    """Return settings with their secrets redacted. A URL keeps its host and path."""
    if isinstance(value, Mapping):
        return {name: redact_settings(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [redact_settings(each, key) for each in value]
    if value and normalize_key(key).endswith(("key", "password", "secret", "token")):
        return REDACTED
    if not isinstance(value, str):
        return value
    if "://" in value:
        value = re.sub(r"(?<=://)[^/?#]*(?=@)", REDACTED, value, count=1)
        address, mark, query = value.partition("?")
        return address + mark + redact(query)[0]
    return redact(value)[0]
