"""Areas: broad parts of a codebase, detected from a path or from the words of a text."""

import re
from collections.abc import Mapping, Sequence

from hardwon._model.matching import matches

# The words that decide a path's built-in area.
_LISTS = {
    "lockfiles": "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml "
    "bun.lock bun.lockb",
    "assets": "png jpg jpeg gif svg webp avif bmp ico woff woff2 ttf otf eot "
    "mp3 mp4 webm mov wav ogg pdf",
    "prose": "md mdx rst txt",
    "code": "py pyi js jsx mjs cjs ts tsx mts cts vue svelte "
    "go rs java kt scala swift c h cc cpp hpp cs rb php ex exs",
    "docs": "doc docs readme changelog adr",
    "test_words": "test spec e2e integration",
    "test_folders": "test spec e2e integration tests specs",
    "workspaces": "packages apps",
    "auth": "auth session sessions jwt oauth middleware permission permissions rbac acl",
    "database": "migration migrations drizzle knex sequelize typeorm db database model models",
    "api": "api route routes controller controllers",
    "ui": "app pages screens views",
    "config": "package.json tsconfig next.config vite.config webpack.config eslint prettier "
    "dockerfile compose .github/workflows vercel.json netlify.toml pyproject.toml",
}
_WORDS = {name: frozenset(words.split()) for name, words in _LISTS.items()}
_KEYWORDS = {
    "api": "api|endpoints?|routes?|controllers?",
    "ui": "ui|screens?|browser|playwright|user flow",
    "database": "db|databases?|schemas?|migrations?|prisma|sql",
    "auth": "auth|authentication|authori[sz]ation|login|permissions?|rbac|oauth|jwt",
    "config": "config|configuration|deploy|deployment|docker",
    "test": "flaky|coverage|fixtures?",
}

AREAS = ("api", "ui", "database", "auth", "config", "test", "source", "docs")


def areas_of(path: str, own: Mapping[str, Sequence[str]] | None = None) -> list[str]:
    """Return a path's areas: the repository's `own` that match, then at most one built-in."""
    found = [a for a, patterns in (own or {}).items() if any(matches(p, path) for p in patterns)]
    built_in = _built_in_area(path.lower())
    return [*found, built_in] if built_in and built_in not in found else found


def area_words() -> dict[str, list[str]]:
    """Return the words that decide a path's built-in area."""
    return {name: sorted(words) for name, words in _WORDS.items()}


def _built_in_area(path: str) -> str | None:
    # The HTML page applies the same rules in paths.js; `make test-browser` compares the two.
    *folders, name = path.split("/")
    stem, _, suffix = name.rpartition(".") if "." in name[1:] else (name, "", "")
    # The first word of each folder and file name: auth_keys.py has `auth`, but authors/ does not.
    parts = set(re.findall(r"(?<![^/])[^/._-]+(?=[/._-])", path))
    rules = (
        ("config", name in _WORDS["lockfiles"]),
        (None, suffix in _WORDS["assets"]),
        ("docs", suffix in _WORDS["prose"] or not _WORDS["docs"].isdisjoint((*folders, stem))),
        ("test", in_test_area(path)),
        ("auth", parts & _WORDS["auth"]),
        ("database", {*parts, name} & _WORDS["database"] or name == "schema.prisma"),
        ("api", parts & _WORDS["api"]),
        ("ui", parts & _WORDS["ui"] and suffix in _WORDS["code"]),
        ("config", any(f"/{start}" in f"/{path}" for start in _WORDS["config"])),
        ("source", suffix in _WORDS["code"]),
    )
    return next((area for area, fits in rules if fits), None)


def in_test_area(path: str) -> bool:
    """Return whether a path, in lower case, is named or placed as a test."""
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0] or name
    if stem.startswith("test_") or re.split("[._-]", stem)[-1] in _WORDS["test_words"]:
        return True
    if "__tests__" in folders or "__specs__" in folders:
        return True
    for depth, folder in enumerate(folders):
        if folder == "src":  # Below src, "test" names a feature, except in Maven's layout.
            below = "/".join(folders[depth + 1 : depth + 3])
            return below in ("test/java", "test/kotlin", "test/scala")
        if folder in _WORDS["test_folders"] and not (
            depth == 1 and folders[0] in _WORDS["workspaces"]
        ):
            return True
    return False


def areas_in(text: str, *, mentions: int = 1) -> list[str]:
    """Return the built-in areas whose keywords occur in `text` at least `mentions` times."""
    return [
        area
        for area, words in _KEYWORDS.items()
        if len(re.findall(rf"\b(?:{words})\b", text, re.IGNORECASE)) >= mentions
    ]
