"""The HTML pages in headless Chromium. Run by `make test-browser`."""

import itertools
import json
import os
import shlex
import shutil

import pytest

from hardwon_plugins.upkeep.review.queue import REASON_TEXT
from support import Repo
from support.fixes import DRAFT, REASON, commit_fix
from support.pages import REPORT, break_a_guard, fill_queue

pytestmark = pytest.mark.slow

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 375, "height": 667}
sizes = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])

SCRIPT = "<script>alert(1)</script>"
IMAGE = '</script><img src="http://127.0.0.1:9/x.png" onerror="alert(2)"><!--'


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "install Chromium, or name its program in CHROMIUM"
    with sync_playwright() as playwright:
        sandbox = getattr(os, "geteuid", lambda: 1)() != 0
        yield playwright.chromium.launch(executable_path=program, chromium_sandbox=sandbox)


@pytest.fixture
def visit(browser, repo, tmp_path):
    """Opens a command's page. Afterwards nothing else was requested, and nothing went wrong."""
    trouble, opened = [], []

    def open_page(*command, scheme="light", size=DESKTOP):
        file = tmp_path / "page.html"
        file.write_text(repo.run(*command, "--format", "html").stdout, encoding="utf-8")
        page = browser.new_page(color_scheme=scheme, viewport=size)
        opened.append(page)
        page.on(
            "request", lambda r: r.url.partition("#")[0] == file.as_uri() or trouble.append(r.url)
        )
        page.on("dialog", lambda dialog: (trouble.append("a dialog"), dialog.dismiss()))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.goto(file.as_uri())
        return page

    yield open_page
    for page in opened:
        page.close()
    assert trouble == []


@pytest.fixture
def store(repo, memory):
    for number in range(3):
        repo.write("src/auth/session.py", f"x = {number}")
        repo.write("src/billing/tax.py", f"x = {number}")
        repo.commit()
    repo.write("src/deleted.py", "y = 1")
    repo.commit()
    repo.git("rm", "src/deleted.py")
    repo.lesson("script", IMAGE, title=SCRIPT, files=["src/auth/*"], checks=[IMAGE], type=IMAGE)
    repo.lesson(
        "waiting", IMAGE, title=SCRIPT + " too", status="proposed", origin={"source": IMAGE}
    )
    repo.lesson("gone", "About a café file.", files=["src/deleted.py"])
    for name in ("twin-a", "twin-b"):
        repo.lesson(name, "Use cents.", title="Money")
    memory.revoke(memory.remember("Retired.").id, reason="it was wrong")


@pytest.mark.parametrize("command", [("list",), ("recall", "--file", "src/auth/session.py")])
def test_hostile_text_is_shown_as_text(store, visit, command):
    page = visit(*command)
    for summary in page.locator("summary").all():
        summary.click()
    assert SCRIPT in page.inner_text("main")
    assert IMAGE in page.inner_text("main")
    assert page.locator("img").count() == 0


def test_the_overview_shows_what_needs_attention(store, visit):
    page = visit("list")
    assert f"{SCRIPT} too" in page.inner_text("#review")
    assert "duplicate" in page.inner_text("#conflicts")
    assert "gone" in page.inner_text("#stale")
    assert "src/billing" in page.inner_text(".gap")
    page.click(".covered")
    assert page.inner_text("#tally") == "1 of 6 records: src/auth"


def test_the_page_works_by_keyboard(store, visit):
    page = visit("list")
    page.keyboard.press("/")
    page.keyboard.type("cafe")
    assert page.locator("summary .title").all_inner_texts() == ["About a café file."]
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    page.keyboard.type("revoked")
    page.wait_for_selector("text=revoke by tester · it was wrong")
    page.keyboard.press("Escape")
    tab_to(page, "#records summary")
    page.keyboard.press("Enter")
    page.wait_for_selector("details[open] dl")
    assert page.inner_text("#tally") == "6 of 6 records"


