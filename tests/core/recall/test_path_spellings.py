"""One file under several names."""

import sys
import unicodedata

import pytest

from support import ids

COMPOSED, DECOMPOSED = (unicodedata.normalize(form, "café") for form in ("NFC", "NFD"))


@pytest.mark.parametrize("ignored", [True, False])
@pytest.mark.parametrize(
    ("scope", "path"),
    [
        ({"files": ["src/pay.py"]}, "SRC/Pay.py"),
        ({"files": ["SRC/Pay.py"]}, "src/pay.py"),
        ({"files": ["Src/*.{PY,pyi}"]}, "src/pay.py"),
        ({"anchors": ["src/pay.py::pay"]}, "SRC/PAY.PY"),
    ],
)
def test_letter_case_counts_only_where_it_does_for_git(repo, memory, ignored, scope, path):
    repo.git("config", "core.ignoreCase", str(ignored).lower())
    repo.lesson("one", "Retry once.", **scope)
    assert ids(memory.recall(files=path)) == ["one"] * ignored


def test_an_exclusion_ignores_case_too(repo, memory):
    repo.git("config", "core.ignorecase", "true")
    repo.lesson("one", "Retry once.", files=["src/", "!src/Vendor/"])
    assert ids(memory.recall(files="src/vendor/a.py")) == []


@pytest.mark.parametrize("form", ["{}/a.py", "src/{}.py"])
@pytest.mark.parametrize(("written", "asked"), [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)])
def test_an_accent_matches_whether_it_is_composed_or_not(repo, memory, form, written, asked):
    repo.lesson("file", "Retry once.", files=[form.format(written)])
    repo.write(".hardwon/memory/glob.md", f"---\nfiles: '*{written}*'\n---\nUse cents.\n")
    repo.lesson("anchor", "Fail closed.", anchors=[form.format(written)])
    assert sorted(ids(memory.recall(files=form.format(asked)))) == ["anchor", "file", "glob"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs symlinks")
@pytest.mark.parametrize("path", ["link/pay.py", "link/new.py", "alias.py", "link"])
def test_a_file_reached_through_a_symlink_has_the_lessons_of_its_real_path(repo, memory, path):
    repo.write("src/billing/pay.py")
    (repo.root / "link").symlink_to("src/billing")
    (repo.root / "alias.py").symlink_to("src/billing/pay.py")
    repo.lesson("one", "Retry once.", files=["src/billing/*.py"])
    assert ids(memory.recall(files=path)) == ["one"]
