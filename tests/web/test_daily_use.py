"""A day in the app: Today, searching, reading, asking and Control. By keyword only, and in one page, to stay cheap."""

import json
import re
import time
from datetime import UTC, datetime
from io import BytesIO
from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from pomona.testing import SampleMac
from pomona_files.testing import FilesBuilder
from pomona_mail.testing import Attached, MailBuilder
from pomona_notes.testing import NotesBuilder
from tests.discover.chat_server import ChatServer
from tests.real_host import run, web_app
from tests.web.browsing import NARROW, WIDE, browser_context, needs_browser, open_hit, search, visit, watched_page

pytestmark = needs_browser

TYPED = ["Tr*ub4*dor_9", "30*60 cm, 20*20 cm", r"\\nas\photos", "a &amp; b", "__init__.py", "[1]: shelf"]
TYPED += ["# 4 screws", "1. of May", r"C:\*.txt", "[a](b)", "pa`ss`word", "<ann@b.example>", "---"]
PAGE_OF_SCRIPT = b"<script>document.title = 'ran'</script>"
CONFIG = """[notes]
allow_writes = false  # not on this Mac
exclude_folders = ["Vault"]

# Papers from the scanner
[files]
enabled = true
"""
NOT_FOR_PEOPLE = re.compile(r"--\d\d-\d\d|no_reply|apple_\w+|\b(notes|mail|calendar|contacts):\w|undefined|\[object")


@pytest.fixture(scope="module")
def mac(tmp_path_factory):
    picture = BytesIO()
    Image.new("RGB", (40, 30), "teal").save(picture, "PNG")
    with SampleMac(tmp_path_factory.mktemp("daily")) as mac:
        mac.build_demo(datetime.now(UTC))
        mac.install_osascript().unlink()  # checking each app's Automation would start an interpreter for it
    with NotesBuilder(mac.home) as notes:
        notes.add_note("Router", "\n".join(TYPED), plain=True)
        notes.add_note("Will", "Everything to the cat.", folder="Vault")
        rows = "".join(f"| Plot {number} | {'beans and peas ' * 8} |\n" for number in range(220))
        notes.add_note("Allotments", f"| Plot | Crop |\n| --- | --- |\n{rows}| Last | quokka grass |\n")
    with MailBuilder(mac.home) as mail:
        html = '<p>See <a href="https://zoo.example/map">the map</a>, or https://zoo.example/hours.</p>'
        files = [Attached("tapir.png", picture.getvalue()), Attached("form.html", PAGE_OF_SCRIPT)]
        mail.add_message("Tapir visit", html=html, attachments=files)
    sheet = Image.new("RGB", (500, 400), "white")
    sheet.save(scan := BytesIO(), "PDF", save_all=True, append_images=[sheet])
    FilesBuilder(mac.home).add("Documents/Deeds.pdf", scan.getvalue())
    mac.configure(CONFIG)
    return mac


@pytest.fixture(scope="module")
def chat():
    with ChatServer() as server:
        yield server


@pytest.fixture(scope="module")
def served(mac, chat):
    with web_app(mac, SYNTH_BASE_URL=chat.url, SYNTH_MODEL="stand-in") as served:
        assert run(mac, "index").returncode == 0
        yield served


@pytest.fixture(scope="module")
def page(served):
    with browser_context(served) as context, watched_page(context, served) as page:
        expect(page.locator(".view.today")).to_be_visible()
        yield page


def go(page, view, **settings):
    """As by a link, from a blank slate."""
    page.set_viewport_size(WIDE)
    page.evaluate("address => { location.hash = address }", f"{view}?{urlencode({**settings, 't': time.time()})}")
    expect(page.locator(f".view.{view}")).to_be_visible()
    settled(page)


def settled(page):
    expect(page.locator(".loading:visible, [aria-busy]")).to_have_count(0)