def test_the_page_follows_light_and_dark(store, visit):
    def brightness(scheme):
        style = visit("list", scheme=scheme).evaluate(
            "getComputedStyle(document.body).backgroundColor"
        )
        return int(style[4:].split(",")[0])

    assert brightness("dark") < 60 < 200 < brightness("light")


def test_ten_thousand_records_are_searched_and_shown_a_page_at_a_time(repo, visit):
    for number in range(10_000):
        repo.lesson(f"n{number}", f"Lesson word{number}x.")
    page = visit("list")
    assert (page.inner_text("#tally"), page.locator("details").count()) == (
        "10,000 of 10,000 records",
        100,
    )
    page.click("#more")
    assert page.locator("details").count() == 200
    page.fill("#search", "word9876x")
    assert page.locator("summary .title").all_inner_texts() == ["Lesson word9876x."]


def listed(page, within="#records"):
    return page.locator(f"{within} details").evaluate_all("rows => rows.map(r => r.dataset.id)")


def found(page, query):
    page.fill("#search", query)
    return sorted(listed(page))


def recalled(memory, *paths):
    hits = memory.recall(files=paths, limit=None).hits
    return sorted(hit.record.id for hit in hits if hit.record.provider != "rule-files")


def row(page, id):
    return page.locator(f'#records details[data-id="{id}"]')


def opened_text(page, id):
    if row(page, id).get_attribute("open") is None:
        row(page, id).locator(".title").click()
    row(page, id).locator("dl").wait_for()
    return row(page, id).inner_text()


def tab_to(page, selector):
    """Press Tab until such an element has the focus, and return the number of presses."""
    for presses in range(1, 60):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return presses
    raise AssertionError(f"the keyboard does not reach {selector}")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def wait_until_in_view(page, locator):
    page.wait_for_function(
        "node => { const box = node.getBoundingClientRect();"
        " return box.top >= 0 && box.bottom <= innerHeight; }",
        arg=locator.element_handle(),
        timeout=5000,
    )


@pytest.fixture
def scoped(repo):
    """Lessons with every kind of scope, and files that each of them does and does not cover."""
    files = (
        "src/main.py src/auth/session.py src/auth/legacy/old.py src/pay/refund.py src/pay/tax.ts "
        "src/pay/before.py tests/test_pay.py docs/guide.md db/schema.sql Makefile src/cafe\u0301.py"
    )
    for path in [*files.split(), "my notes/to do.txt"]:
        repo.write(path, f"def main(): return {path!r}\n")
    repo.write(".hardwon/config.yml", "areas:\n  money: [src/pay/*]\n")
    (repo.root / "link").symlink_to("src/pay")
    repo.commit()
    repo.git("mv", "src/pay/before.py", "src/after.py")
    repo.commit()
    scopes = {
        "exact": {"files": ["src/auth/session.py"]},
        "folder": {"files": ["src/auth"]},
        "slash": {"files": ["src/pay/"]},
        "glob": {"files": ["src/**/*.py"]},
        "suffix": {"files": ["*.ts"]},
        "braces": {"files": ["{docs,db}/*.{md,sql}"]},
        "word": {"files": ["refund"]},
        "root": {"files": ["/Makefile"]},
        "spaces": {"files": ["my notes/*"]},
        "accent": {"files": ["src/caf\u00e9.py"]},
        "except": {"files": ["src/auth/*", "!src/auth/legacy/*"]},
        "renamed": {"files": ["src/pay/before.py"]},
        "anchor": {"anchors": ["src/main.py::main"]},
        "area": {"areas": ["auth"]},
        "tests": {"areas": ["test"]},
        "own-area": {"areas": ["money"]},
        "refuted-wide": {"files": ["*.py"], "areas": ["auth"], "type": "refuted"},
        "refuted-narrow": {"files": ["src/pay/*"], "type": "refuted"},
        "proposed": {"files": ["src/*"], "status": "proposed"},
        "expired": {"files": ["src/*"], "expires": "2020-01-01"},
        "nowhere": {},
    }
    for name, fields in scopes.items():
        repo.lesson(name, f"The {name} lesson.", **fields)


