"""What the modules that drive a browser share."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
BROWSER = next(filter(None, map(shutil.which, BROWSERS)), None)
PATIENCE_MS = 30_000
WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 420, "height": 760}

needs_browser = pytest.mark.skipif(BROWSER is None, reason="there is no Chromium or Chrome on this machine")


@contextmanager
def browser_context(served):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=BROWSER) as browser:
        yield browser.new_context(
            base_url=served["url"], viewport=WIDE, timezone_id="UTC", locale="en-GB", reduced_motion="reduce"
        )


@contextmanager
def watched_page(context, served, view=""):
    """No test may cause a script error, or a request to any other origin."""
    errors, requests = [], []
    with context.new_page() as page:
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"/?token={served['token']}{view}")
        try:
            yield page
        finally:
            assert errors == []
    assert [url for url in requests if not url.removeprefix("blob:").startswith(served["url"])] == []


def visit(page, view):
    page.locator(f"nav a[href='#{view}']").click()
    expect(page.locator(f".view.{view}")).to_be_visible()


def search(page, query):
    """Gives the rows, once they are this query's."""
    page.get_by_label("Search", exact=True).fill(query)
    expect(page.locator("[aria-busy]")).to_have_count(0)
    return page.locator("main .row")


def open_hit(page, query, words, app=None):
    if app:
        page.locator(f".chip[data-surface={app}]").click()
    search(page, query).filter(has_text=words).first.click()
    return page.locator("#reader")
