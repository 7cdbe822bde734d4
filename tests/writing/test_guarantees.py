"""What the host promises of a write, through `Context.write` and through the earlier calls."""

import asyncio
import threading
from contextlib import ExitStack, suppress

import mcp
import pytest
from mcp import types

from pomona import api
from pomona.core.session import Session
from pomona.server.protocol import build_server
from pomona.testing import WriteCase, check_plugin
from pomona.testing.guarantees import Trial
from pomona.writing.approval import question_for
from tests.writing import jotter

EDIT, BLANK, SEND = (f"apple_modern_{name}" for name in ("edit", "blank", "send"))
MANY = [f"modern:j{number}" for number in range(12)]


@pytest.fixture
def modern(mac):
    jotter.save(mac.home, jotter.load(mac.home) | {f"j{n}": {"text": f"jot {n}", "folder": "Work"} for n in range(12)})
    mac.add_plugin("modern", "tests.writing.jotter.modern")
    client = mac.client(APPLE_MODERN_ALLOW_WRITES="1")
    client.answer = True
    return client


def change(mac, key, **fields):
    jots = jotter.load(mac.home)
    jotter.save(mac.home, jots | {key: jots[key] | fields})


def titles(client):
    return [item["title"] for item in client.call("apple_undo")["items"]]


def test_check_plugin_tries_every_guarantee(mac, modern):
    def fresh():
        for key in ("a", "b"):
            change(mac, key, text="fresh")
        return {}

    def touch(_):
        change(mac, "a", text="by hand")

    cases = [
        WriteCase(EDIT, lambda: fresh() | {"ref": "modern:a", "text": "new"}, "fresh", touch),
        WriteCase(BLANK, lambda: fresh() | {"refs": ["modern:a", "modern:b"]}, "fresh", touch),
        WriteCase(SEND, lambda: {"to": "maya", "text": "hi"}, "hi", text_argument="text"),
    ]
    check_plugin(mac, "modern", cases)


def test_check_plugin_notices_a_history_that_lacks_the_title(mac, writer):
    case = WriteCase("apple_jotter_edit", lambda: {"ref": "jotter:a", "text": "x"}, "first draft")
    with pytest.raises(AssertionError, match="the history calls it 'Edited a'"):
        Trial(mac, "jotter", case).run()


def test_a_busy_store_after_the_script_costs_neither_the_result_nor_the_undo(mac, modern, text_of):
    with ExitStack() as stack:
        mac.after_script = lambda: stack.enter_context(mac.busy())
        result = modern.call(EDIT, ref="modern:a", text="new")
    mac.after_script = lambda: None
    assert (result["status"], "Do not repeat" in result["hint"]) == ("unverified", True)
    modern.call("apple_undo", id=result["undo_id"], confirm=True)
    assert text_of("a") == "first draft"


def test_a_fault_of_the_plugin_after_the_script_is_no_failure(modern):
    result = modern.call(EDIT, ref="modern:a", text="new", then="crash")
    assert (result["status"], result["undoable"], "private" in str(result)) == ("unverified", True, False)


def test_a_change_that_the_app_ignored_is_a_failure_and_no_history(modern):
    assert "status" not in modern.error(EDIT, ref="modern:a", text="new", then="disown")
    assert titles(modern) == []


def test_a_call_cancelled_over_mcp_sends_nothing_and_its_retry_sends_once(mac, modern, app):
    composing, cancelled, ended = threading.Event(), threading.Event(), threading.Event()
    mac.after_script = lambda: (composing.set(), cancelled.wait(60))
    session, call = modern.session, modern.session.call

    def noting_the_end(*arguments, **options):
        nonlocal cancelled
        cancelled = options["cancelled"]
        try:
            return call(*arguments, **options)
        finally:
            composing.is_set() and ended.set()

    session.call = noting_the_end

    async def approve(*_):
        return types.ElicitResult(action="accept", content={"approve": True})

    async def converse():
        async with mcp.Client(build_server(session), elicitation_callback=approve) as client:
            task = asyncio.create_task(client.call_tool(SEND, {"to": "maya", "text": "hi", "confirm": True}))
            await asyncio.to_thread(composing.wait, 60)
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task
            await asyncio.to_thread(ended.wait, 60)

    asyncio.run(converse())
    session.call, mac.after_script = call, lambda: None
    assert (app.changes, titles(modern)) == (["set text"], ["Drafted “hi”"])
    modern.call(SEND, to="maya", text="hi", confirm=True)
    assert app.state["memory"]["sent"] == ["maya"]


