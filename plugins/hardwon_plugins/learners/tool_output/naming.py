"""Parse test names, and find the files that they refer to."""

import posixpath
import re

from hardwon_plugins.learners.tool_output.errors import SOURCE_SUFFIX
from hardwon_plugins.learners.tool_output.repo_view import RepoView

# How runners append a case to the name of a parametrised test.
_CASE = re.compile(
    r"""(?P<test>[\w.:$\\\#]++)(?:\(.*\))?\ ?(?:\[.*\]|\(.*\))    # pytest, JUnit, xUnit, unittest
      | (?P<php>[\w.:\\]++)\ with\ data\ set\ .*
      | (?P<go>(?:Test|Fuzz|Example)\w*+)/.*
      | (?P<gtest>[\w./]+)/\d++(?:,\ where\ .*)?
    """,
    re.VERBOSE,
)
_CLASS_SUFFIXES = (".java", ".kt", ".scala", ".groovy", ".cs", ".php", ".swift")
_TEST_FILE = re.compile(r"test_(.+)|(.+?)(?:[._](?:test|spec)|Tests?|Spec|IT)")


def without_case(name: str) -> str:
    """Return the name without its parameters: `test_total[empty]` becomes `test_total`."""
    if match := _CASE.fullmatch(name):
        return next(filter(None, match.groups()))
    return name


def is_path(name: str) -> bool:
    looks_like_path = re.search(r"[\\/]|[._-](?:test|spec|cy)\.|^[\w-]+\.\w+$", name)
    return bool(looks_like_path and re.search(rf"{SOURCE_SUFFIX}$", name))


def file_of(suite: str, repo: RepoView) -> tuple[str, str]:
    """Return the file for a dotted class or module name ("" if unknown), and the class in it."""
    parts = re.split(r"[.\\]", suite)
    if not all(re.fullmatch(r"[\w$+-]+", part) for part in parts):
        return "", suite
    for length in range(len(parts), 0, -1):
        if found := repo.find("/".join(parts[:length]) + ".py"):
            return found, ".".join(parts[length:])
    outer = re.split(r"[$+]", parts[-1])[0]
    for suffix in _CLASS_SUFFIXES:
        path = "/".join([*parts[:-1], outer + suffix])
        if found := repo.find(path) or repo.find(outer + suffix):
            return found, parts[-1]
    modules = [n for n, part in enumerate(parts, 1) if re.fullmatch(r"test_\w+|\w+_test", part)]
    if modules and (modules[-1] > 1 or parts[0].startswith("test_")):
        return "/".join(parts[: modules[-1]]) + ".py", ".".join(parts[modules[-1] :])
    return "", parts[-1] if parts[-1][0].isupper() else suite


def file_under_test(test_file: str, repo: RepoView) -> str | None:
    """Return `cart.py` for `test_cart.py`, or None unless exactly one file matches."""
    folder, name = posixpath.split(test_file)
    stem, suffix = posixpath.splitext(name)
    if not (match := _TEST_FILE.fullmatch(stem)):
        return None
    found = repo.files_named((match[1] or match[2]) + suffix)
    found = [file for file in found if posixpath.dirname(file) == folder] or found
    return found[0] if len(found) == 1 else None