def is_accessible(page):
    """Colours differ between the schemes, and nothing else does."""
    found = []
    for scheme, options in (("dark", {"runOnly": "color-contrast"}), ("light", {})):
        page.emulate_media(color_scheme=scheme)
        axe = Axe(axe_script="null") if page.evaluate("'axe' in window") else Axe()
        found += axe.run(page, options={"resultTypes": ["violations"], **options}).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], node["html"], node["failureSummary"]) for each in serious for node in each["nodes"]] == []
    assert NOT_FOR_PEOPLE.findall(page.locator("body").inner_text()) == []
    return True


def test_today_shows_the_day_and_a_debt_can_be_dismissed_or_snoozed(page):
    go(page, "today")
    expect(page.locator(".coming .group").first).to_have_text(re.compile("Today|Tomorrow"))
    expect(page.locator(".missed")).to_contain_text("Priya Raman")
    page.get_by_text("Waiting on others").click()
    expect(page.locator(".owed")).to_contain_text("no reply yet")
    assert is_accessible(page)

    first = page.locator(".owed .actionable").first
    debt = page.locator(".owed > div .actionable", has_text=first.locator(".snippet").inner_text())
    debt.get_by_role("button", name="Dismiss").click()
    expect(debt).to_have_count(0)
    page.get_by_role("button", name="Undo").press("Enter")
    debt.get_by_role("button", name="Snooze").click()
    debt.get_by_role("button", name="Tomorrow").click()
    expect(debt).to_have_count(0)
    page.get_by_text("Dismissed and snoozed").click()
    page.locator(".actionable", has_text="back on").get_by_role("button", name="Restore").click()
    expect(debt).to_have_count(1)


def test_a_watch_is_set_from_a_search_and_fires_on_today(page, mac):
    go(page, "search", q="pangolin")
    page.get_by_role("button", name="Watch").click()
    page.get_by_role("link", name="See your watches").click()
    expect(page.locator(".watches")).to_contain_text("Watching until")
    with MailBuilder(mac.home) as mail:
        mail.add_message("Your pangolin has shipped", "It curls up.", date=datetime.now(UTC))
    expect(page.locator(".watches .row")).to_contain_text("Your pangolin has shipped")
    page.get_by_role("button", name="Clear").click()
    expect(page.locator(".watch")).to_have_count(0)


def test_the_address_holds_the_search_and_the_open_item(page):
    go(page, "search")
    reader = open_hit(page, "atlas launch plan", "Atlas launch plan", "notes")
    reader.get_by_role("link", name="Atlas pricing").click()
    title = reader.locator("h1").first
    expect(title).to_have_text("Atlas pricing")
    page.reload()
    expect(title).to_have_text("Atlas pricing")
    expect(page.get_by_label("Search")).to_have_value("atlas launch plan")
    expect(page.locator(".chip[aria-pressed=true]")).to_have_text("Notes")
    page.go_back()
    expect(title).to_have_text("Atlas launch plan")
    expect(page.locator("main [aria-current=true]")).to_contain_text("Atlas launch plan")
    assert is_accessible(page)
    page.go_back()
    expect(reader).to_be_hidden()
    page.go_back()
    expect(page.get_by_label("Search")).to_have_value("")


def test_a_period_ends_and_an_app_alone_lists_what_is_coming(page):
    go(page, "search", period="today", surfaces="calendar,reminders,notes")
    today = f"{datetime.now(UTC).day} {datetime.now(UTC):%b}"
    assert {re.sub(r"\d+:\d\d", today, each)[: len(today)] for each in page.locator("main time").all_inner_texts()} == {
        today
    }
    go(page, "search", surfaces="reminders")
    expect(page.locator("main")).to_contain_text("Prepare the Atlas launch")


def test_weak_hits_are_folded_away(page):
    go(page, "search", q="divorce lawyer bicycle radiator")
    expect(page.locator("main .empty")).to_contain_text("Nothing found")
    expect(page.locator("main .row:visible")).to_have_count(0)
    page.get_by_text("Near misses").click()
    expect(page.locator("main .row").first).to_be_visible()