PATHS = (
    *("src", "src/", "src/auth", "src/auth/session.py", "./src/auth/session.py", "src\\pay"),
    *("src/auth/legacy", "src/auth/new.py", "src/pay/tax.ts", "src/main.py", "src/after.py"),
    *("src/caf\u00e9.py", "tests", "docs/guide.md", "db", "Makefile", "my notes/to do.txt"),
    *("link/refund.py", "link", "lib/refunds.go", "new.ts", "src/pay/../auth", "."),
)


@sizes
def test_a_search_for_a_path_lists_the_lessons_that_recall_gives(scoped, repo, visit, size):
    page = visit("list", size=size)
    for path in PATHS:
        page.keyboard.press("Escape")
        page.locator("#tally").focus()
        page.keyboard.press("/")
        page.keyboard.insert_text(path)
        hits = repo.json("recall", "--file", path, "--all")["hits"]
        assert hits, path
        assert sorted(listed(page)) == sorted(hit["record"]["id"] for hit in hits), path


def test_a_path_in_another_case_matches_only_where_git_ignores_case(scoped, repo, visit):
    for ignores in (False, True):
        repo.git("config", "core.ignorecase", str(ignores))
        with repo.open() as memory:
            expected = recalled(memory, "SRC/Auth/Session.py")
        assert found(visit("list"), "SRC/Auth/Session.py") == expected
        assert ("exact" in expected) == ignores


def test_the_page_puts_any_new_file_in_the_same_area_as_recall_does(store, visit):
    from hardwon._model.areas import area_words
    from hardwon.plugin import areas_of

    words = sorted({*itertools.chain(*area_words().values()), "src", "__tests__", "java", "x"})
    shapes = (
        "{} {}.py x.{} .{} {}/x.py {}/x.yml a/{}/x.go src/{}/x.py packages/{}/x.ts src/test/{}/x.c "
        "{}_x.py x_{}.py x.{}.ts x-{} {}s/x.rb {}/test/x.py"
    )
    paths = [shape.format(word) for shape in shapes.split() for word in words]
    script = "paths => paths.map(p => search.repository.areasOf(p).filter(Boolean))"
    theirs = dict(zip(paths, visit("list").evaluate(script, paths), strict=True))
    assert theirs == {path: areas_of(path) for path in paths}


def test_a_path_lists_invariants_then_narrow_lessons_and_offers_the_inactive(scoped, repo, visit):
    repo.write("src/auth/AGENTS.md", "# Rules\n\n- Never log a session token.\n")
    repo.lesson("vital", "Fail closed.", type="invariant", severity="high", areas=["auth"])
    page = visit("list")
    page.fill("#search", "src/auth/session.py")
    assert (listed(page)[:2], listed(page)[-1]) == (["vital", "exact"], "area")
    assert "applies to the area auth" in row(page, "area").inner_text()
    assert "src/auth/AGENTS.md" in page.inner_text("#notes")
    page.click("#related button")
    assert listed(page, "#related") == ["expired", "proposed"]
    page.select_option("[name=status]", "proposed")
    assert listed(page) == ["proposed"]


def test_each_tile_counts_and_lists_all_the_lessons_of_its_folder(scoped, memory, visit):
    page = visit("list")
    tiles = {tile.get_attribute("data-path"): tile for tile in page.locator(".tile").all()}
    assert {"src", "src/auth", "tests", "./*"} <= tiles.keys()
    for path, tile in tiles.items():
        expected = recalled(memory, *(["Makefile", "link"] if path == "./*" else [path]))
        tile.click()
        assert page.input_value("#search") == path
        assert tile.locator(".lessons").inner_text().split()[0] == str(len(listed(page)))
        if path == "./*":
            assert "root" in listed(page)
            assert set(listed(page)) <= set(expected)
        else:
            assert sorted(listed(page)) == expected, path
    assert "1 lesson" in tiles["tests"].inner_text()


