"""The HTML pages in headless Chromium. Run by `make test-browser`."""

import os
import shutil

import pytest

pytestmark = pytest.mark.slow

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
    trouble = []

    def open_page(*command, scheme="light"):
        file = tmp_path / "page.html"
        file.write_text(repo.run(*command, "--format", "html").stdout, encoding="utf-8")
        page = browser.new_page(color_scheme=scheme)
        page.on("request", lambda r: r.url == file.as_uri() or trouble.append(r.url))
        page.on("dialog", lambda dialog: (trouble.append("a dialog"), dialog.dismiss()))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.goto(file.as_uri())
        return page

    yield open_page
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
    for _ in range(5):
        page.keyboard.press("Tab")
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