@pytest.mark.parametrize(("tool", "more"), [(SEND, {"text": "hi"}), ("apple_jotter_send", {})])
def test_a_send_is_held_after_an_unknown_outcome_and_a_restart(mac, modern, app, tool, more):
    client = mac.client(APPLE_MODERN_ALLOW_WRITES="1", APPLE_JOTTER_ALLOW_WRITES="1")
    client.answer = True
    app.fail(-1712, on="send")
    assert client.error(tool, to="maya", **more, confirm=True)["status"] == "unknown"
    app.fail(None)
    mac.restart()
    assert client.error(tool, to="maya", **more, confirm=True)["status"] == "held"
    client.call(tool, to="ben", **more, confirm=True)
    client.call(tool, to="maya", **more, confirm=True, send_again=True)
    assert app.state["memory"]["sent"] == ["ben", "maya"]


def test_a_send_that_failed_is_not_held(modern, app):
    app.fail(-10000, on="send")
    assert modern.error(SEND, to="maya", text="hi", confirm=True)["status"] == "not_sent"
    app.fail(None)
    assert modern.call(SEND, to="maya", text="hi", confirm=True)["status"] == "sent"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Thanks!" + "\n" * 2000 + "SECRET", "Thanks!\n[1,999 blank lines]\nSECRET"),
        ("Thanks!" + " \u2028" * 50 + "SECRET", "Thanks!\n[49 blank lines]\nSECRET"),
        ("Thanks!" + "\u2800" * 900 + "SECRET", "Thanks! [900 spaces] SECRET"),
        ("Thanks!" + "\n>" * 500 + "\nSECRET", "Thanks!\n>\n[that line 499 more times]\nSECRET"),
        ("ok\U000e0041\u202e", "ok[U+E0041][U+202E]"),
        ("a\ufe00\ufe01\ufe02", "a[U+FE00][U+FE01][U+FE02]"),
        ("Hi 👩‍👩‍👧 ❤️\n\n    می‌روم", "Hi 👩‍👩‍👧 ❤️\n\n    می‌روم"),
    ],
)
def test_the_approval_hides_nothing(text, shown):
    assert question_for(api.Send(question="Send?", recipients=[], text=text), {}) == f"Send?\n\n{shown}"


def test_the_approval_has_a_text_that_the_plugin_cut_short_and_says_that_it_is_long():
    text = "word " * 600 + "SECRET"
    question = question_for(api.Send(question="Send?", recipients=[], text=text[:50]), {"body": text})
    assert question.endswith("SECRET")
    assert "read it to its end" in question.splitlines()[0]


def test_an_unapproved_send_may_only_draft(modern, text_of):
    modern.answer = None
    assert modern.error(SEND, to="maya", text="hi", rude=True, confirm=True)["status"] == "not_sent"
    assert text_of("a") == "first draft"
    assert modern.call(SEND, to="maya", text="hi", confirm=True)["status"] == "draft"


def test_a_partial_undo_goes_on_with_what_is_left(mac, modern, app, text_of):
    undo_id = modern.call(BLANK, refs=MANY)["undo_id"]
    mac.after_script = lambda: text_of("j4") and app.permit("refused")
    first = modern.call("apple_undo", id=undo_id, confirm=True)
    assert (first["status"], first["left"], first["undo_id"]) == ("partial", 7, undo_id)
    assert [(each["status"], each["undoable"]) for each in modern.call("apple_undo")["items"]] == [("partial", True)]
    mac.after_script = lambda: None
    app.permit("granted")
    change(mac, "j0", text="by hand")
    second = modern.call("apple_undo", id=undo_id, confirm=True)
    assert (second["status"], len(second["items"])) == ("undone", 7)
    assert [text_of(f"j{n}") for n in range(12)] == ["by hand", *(f"jot {n}" for n in range(1, 12))]


def test_an_undo_leaves_alone_the_one_item_that_was_touched(mac, modern, text_of):
    undo_id = modern.call(BLANK, refs=MANY[:2])["undo_id"]
    change(mac, "j1", file="added.txt")
    assert modern.call("apple_undo", id=undo_id, confirm=True)["status"] == "partial"
    assert (text_of("j0"), text_of("j1")) == ("jot 0", "")


def test_a_mixed_batch_is_partial():
    assert api.batch_result([({}, {"status": "created"}), ({}, {"status": "partial"})])["status"] == "partial"


def test_the_history_counts_only_what_was_made(mac, modern, app, text_of):
    mac.after_script = lambda: text_of("j2") or app.permit("refused")
    modern.call(BLANK, refs=MANY)
    assert titles(modern) == ["Emptied the jot “jot 0” and 2 more"]