@pytest.fixture
def troubled(repo, memory):
    """Return the id of a record with each kind of problem, and of a healthy one."""
    for name in ("changed", "moved", "gone", "fine"):
        repo.write(f"{name}.py", f"def {name}():\n    return '{name}'\n")
    repo.commit()
    ids = {
        name: memory.remember(f"Mind {name}.", anchors=[f"{name}.py::{name}"]).id
        for name in ("changed", "moved", "gone", "fine")
    }
    for name, more in (("edited", {}), ("unguarded", {"guards": {"forbid": "eval"}})):
        note = memory.remember(f"Text {name}.", files="*", by="agent", tier="project", **more)
        file = repo.root / memory.approve(note.id).location
        file.write_text(file.read_text().replace("Text edited", "Other").replace("eval", "exec"))
        ids[name] = note.id
    for name in ("twin-a", "twin-b"):
        repo.lesson(name, "Use cents.", title="Money")
    repo.lesson("lapsed", "Staging is frozen.", expires="2020-01-01")
    repo.write("changed.py", "def changed():\n    return 42\n")
    repo.git("mv", "moved.py", "elsewhere.py")
    repo.git("rm", "gone.py")
    return ids | {"twin": "twin-a", "lapsed": "lapsed"}


def test_a_record_with_a_problem_is_marked_with_the_reason_and_a_command_that_settles_it(
    troubled, repo, visit
):
    page = visit("list")
    expected = {
        "changed": ("stale", "changed.py::changed has changed"),
        "moved": ("moved", "has moved to elsewhere.py::moved"),
        "gone": ("stale", "gone.py::gone is gone"),
        "edited": ("withheld", "edited after approval"),
        "unguarded": ("guards off", "guards changed after approval"),
        "twin": ("conflict", "same type and title"),
        "lapsed": ("withheld", "expired"),
    }
    assert row(page, troubled["fine"]).locator(".problem").count() == 0
    assert "+    return 42" in opened_text(page, troubled["changed"])
    for name, (mark, reason) in expected.items():
        summary = row(page, troubled[name]).locator("summary")
        assert summary.locator(".problem").all_inner_texts() == [mark]
        assert reason in summary.inner_text()
        repo.run(*shlex.split(summary.locator(".reason code").last.inner_text())[1:])
    assert visit("list").locator(".problem").all_inner_texts() == []


@sizes
def test_by_keyboard_the_queue_is_that_of_review_for_every_reason(repo, memory, visit, size):
    queue = fill_queue(repo, memory)
    page = visit("list", "--private", size=size)
    assert page.inner_text("#review .count") == str(len(queue))
    tab_to(page, "#review .if-some a")
    page.keyboard.press("Enter")
    assert listed(page) == list(queue)
    for id, reason in queue.items():
        assert tab_to(page, "summary") == 1
        wait_until_in_view(page, row(page, id).locator(".title"))
        assert REASON_TEXT[reason] in page.inner_text(":focus")
    assert REPORT in page.inner_text("#records")
    assert fits(page)
    shared = visit("list", size=size)
    assert shared.inner_text("#review .count") == str(len(queue))
    assert "1 private record" in shared.inner_text("#review")


@sizes
def test_tab_follows_the_eye_and_a_link_skips_to_the_records(store, visit, size):
    page = visit("list", size=size)
    assert tab_to(page, "#skip") == 1
    wait_until_in_view(page, page.locator("#skip"))
    assert tab_to(page, "#review a") < 10
    corner = (
        "node => { const box = node.getBoundingClientRect(); return [box.left, box.top + scrollY] }"
    )
    stops = [page.locator(each).first.evaluate(corner) for each in ("#review", "#map", "summary")]
    assert stops == sorted(stops)  # Down a column, and then to the right.
    page.focus("#skip")
    page.keyboard.press("Enter")
    assert tab_to(page, "#records summary") == 1


