"""The pages, in a real browser against a real `pomona ui`, on the demo Mac."""

import json
import os
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from playwright.sync_api import expect

from pomona.testing import SampleMac
from pomona_mail.testing import Attached, MailBuilder
from pomona_notes.testing import NotesBuilder
from tests.conftest import MODEL_CACHE
from tests.discover.chat_server import ChatServer
from tests.real_host import run, web_app
from tests.web.browsing import browser_context, needs_browser, open_hit, visit, watched_page

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/pomona-markdown"

pytestmark = needs_browser


@pytest.fixture(scope="module")
def elsewhere():
    """Another origin, which counts its visitors. It stands for the network that a note must not reach."""
    with ChatServer() as server:
        yield server


@pytest.fixture(scope="module")
def chat():
    with ChatServer() as server:
        yield server


def markup(url):
    return (
        f'<script>document.title = "ran"</script> <img src="{url}/a.png" onerror="document.title = \'ran\'"> '
        f'<iframe src="{url}/b"></iframe> <link rel="stylesheet" href="{url}/c.css">'
    )


@pytest.fixture(scope="module")
def mac(tmp_path_factory, elsewhere):
    root, hostile = tmp_path_factory.mktemp("browser"), markup(elsewhere.url)
    with SampleMac(root, POMONA_MODEL_CACHE=MODEL_CACHE) as mac:
        mac.build_demo(datetime.now(UTC))
        # Out of reach but in the test that writes: checking seven apps' Automation would start seven interpreters.
        mac.install_osascript().rename(mac.home / "osascript")
    del mac.environ["POMONA_MODEL"]
    with NotesBuilder(mac.home) as notes:
        markdown = f"![x]({elsewhere.url}/d.png) [press](javascript:document.title='ran')"
        notes.add_note("Zebra <b>note</b>", f"{hostile}\n{markdown}", plain=True)
        notes.add_note("Walrus diary", "Tusks and ice floes. " * 1200 + "The last word.", plain=True)
    with MailBuilder(mac.home) as mail:
        mail.add_message("Zebra <b>mail</b>", hostile, sender='"<img src=x>" <eve@example.com>')
        mail.add_message("Zebra newsletter", html=f"<p>Stripes are in.</p>{hostile}")
        mail.add_message("Papers", "Enclosed.", attachments=[Attached("lease.txt", b"The narwhal tank is let.")])
    # The example plugin, made known to the host as an installed package would be.
    (folder := mac.home / "Documents/Markdown").mkdir(parents=True)
    (folder / "Quince.md").write_text("Prune it in **February**.", encoding="utf-8")
    (package := root / "site/pomona_markdown-0.dist-info").mkdir(parents=True)
    (package / "METADATA").write_text("Name: pomona-markdown\nVersion: 0\n", encoding="utf-8")
    (package / "entry_points.txt").write_text("[pomona]\nmarkdown = pomona_markdown\n", encoding="utf-8")
    mac.environ["PYTHONPATH"] = os.pathsep.join([str(package.parent), str(EXAMPLE)])
    return mac


@pytest.fixture(scope="module")
def served(mac, chat):
    with web_app(mac, SYNTH_BASE_URL=chat.url, SYNTH_MODEL="stand-in") as served:
        indexed = run(mac, "index")
        assert indexed.returncode == 0, indexed.stdout + indexed.stderr
        yield served


@pytest.fixture(scope="module")
def context(served):
    with browser_context(served) as context:
        yield context


@pytest.fixture
def page(context, served):
    with watched_page(context, served, "#search") as page:
        yield page


def test_search_by_keyboard(page):
    assert "token" not in page.url
    page.get_by_label("Search").press_sequentially("sourdough")
    expect(page.locator("main .row").first.locator("mark").first).to_have_text(re.compile("sourdough", re.I))
    expect(page.locator("[aria-busy]")).to_have_count(0)
    page.keyboard.press("ArrowDown")
    expect(page.locator("main .row").first).to_have_attribute("aria-current", "true")
    expect(page.locator("#reader")).to_contain_text("sourdough", ignore_case=True)
    page.keyboard.press("Escape")
    expect(page.locator("#reader")).to_be_hidden()
    page.keyboard.press("7")
    expect(page.get_by_role("heading", name="Entities")).to_be_visible()
    page.keyboard.press("/")
    expect(page.get_by_label("Search")).to_be_focused()


