import pytest

from hardwon.plugin import areas_in, areas_of


@pytest.mark.parametrize(
    ("path", "area"),
    [
        ("web/pnpm-lock.yaml", "config"),
        ("docs/auth/diagram.svg", None),
        ("src/auth/README", "docs"),
        ("src/api/notes.MD", "docs"),
        ("docs/conf.py", "docs"),
        ("src/auth/test_keys.py", "test"),
        ("pkg/db/pool_test.go", "test"),
        ("src/ui/__tests__/menu.js", "test"),
        ("tests/auth/helpers.py", "test"),
        ("core/src/test/java/Menu.java", "test"),
        ("packages/cart/test/fixtures.js", "test"),
        ("packages/e2e/runner.js", "source"),
        ("src/integration/stripe.js", "source"),
        ("src/contest.py", "source"),
        ("lib/Session_store.rb", "auth"),
        ("api/oauth-flow.js", "auth"),
        ("lib/my_auth.rb", "source"),
        ("lib/authors/index.js", "source"),
        ("prisma/schema.prisma", "database"),
        ("bin/db", "database"),
        ("app/models/user.rb", "database"),
        ("app/controllers/users.rb", "api"),
        ("app.py", "ui"),
        ("app/theme.css", None),
        ("application/main.py", "source"),
        ("deploy/Dockerfile.prod", "config"),
        ("vite.config.ts", "config"),
        ("tools/main.rs", "source"),
        ("Makefile", None),
        ("", None),
    ],
)
def test_a_path_is_in_the_first_built_in_area_that_fits(path, area):
    assert areas_of(path) == ([area] if area else [])


def test_the_repositorys_own_areas_come_before_the_built_in_one():
    own = {"billing": ["services/billing/*"], "search": ["services/search/*"]}
    assert areas_of("services/billing/api/pay.py", own) == ["billing", "api"]


@pytest.mark.parametrize("piece", ["app/", "app.", "test_", "a/", "/", "a"])
def test_a_path_of_half_a_million_repeats_is_answered(piece):
    assert areas_of(piece * 500_000 + "x.unknown") in ([], ["test"])


def test_areas_are_told_from_whole_words_of_a_text():
    assert areas_in("The migration broke the login endpoint") == ["api", "database", "auth"]
    assert areas_in("The author rapidly built it") == []
    assert areas_in("One migration, then another migration of the API", mentions=2) == ["database"]