def test_a_word_that_looks_like_a_path_is_found_and_counted(scoped, repo, memory, visit):
    repo.write("app.js", "x")
    words = ("HTTP/2", "CI/CD", "Node.js", "docs/tests", "/api/users")
    for number, word in enumerate(words):
        repo.lesson(f"word-{number}", f"Mind {word} here.")
    repo.lesson("mention", "See db/schema.sql first.", type="risk")
    page = visit("list")
    for number, word in enumerate(words):
        assert found(page, word) == found(page, f"mind {word.lower()}") == [f"word-{number}"]
        assert page.inner_text("#tally").startswith("1 of ")
    for path in ("src/auth/session.py", "src/auth/new.py", "my notes/to do.txt", "Makefile"):
        for root in (repo.root.as_posix(), "/home/ann/other-clone", "C:\\code\\clone"):
            assert found(page, f"{root}/{path}") == recalled(memory, path), (root, path)
    page.select_option("[name=type]", "risk")
    assert (found(page, "db/schema.sql"), listed(page, "#related")) == ([], ["mention"])
    assert page.inner_text("#tally").startswith("1 of ")


@sizes
def test_conflicts_are_counted_and_listed_by_conflict(repo, visit, size):
    for number in range(124):
        repo.lesson(f"n{number:03}", f"Text {number}.", title=f"Subject {number % 9}")
    page = visit("list", size=size)
    assert page.inner_text("#conflicts .count") == "9"
    assert len(set(page.locator("#conflicts li a").all_inner_texts())) == 3
    page.click("#conflicts >> text=Show all")
    page.click("#more")
    assert (page.locator("#records h3").count(), len(listed(page))) == (9, 124)
    titles = page.locator("#records .title").all_inner_texts()
    assert len(list(itertools.groupby(titles))) == 9
    assert "With: Subject 0 (13 records)" in opened_text(page, "n000")
    row(page, "n000").locator("a").click()
    assert (len(listed(page)), fits(page)) == (14, True)


@sizes
def test_the_page_of_recall_opens_on_its_findings_with_commits_folded(repo, visit, size):
    break_a_guard(repo)
    page = visit("recall", "install packages", "--diff", "--history", "--all", size=size)
    wait_until_in_view(page, page.locator("#findings code.block"))
    assert page.locator("#lessons .problem").all_inner_texts() == ["conflict"] * 2
    assert "x was zero" not in page.inner_text("#commits")
    tab_to(page, "#commits summary")
    page.keyboard.press("Enter")
    assert ("x was zero" in page.inner_text("#commits"), fits(page)) == (True, True)


def test_the_cards_show_guards_and_twins_only_where_there_are_some(repo, visit):
    page = visit("list")
    assert "No records here" in page.inner_text("#notes")
    assert "Nothing is waiting" in page.inner_text("#review")
    assert not any(page.is_visible(card) for card in ("#guards", "#broken", "#twins"))
    twins = [{"path": "b.py", "line": 1, "code": "f.read()", "why": IMAGE}]
    guards = [{"cue": "read"}, {"forbid": "("}]
    repo.lesson("rewind", "Rewind first.", files=["*.py"], guards=guards, origin={"twins": twins})
    repo.write("b.py", "f.read()\n")
    page = visit("list")
    assert "cue has not spoken" in page.inner_text("#guards")
    assert "guard 2 cannot run" in page.inner_text("#broken")
    page.click("#twins li a")
    assert all(text in opened_text(page, "rewind") for text in (f"b.py:1 {IMAGE}", "f.read()"))


def test_a_muted_a_quarantined_and_an_agents_record_say_so(repo, memory, visit):
    for name in ("hush", "trial"):
        repo.lesson(name, f"The {name} lesson.", files=["*.py"])
    repo.run("mute", "hush")
    repo.run("quarantine", "trial")
    note = memory.remember("A note.", files="*.py", by="agent")
    page = visit("list", "--private")
    for id, mark in {"hush": "muted", "trial": "quarantined", note.id: "agent-written"}.items():
        assert mark in row(page, id).locator(".chip").all_inner_texts()
    assert found(page, "src/a.py") == [note.id]


def test_the_stale_card_gives_the_reason(troubled, visit):
    assert "changed.py::changed has changed" in visit("list").inner_text("#stale")