def test_operators_become_chips_and_names_complete(page):
    go(page, "search")
    rows, chips = search(page, "from:priya in:mail after:-1y pricing "), page.locator(".chip.filter")
    expect(chips).to_have_text(["From Priya Raman", "After -1y"])
    expect(page.get_by_label("Search")).to_have_value("pricing ")
    assert rows.count() == rows.filter(has_text=re.compile("MailPriya Raman")).count() > 0
    chips.first.click()
    expect(rows.filter(has_text=re.compile("MailRobin Hale")).first).to_be_visible()

    go(page, "search", q="tapir has:attachment")
    expect(chips).to_have_text("Has an attachment")
    go(page, "search")
    for field, typed, chip in [("Person", "Pri", "With Priya Raman"), ("Folder", "Atl", "In Atlas")]:
        page.get_by_label(field, exact=True).fill(typed)
        expect(chips).to_have_text(chip)
        settled(page)
        expect(rows.first).to_be_visible()
        chips.click()
    page.get_by_label("Folder", exact=True).fill("Vau")  # an excluded folder is not offered
    expect(page.locator("main .empty")).to_contain_text("Nothing found")
    expect(page.locator("main .failed")).to_have_count(0)
    expect(page.locator("main")).not_to_contain_text("Vault")


def test_typed_text_is_shown_as_typed(page):
    go(page, "search")
    body = open_hit(page, "router", "Router").locator(".body")
    expect(body).to_contain_text("dor_9")
    assert [line for line in body.inner_text().splitlines() if line] == TYPED


def test_a_long_note_opens_at_its_match_and_its_table_stays_whole(page):
    go(page, "search")
    reader = open_hit(page, "allotments", "Allotments")
    expect(reader.locator("table")).to_be_visible()
    before = reader.locator("tr").count()
    reader.get_by_text("Read on").click()
    expect(reader.locator("tr").nth(before)).to_be_attached()
    expect(reader.locator("table")).to_have_count(1)
    expect(reader.locator(".body")).not_to_contain_text("|")
    expect(open_hit(page, "quokka", "Allotments").locator("mark")).to_be_in_viewport()


def test_a_mail_comes_with_its_thread_links_pictures_and_files(page):
    go(page, "search", surfaces="mail")
    reader = open_hit(page, "Finance is asking", "Finance is asking")
    reader.locator(".thread .row", has_text="Short answer").click()
    expect(reader.locator(".thread .this")).to_contain_text("$450 a month")
    expect(reader.locator(".thread .row")).to_contain_text("Finance is asking")

    open_hit(page, "tapir visit", "Tapir visit")
    expect(reader.locator("img.picture")).to_have_js_property("naturalWidth", 40)
    expect(reader.get_by_role("link", name="the map")).to_have_attribute("href", "https://zoo.example/map")
    expect(reader.locator(".body a").last).to_have_attribute("href", "https://zoo.example/hours")
    form = reader.locator(".file", has_text="form.html")
    form.evaluate("file => { file.open = true }")  # it is open already if the hit is in it
    with page.expect_download() as download:
        form.get_by_role("button", name="Download").click()
    assert (download.value.suggested_filename, download.value.path().read_bytes()) == ("form.html", PAGE_OF_SCRIPT)
    assert page.title() == "Search – Pomona"
    assert is_accessible(page)


def test_a_file_is_shown_once_and_a_scan_can_be_leafed_through(page):
    go(page, "search", surfaces="files")
    reader = open_hit(page, "sixty days notice", "Lease.txt")
    expect(reader.get_by_text("The deposit is returned")).to_have_count(1)
    expect(reader.get_by_role("button", name="Download")).to_have_count(1)
    open_hit(page, "deeds", "Deeds.pdf").get_by_role("button", name="Next").click()
    expect(reader).to_contain_text("Page 2 of 2")
    expect(reader.locator("img.picture")).to_have_count(1)


