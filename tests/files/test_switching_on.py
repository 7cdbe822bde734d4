"""Through `pomona setup` and Control, with a real host."""

import tomllib

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.real_host import run, web_app
from tests.web.browsing import BROWSER, PATIENCE_MS


def config_of(mac):
    return tomllib.loads((mac.data_dir / "config.toml").read_text(encoding="utf-8"))


def test_setup_offers_it_and_switches_on_only_what_was_agreed(mac, files):
    files.add("Documents/Lease.txt")
    finished = run(mac, "setup", stdin="y\nn\ny\nlease\n", POMONA_SURFACES="files,photos")
    run(mac, "stop")
    assert "Let agents search your files" in finished.stdout
    assert "1. Lease.txt" in finished.stdout
    assert config_of(mac) == {"version": 1, "files": {"enabled": True}}


@pytest.mark.skipif(BROWSER is None, reason="no Chromium or Chrome is installed")
def test_control_switches_it_on_and_off(mac, files):
    with (
        web_app(mac, POMONA_SURFACES="files") as served,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=BROWSER) as browser,
    ):
        page = browser.new_page()
        page.goto(f"{served['url']}?token={served['token']}#control")
        switch = page.get_by_role("group", name="Reading files")
        switch.get_by_role("button", name="On").click()
        expect(page.locator(".apps .state")).to_have_text("Readable", timeout=PATIENCE_MS)
        switch.get_by_role("button", name="Off").click()
        expect(page.locator(".apps .state")).to_have_count(0, timeout=PATIENCE_MS)
    assert config_of(mac)["files"] == {"enabled": False}