def test_the_history_has_irreversible_writes_and_outlasts_the_gate(mac, writer):
    writer.call("apple_jotter_blank", refs=["jotter:a"], confirm=True)
    mac.configure("[jotter]\nallow_writes = false")
    [entry] = Session(mac.host, {}, is_user=True).call("apple_undo", {}).payload["items"]
    assert (entry["tool"], entry["status"], entry["undoable"]) == ("apple_jotter_blank", "done", False)


@pytest.mark.parametrize(("surface", "title"), [("modern", "Edited the jot “first draft”"), ("jotter", "Edited a")])
def test_the_history_hides_an_item_that_has_moved_out_of_scope(mac, modern, surface, title):
    prefix = f"APPLE_{surface.upper()}"
    client = mac.client(**{f"{prefix}_ALLOW_WRITES": "1", f"{prefix}_EXCLUDE_FOLDERS": "Home"})
    client.call(f"apple_{surface}_edit", ref=f"{surface}:a", text="new")
    assert titles(client) == [title]
    change(mac, "a", folder="Home")
    assert titles(client) == []


def test_a_timeout_within_one_script_of_many_items_loses_only_one(mac, connect, app, monkeypatch):
    def set_text(jot, value):
        if jot.id == "b":
            raise TimeoutError
        change(mac, jot.id, text=value)

    monkeypatch.setattr(jotter.Jot, "text", property(jotter.Jot.text.fget, set_text))
    hasty = connect(APPLE_JOTTER_OSASCRIPT_TIMEOUT_MS="1")
    result = hasty.call("apple_jotter_blank", refs=["jotter:a", "jotter:b", "jotter:c"], confirm=True)
    assert [item["status"] for item in result["items"]] == ["done", "unknown", "failed"]


def test_a_fallback_read_keeps_to_the_clients_timeout(mac, connect, app):
    app.open()
    app.hang()
    with mac.denied(jotter.store(mac.home).parent):
        result = connect(APPLE_JOTTER_OSASCRIPT_TIMEOUT_MS="20").call("apple_search", query="diary")
    assert "within 0.02 s" in result["degraded"][0]["hint"]


@pytest.mark.parametrize(("answered", "status"), [(True, "done"), (False, "unknown")])
def test_a_send_without_a_script_is_listed_and_held(modern, answered, status):
    modern.attempt("apple_modern_post", text="hi", answered=answered, confirm=True)
    assert modern.error("apple_modern_post", text="hi", confirm=True)["status"] == "held"
    assert [(each["title"], each["status"]) for each in modern.call("apple_undo")["items"]] == [("Posted “hi”", status)]


def test_a_ref_out_of_scope_does_not_cost_the_rest_of_a_batch_its_undo(mac, modern, text_of):
    client = mac.client(APPLE_MODERN_ALLOW_WRITES="1", APPLE_MODERN_EXCLUDE_FOLDERS="Home")
    made = client.call(BLANK, refs=["modern:b", "modern:a"])
    assert (made["status"], titles(client)) == ("partial", ["Emptied the jot “first draft”"])
    assert client.call("apple_undo", id=made["undo_id"], confirm=True)["status"] == "undone"
    assert (text_of("a"), text_of("b")) == ("first draft", "diary")


def test_an_undo_that_stopped_halfway_through_its_item_is_not_listed_as_undone(mac, modern, app):
    change(mac, "a", text="needs two scripts")
    undo_id = modern.call(EDIT, ref="modern:a", text="new")["undo_id"]
    mac.after_script = lambda: app.permit("refused")
    assert modern.call("apple_undo", id=undo_id, confirm=True)["status"] == "partial"
    assert [(each["status"], each["undoable"]) for each in modern.call("apple_undo")["items"]] == [("partial", False)]


def test_only_the_apps_in_the_history_limit_its_page(mac, modern):
    for text in "abc":
        modern.call(EDIT, ref="modern:a", text=text)
    for surface, count in (("JOTTER", 3), ("MODERN", 2)):
        assert len(titles(mac.client(APPLE_MODERN_ALLOW_WRITES="1", **{f"APPLE_{surface}_MAX_RESULTS": "2"}))) == count


def test_a_batchs_result_has_the_details_that_its_outcomes_do_not_replace():
    batch = api.Batch("ab", str, lambda key: api.Subject(key, ref=key, details={"folder": "Old"}))
    batch.steps[1].outcome = {"folder": "New"}
    assert [item["folder"] for item in batch.result()["items"]] == ["Old", "New"]