def test_the_reading_pane_shows_each_apps_items(page):
    for app, query, shown, link in [
        ("notes", "Call with Priya", ".task:has-text('one-page guide')", "notes:"),
        ("mail", "Pricing for the pilot", "dd:has-text('priya@harborline.example')", "message:"),
        ("messages", "glove mode", ".conversation:has(.this:has-text('glove mode')):has(button.bubble)", "sms:"),
        ("contacts", "Priya Raman", "dd:has-text('mobile')", "addressbook:"),
        ("calendar", "Atlas pilot review", "dt:text('When')", "ical:"),
        ("reminders", "photo sync bug", ".flag:text('Overdue')", "x-apple-reminderkit:"),
        ("safari", "launch board", "dt:text('Visit count')", "https:"),
    ]:
        reader = open_hit(page, query, query, app)
        expect(reader.locator(shown)).to_be_visible()
        expect(reader.locator("[data-open]")).to_have_js_property("protocol", link)
        expect(page.locator(f"main .badge:not([data-surface={app}])")).to_have_count(0)
        page.locator(f".chip[data-surface={app}]").click()


def test_a_third_party_item_an_attachment_and_a_long_note(page):
    expect(open_hit(page, "quince", "Quince").locator(".body strong")).to_have_text("February")
    expect(open_hit(page, "narwhal", "in lease.txt").locator(".file")).to_contain_text("The narwhal tank is let.")
    reader = open_hit(page, "walrus", "Walrus diary")
    expect(reader.get_by_text("Read on")).to_be_visible()
    expect(reader).not_to_contain_text("The last word.")
    while "The last word." not in reader.inner_text():
        so_far = reader.locator(".body").text_content()
        reader.get_by_text("Read on").click()
        expect(reader.locator(".body")).not_to_have_text(so_far)


def test_markup_shows_as_text_and_loads_nothing(page, elsewhere):
    for title, words in [
        ("Zebra <b>note</b>", '<script>document.title = "ran"</script>'),
        ("Zebra <b>mail</b>", '<script>document.title = "ran"</script>'),
        ("Zebra newsletter", "Stripes are in."),
    ]:
        reader = open_hit(page, title, title)
        expect(reader.locator("h1")).to_have_text(title)
        expect(reader.locator(".body")).to_contain_text(words)
        expect(page.locator(":is(main, #reader) :is(script, img, iframe, link, [href^=javascript])")).to_have_count(0)
    assert (page.title(), elsewhere.requests) == ("Search – Pomona", [])


def test_citations_open_their_source_and_an_invented_one_is_marked(page, chat):
    chat.say("You treat rest as <i>work</i> [1], and nap daily [39].")
    visit(page, "ask")
    page.get_by_label("Question").fill("What do I think about slack and idle time?")
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_contain_text("as <i>work</i>")
    expect(page.locator(".cite.invented")).to_have_count(1)
    expect(page.locator("main .notice")).to_be_visible()
    expect(page.locator("main")).to_contain_text(chat.url)
    page.locator("button.cite").click()
    expect(page.locator("#reader header + h1")).to_have_text("Slack in the system")


def test_a_vote_is_kept_and_can_be_withdrawn(page):
    # The demo's whole feed fits on one page of the usual size.
    page.route("**/apple_feed*", lambda route: route.continue_(post_data=route.request.post_data_json | {"limit": 3}))
    visit(page, "feed")
    page.get_by_role("button", name="More like this").first.click()
    liked = page.locator(".card[data-vote='1']")
    expect(liked).to_have_count(1)
    page.reload()
    expect(liked).to_have_count(1)
    liked.locator(".evidence").first.press("+")
    expect(liked).to_have_count(0)
    shown = page.locator(".card").count()
    page.get_by_text("Show more").click()
    expect(page.locator(".card").nth(shown)).to_be_visible()