@sizes
def test_back_forward_and_reload_restore_the_filters(scoped, visit, size):
    page = visit("list", size=size)

    def state():
        return page.input_value("#search"), page.input_value("[name=type]"), listed(page)

    states = [state()]
    page.keyboard.press("/")
    page.keyboard.type("src/pay")
    states.append(state())
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.type("r")
    states.append(state())
    assert states[2] == ("src/pay", "refuted", ["refuted-narrow"])
    if size == PHONE:  # There the results have taken the place of the overview.
        page.keyboard.press("Escape")
        states.append(state())
    page.locator('.tile[data-path="tests"]').focus()
    page.keyboard.press("Enter")
    assert state() == ("tests", "", ["tests"])
    for expected in reversed(states):
        page.go_back()
        assert state() == expected
    page.go_forward()
    page.go_forward()
    page.reload()
    assert state() == states[2]


def test_an_empty_result_says_why_and_offers_to_drop_a_filter(scoped, visit):
    page = visit("list")
    page.click('.tile[data-path="tests"]')
    assert found(page, "braces") == ["braces"]
    page.select_option("[name=type]", "refuted")
    assert "No record matches the search for braces and type: refuted" in page.inner_text("#notes")
    page.click("text=1 record without type: refuted")
    assert (listed(page), page.input_value("[name=type]")) == (["braces"], "")
    assert found(page, "guide.md") == []
    assert "No active lesson on this page applies to guide.md" in page.inner_text("#notes")
    page.click("#notes a")
    assert (page.input_value("#search"), listed(page)) == ("docs/guide.md", ["braces"])


def test_a_cards_filter_is_visible_and_can_be_removed(store, visit):
    page = visit("list")
    page.click("#stale >> text=Show all")
    page.reload()
    assert ("Stale" in page.inner_text("#attention"), listed(page)) == (True, ["gone"])
    page.click("#attention")
    assert len(listed(page)) == 6


def test_a_url_with_unknown_filters_is_shown_as_text(store, visit):
    page = visit("list")
    page.goto(f"{page.url}#type=<img src=x>&attention=nonsense&open=%&q=%22")
    assert page.input_value("[name=type]") == "<img src=x>"
    assert "No record matches" in page.inner_text("#notes")
    assert page.locator("img").count() == 0


@sizes
def test_search_comes_first_and_a_cards_entry_lands_in_view(scoped, repo, visit, size):
    for number in range(30):
        repo.lesson(f"waiting-{number}", f"Proposal {number} {'long' * 60}.", status="proposed")
    page = visit("list", size=size)
    wait_until_in_view(page, page.locator("#search"))
    assert tab_to(page, "#search") == 2
    page.locator("#review li a").last.click()
    page.wait_for_selector("details[open] dl")
    wait_until_in_view(page, page.locator("details[open] summary"))
    assert page.evaluate("document.activeElement.parentNode.dataset.id") == "waiting-1"
    assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
    page.click("#attention")
    page.click('.tile[data-path="tests"]')
    wait_until_in_view(page, row(page, "tests").locator("summary"))


def test_a_source_a_commit_and_a_quoted_phrase_are_found(repo, visit):
    commit = "0123456789abcdef0123456789abcdef01234567"
    origin = {"source": "docs/incidents/outage.md", "revision": commit}
    repo.write("docs/incidents/outage.md", "An outage.")
    repo.lesson("outage", "Always `retry` a failed\npayout.", origin=origin)
    repo.lesson("review", "A payout failed: retry.", origin={"source": "https://x.test/pull/12"})
    repo.lesson("docs", "Wrap the lines.", files=["docs/*"])
    page = visit("list")
    assert found(page, commit[:7]) == found(page, commit) == ["outage"]
    assert found(page, "https://x.test/pull/12") == ["review"]
    assert found(page, "retry failed payout") == ["outage", "review"]
    assert found(page, '"retry a failed payout"') == found(page, "“failed payout”") == ["outage"]
    assert found(page, "docs/incidents/outage.md") == ["docs"]
    assert listed(page, "#related") == ["outage"]