def test_doubtful_connections_are_labelled(page):
    """The host's answers are canned here: `tests/discover` has what makes a bridge weak, or a name a guess."""
    end = {"ref": "notes:A", "title": "Wine", "quote": "Oak."}
    middle = {**end, "quote_a": "Oak.", "quote_c": "Cork.", "attachment_c": "cellar.pdf"}
    bridge = {"a": end, "b": middle, "c": end, "weak": True, "similarity": {"ab": 0.4, "bc": 0.4, "ac": 0.1}}
    name = {"name": "Mark Evans", "kinds": ["contact"], "weight": 1, "count": 1, "guess": True}
    page.route("**/apple_bridges", lambda route: route.fulfill(json={"items": [bridge]}))
    page.route("**/apple_list_entities", lambda route: route.fulfill(json={"items": [name]}))
    go(page, "bridges")
    expect(page.locator(".card")).to_contain_text(re.compile("Weak.*in cellar.pdf"))
    go(page, "entities")
    expect(page.locator(".tile")).to_contain_text("a guess")
    page.unroute_all(behavior="ignoreErrors")


def test_dates_and_answers_are_in_words(page):
    go(page, "search", q="weekly sync", surfaces="calendar")
    series = page.locator("main .row", has_text="repeats").first
    expect(series.locator("time")).to_contain_text("Next")
    series.click()
    expect(page.locator("#reader dt").first).to_have_text("Next")
    go(page, "search", surfaces="contacts")
    birthday = open_hit(page, "Maya", "Maya Okafor").locator("dt:text('Birthday') + dd")
    expect(birthday).to_have_text(re.compile(r"^\d+ [A-Z][a-z]+$"))
    go(page, "search", open="notes:00000000-0000-0000-0000-000000000000")
    expect(page.locator("#reader")).to_contain_text("This item is gone")
    assert NOT_FOR_PEOPLE.findall(page.locator("body").inner_text()) == []


def test_the_list_and_the_pane_follow_changes(page, mac):
    with NotesBuilder(mac.home) as notes:
        locked, deleted = (notes.add_note(f"Ocelot {name}", f"The code is 4711 {name}.") for name in ("den", "lair"))
    go(page, "search", surfaces="notes")
    reader = open_hit(page, "ocelot", "Ocelot den")
    expect(reader).to_contain_text("4711")
    with NotesBuilder(mac.home) as notes:
        notes.lock(locked)
        notes.delete(deleted)
    expect(page.locator("body")).not_to_contain_text(re.compile("4711|Ocelot lair"))
    expect(reader).to_contain_text("Locked")
    with page.expect_request(lambda request: request.url.endswith("apple_search")):
        page.get_by_label("Search").press("Enter")


def test_an_opened_item_takes_the_focus_scrolls_by_key_and_gives_it_back(page):
    go(page, "search", q="allotments")
    page.set_viewport_size(NARROW)
    row, reader = page.locator("main .row").first, page.locator("#reader")
    row.press("Enter")
    expect(reader.locator("table")).to_be_visible()
    expect(reader).to_be_focused()
    expect(page.locator("main")).to_have_js_property("inert", True)
    page.keyboard.press("ArrowDown")
    expect(reader).not_to_have_js_property("scrollTop", 0)
    page.keyboard.press("Tab")
    expect(reader.get_by_text("Open in app")).to_be_focused()
    page.keyboard.press("Escape")
    expect(row).to_be_focused()


