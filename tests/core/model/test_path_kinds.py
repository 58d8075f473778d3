import pytest

from hardwon import plugin

KINDS = ("changelog", "generated", "prose", "source", "test", "vendored")
PATHS = {
    "source": "src/pay.py lib/latest.c src/history/log.py requirements.txt CMakeLists.txt Makefile"
    " src/file-lock.ts src/test/runner.ts src/fixtures.py src/adapt.c",
    "test": "tests/pay.py src/pay_test.go src/a/tests/b.py web/pay.spec.ts src/PayTest.java"
    " t/t0001.sh pkg/testdata/a.json Shop.UnitTests/Pay.cs",
    "vendored": "vendor/a.go web/node_modules/a/b.js third-party/a.c src/pip/_vendor/six.py",
    "generated": "uv.lock web/package-lock.json go.sum a.min.js api/pay_pb2.py dist/a.js",
    "prose": "README README.md docs/guide.rst notes.TXT",
    "changelog prose": "CHANGELOG.md NEWS changelog/12.bugfix.rst .changeset/a.md",
    "": "docs/conf.py examples/shop.py .gitignore",
}


@pytest.mark.parametrize(
    ("path", "kinds"), [(path, kinds) for kinds, paths in PATHS.items() for path in paths.split()]
)
def test_a_path_has_just_its_kinds(path, kinds):
    assert [kind for kind in KINDS if getattr(plugin, f"is_{kind}")(path)] == kinds.split()