@pytest.mark.parametrize("command", [("list",), ("recall", "retry")])
def test_backticks_are_shown_as_code(repo, visit, command):
    body = f"Call `{IMAGE}` or ``a`b``.\n```sh\nmake\n  again\n```\nDone."
    repo.lesson("code", body, title="Use `retry()`")
    page = visit(*command)
    page.wait_for_selector("dl")
    assert page.locator("code.span").all_inner_texts() == ["retry()", IMAGE, "a`b"]
    assert page.inner_text("code.block").strip() == "make\n  again"
    assert page.inner_text("main").count("`") == 1


@pytest.mark.parametrize("command", [("list",), ("recall", "--file", "a.py")])
def test_every_key_of_a_guard_is_shown_as_text(repo, visit, command):
    forbid = {"forbid": "`x`|<b>", "exclude": ["old/*"], "unless": "OK", "action": "block"}
    guards = [forbid, {"command": "git push --force", "instead": IMAGE, "waivable": False}]
    repo.lesson("guarded", "Mind it.", files=["*.py"], guards=guards)
    page = visit(*command)
    page.wait_for_selector("dl")
    text = page.inner_text("main")
    assert "forbid: `x`|<b>; exclude: old/*; unless: OK; action: block" in text
    assert f"command: git push --force; instead: {IMAGE}; waivable: false" in text
    assert page.locator("img, b").count() == 0


@sizes
def test_the_page_of_recall_names_the_repository_and_the_change(repo, visit, size):
    repo.lesson("pay", "Use cents.", files=["src/*"])
    base = repo.commit()
    repo.git("branch", "base")
    repo.git("checkout", "-b", "<b>cents")
    files = [f"src/{'deep/' * 12}file{number:02}.py" for number in range(12)]
    for file in files:
        repo.write(file, "x = 1")
    repo.commit()
    page = visit("recall", SCRIPT, "--diff", "base", size=size)
    page.click("#change summary")
    assert repo.root.name in page.inner_text("h1")
    for expected in ("<b>cents", SCRIPT, "merge base with base", base[:12], *files):
        assert expected in page.inner_text("#change")
    assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


def test_a_draft_is_shown_with_its_lead_and_quote(repo, memory, visit):
    lead = commit_fix(repo)
    memory.leads()
    repo.run("remember", DRAFT["text"], "--lead", lead, "--quote", REASON, "--file", "src/")
    (record,) = memory.list()
    page = visit("list", "--private")
    assert f"drafted by an agent from commit {lead}" in page.inner_text("#review")
    assert found(page, f'"{REASON}"') == found(page, lead) == [record.id]
    assert {"draft", "agent-written"} <= set(page.locator(".chip").all_inner_texts())
    text = opened_text(page, record.id)
    assert f"Lead\n{lead}\nQuote\n{REASON}" in text
    assert f"hardwon approve {record.id}" in text


def test_a_copy_names_the_repository_that_it_came_from_and_may_be_muted(repo, tmp_path, visit):
    source = Repo.create(tmp_path / "handbook")
    for each in (source, repo):
        each.lesson("cents", "Use cents.", files=["*.py"])
    commit = source.commit()
    extends = [{"name": "org", "repo": source.root.as_posix()}]
    repo.write(".hardwon/config.yml", json.dumps({"extends": extends}))
    repo.run("update", "--apply")
    page = visit("list")
    assert found(page, "src/pay.py") == ["cents", "org/cents"]
    text = opened_text(page, "org/cents")
    assert "from org" in text
    assert f"Copied from\n{source.root.as_posix()}\nCommit\n{commit}" in text
    assert "Copied from" in visit("recall", "--file", "pay.py").inner_text("main")

    repo.run("mute", "org/cents")
    page = visit("list")
    assert "hardwon unmute org/cents" in row(page, "org/cents").inner_text()
    assert found(page, "src/pay.py") == ["cents"]