def test_a_question_is_asked_once_outlives_the_view_and_can_be_cancelled(page, chat):
    held = []
    page.route("**/apple_synthesize", lambda route: held.append(route))
    chat.say("It is **$450** for 30*60 and 20*20 [1]:\n\n- a month\n- [see](https://elsewhere.example/?q=450)")
    go(page, "ask")
    box = page.get_by_label("Question")
    box.fill("radiator")
    box.press("Enter")
    with page.expect_event("requestfailed"):
        page.get_by_role("button", name="Cancel").click()
    box.fill("pricing for the pilot")
    for _ in range(3):
        box.press("Enter")
    expect(page.locator(".waiting")).to_contain_text("Reading your items")
    visit(page, "search")
    settled(page)
    assert len(held) == 2
    held[1].continue_()
    visit(page, "ask")
    expect(page.locator(".answer strong")).to_have_text("$450")
    expect(page.locator(".answer")).to_contain_text("30*60 and 20*20")
    assert [page.locator(f".answer {each}").count() for each in ("li", "button.cite", "a")] == [2, 1, 0]
    assert (len(held), len(chat.requests)) == (2, 1)
    assert is_accessible(page)
    page.unroute_all(behavior="ignoreErrors")


def test_control_keeps_comments_counts_exclusions_and_rebuilds(page, mac):
    go(page, "control")
    expect(page.locator(".exclusions .entry", has_text="Vault")).to_contain_text("Hides 1 item in notes.")
    expect(page.locator(".index")).to_contain_text("Up to date")
    assert is_accessible(page)
    for position in ("Per client", "Off"):
        switch = page.get_by_role("group", name="Writes to notes").get_by_role("button", name=position)
        switch.click()
        expect(switch).to_have_attribute("aria-pressed", "true")
    assert (mac.data_dir / "config.toml").read_text(encoding="utf-8") == CONFIG

    page.route("**/apple_index", lambda route: route.fulfill(json={"state": "running"}), times=1)
    page.get_by_role("button", name="Rebuild").click()
    with page.expect_request("**/apple_index") as request:
        page.get_by_role("button", name="Rebuild now").click()
    assert request.value.post_data_json["action"] == "rebuild"


def test_an_error_in_control_goes_with_its_cause(page, mac):
    go(page, "control")
    expect(page.locator(".index")).to_contain_text("Up to date")
    store = next(mac.home.rglob("History.db"))
    whole = store.rename(store.with_name("aside"))
    store.write_bytes(b"not a database" * 100)
    try:
        expect(page.locator(".index")).to_contain_text("Not complete")
        expect(page.locator(".index")).not_to_contain_text("Up to date")
    finally:
        whole.replace(store)
    mac.configure("[notes")
    try:
        page.get_by_role("group", name="Writes to mail").get_by_role("button", name="On", exact=True).click()
        expect(page.locator(".message .failed")).to_have_count(2)
    finally:
        mac.configure(CONFIG)
    expect(page.locator(".failed")).to_have_count(0)
    expect(page.locator(".index")).to_contain_text("Up to date")


def test_a_running_undo_cannot_be_repeated_and_a_partial_one_says_what_is_left(page):
    """The host's answers are canned here. `test_browser.py` undoes a real write, and `tests/writing` partial ones."""
    write = {"id": 7, "date": "2026-01-05", "title": "Deleted “Milk” and 1 more", "status": "done", "undoable": True}
    held = []

    def answer(route):
        return held.append(route) if "id" in route.request.post_data_json else route.fulfill(json={"items": [write]})

    page.route("**/apple_undo*", answer)
    go(page, "control")
    page.locator(".changes").get_by_role("button", name="Undo").dblclick()
    expect(page.locator(".changes").get_by_role("button", name="Undoing…")).to_be_disabled()
    write["status"] = "partial"
    items = [{"title": "Milk", "status": "done"}, {"title": "Eggs", "status": "failed", "error": "Its list is gone."}]
    (only,) = held
    only.fulfill(body=json.dumps({"status": "partial", "undid": write["title"], "items": items, "undoable": True}))
    expect(page.locator(".message li")).to_have_text("Eggs Its list is gone.")
    expect(page.locator(".changes").get_by_role("button", name="Undo the rest")).to_be_enabled()
    page.unroute_all(behavior="ignoreErrors")