def test_pointing_at_the_map_draws_neighbours(page):
    visit(page, "map")
    dot = page.locator(".dots circle").first
    dot.hover(force=True)
    expect(page.locator(".links line").first).to_be_attached()
    assert page.locator(".links line").count() == page.locator(".tip span").count()
    title = page.locator(".tip strong").inner_text()
    dot.click(force=True)
    expect(page.locator("#reader header + h1")).to_have_text(title)
    topic = page.locator(".topic").last
    topic.click()
    expect(page.locator("main .row")).to_have_count(int(topic.locator("small").inner_text()))
    page.reload()
    expect(topic).to_have_attribute("aria-pressed", "true")


def test_bridges_are_drawn_with_evidence(page):
    visit(page, "bridges")
    first = page.locator(".card").first
    expect(first.locator("svg circle")).to_have_count(3)
    expect(first.locator(".evidence:has(.quote)")).to_have_count(3)
    page.get_by_label("From a subject").fill("kingfisher beak")
    page.keyboard.press("Enter")
    expect(first.locator(".evidence")).to_contain_text(["kingfisher beak", "Borrowed shapes", "Railway noise"])
    first.locator("button.evidence").first.click()
    expect(page.locator("#reader .body")).to_be_visible()


def test_an_entity_leads_to_its_mentions(page):
    visit(page, "entities")
    page.get_by_label("Name").fill("harborl")
    expect(page.locator(".tile", has_text="Maya")).to_have_count(0)
    page.locator(".tile", has_text="Harborline").first.click()
    expect(page.locator("main .row mark").first).to_have_text(re.compile("harborline", re.I))
    page.reload()
    expect(page.get_by_role("heading", name="Harborline")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Name")).to_have_value("harborl")


def test_the_views_data_serves_scripts_too(context, served):
    for route in ("search?q=atlas", "synthesize?q=idle+time", "bridges?k=1", "clusters", "entities?q=atlas", "feed"):
        response = context.request.get(f"/api/{route}", headers={"Authorization": f"Bearer {served['token']}"})
        assert response.json().get("items"), route


def test_the_write_switch_opens_a_tool_whose_write_is_undone_from_activity(page, mac):
    def create():
        return run(mac, "call", "apple_notes_create_note", json.dumps({"title": "Okapi sighting"}))

    def switch(position):
        button = page.get_by_role("group", name="Writes to notes").get_by_role("button", name=position, exact=True)
        button.click()
        expect(button).to_have_attribute("aria-pressed", "true")

    visit(page, "control")
    expect(page.locator(".apps .entry", has_text="Notes")).to_contain_text("Readable")
    expect(page.locator(".clients")).to_contain_text("web app")
    switch("Off")
    assert create().returncode == 1
    switch("On")
    osascript = (mac.home / "osascript").rename(mac.environ["POMONA_OSASCRIPT"])
    ref = json.loads(create().stdout)["ref"]
    call = page.locator(".activity .entry", has_text="Okapi sighting")
    call.get_by_role("button", name="Undo").click()
    expect(page.locator(".changes")).to_contain_text("Undone")
    expect(page.locator(".activity")).to_contain_text("Notes: create note")
    expect(page.locator(".activity")).not_to_contain_text("Okapi")
    assert ref not in run(mac, "call", "apple_notes_list_notes").stdout
    switch("Per client")
    osascript.unlink()


def test_an_app_that_cannot_be_read_never_looks_empty(page, mac):
    folder = mac.home / "Documents/Markdown"
    aside = folder.rename(folder.with_name("Aside"))
    try:
        page.locator(".chip[data-surface=markdown]").click()
        page.get_by_label("Search").fill("quince")
        expect(page.locator("main .notice")).to_contain_text("the Markdown folder")
        expect(page.locator("main")).not_to_contain_text("Nothing found")
        visit(page, "control")
        expect(page.locator(".apps .entry", has_text="Markdown")).to_contain_text("Absent")
    finally:
        aside.rename(folder)


def test_every_view_fits_a_narrow_window(page):
    page.set_viewport_size({"width": 380, "height": 700})
    for view in ("today", "ask", "feed", "map", "bridges", "entities", "control", "search"):
        visit(page, view)
        expect(page.locator(".loading")).to_have_count(0)
        assert page.locator("main").evaluate("main => main.scrollWidth - innerWidth") <= 0, view
