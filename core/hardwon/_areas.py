"""Areas: broad parts of a codebase, told from a path or from the words of a text."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from hardwon._matching import matches

_CODE = "py|pyi|[cm]?[jt]sx?|go|rs|java|kt|scala|swift|c|h|cc|cpp|hpp|cs|rb|php|exs?|vue|svelte"


def _part(words: str) -> str:
    return rf"(?:^|/)(?:{words})[/._-]"


# A path is in the first of these that fits, and in no other built-in area.
_BY_PATH: tuple[tuple[str | None, str], ...] = (
    ("config", r"(?:^|/)(?:package-lock\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lockb?)$"),
    (None, r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|woff2?|ttf|otf|eot|mp[34]|webm|mov|wav|pdf)$"),
    ("docs", r"\.(?:mdx?|rst|txt)$|(?:^|/)(?:docs?|readme|changelog|adr)(?:/|$|\.[^./]*$)"),
    (
        "test",
        r"(?:^|/)test_[^/]*$|(?:^|[/._-])(?:test|spec|e2e|integration)\.[^./]*$"
        r"|(?:^|/)__(?:tests|specs)__/|^(?:(?!src/)[^/]*/)*?(?:tests?|specs?|e2e|integration)/",
    ),
    ("auth", _part("auth|sessions?|jwt|oauth|middleware|permissions?|rbac|acl")),
    (
        "database",
        r"(?:^|/)(?:schema\.prisma|migrations?|drizzle|knex|sequelize|typeorm|db|database|models?)"
        r"(?:[/._-]|$)",
    ),
    ("api", _part("api|routes?|controllers?")),
    ("ui", _part("app|pages|screens|views") + rf"(?:.*\.)?(?:{_CODE})$"),
    (
        "config",
        r"(?:^|/)(?:package\.json|tsconfig|(?:next|vite|webpack)\.config|eslint|prettier"
        r"|dockerfile|compose|\.github/workflows|vercel\.json|netlify\.toml|pyproject\.toml)",
    ),
    ("source", rf"\.(?:{_CODE})$"),
)

_BY_WORD = {
    "api": "api|endpoints?|routes?|controllers?",
    "ui": "ui|screens?|browser|playwright|user flow",
    "database": "db|databases?|schemas?|migrations?|prisma|sql",
    "auth": "auth|authentication|authori[sz]ation|login|permissions?|rbac|oauth|jwt",
    "config": "config|configuration|deploy|deployment|docker",
    "test": "flaky|coverage|fixtures?",
}

AREAS = ("api", "ui", "database", "auth", "config", "test", "source", "docs")


def areas_of(path: str, own: Mapping[str, Sequence[str]] | None = None) -> list[str]:
    """The areas of a path: any of the repository's `own` that match, then one built-in."""
    found = [a for a, patterns in (own or {}).items() if any(matches(p, path) for p in patterns)]
    built_in = next((area for area, rule in _BY_PATH if re.search(rule, path.lower())), None)
    return [*found, built_in] if built_in and built_in not in found else found


def areas_in(text: str, *, mentions: int = 1) -> list[str]:
    """The built-in areas whose words `text` uses at least `mentions` times."""
    return [
        area
        for area, words in _BY_WORD.items()
        if len(re.findall(rf"\b(?:{words})\b", text, re.IGNORECASE)) >= mentions
    ]
