"""The host's own dialog, for clients that cannot ask."""

import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pomona.writing import dialog

SEND = {"to": "maya", "confirm": True}


@pytest.mark.parametrize(
    ("clicks", "status"), [(["Send"], "sent"), (["Don't send"], "declined"), (["Return"], "declined"), ([], "not_sent")]
)
def test_only_a_click_on_send_sends(mac, writer, app, clicks, status):
    mac.screen.attend(*clicks)
    assert writer.attempt("apple_jotter_send", **SEND).payload["status"] == status
    assert app.changes == (["send"] if status == "sent" else [])
    [shown] = mac.screen.dialogs
    assert "maya" in shown["text"]
    assert 0 < shown["givingUpAfter"] <= dialog.ANSWER_SECONDS


def test_a_client_that_can_ask_raises_no_dialog(mac, writer):
    mac.screen.attend("Send")
    writer.answer = False
    assert writer.error("apple_jotter_send", **SEND)["status"] == "declined"
    assert mac.screen.dialogs == []


def test_a_long_text_is_shown_whole_and_as_text_before_it_can_be_sent(mac):
    text = "".join(f'{number} "); return "send"; // ${{x}} `id` \\ 紅葉\n' for number in range(60))
    mac.screen.attend("Next", "Back", "Next", "Next", "Send")
    assert dialog.ask_in_dialog(mac.host.lane, threading.Event(), text) is True
    first, second, _, _, last = mac.screen.dialogs
    assert first["text"] + second["text"] + last["text"] == text
    assert "Send" not in first["buttons"] + second["buttons"]
    assert last["buttons"].index("Send") != second["buttons"].index("Next")


@given(
    st.lists(st.sampled_from(["word ", "\n", "\t", " ", "紅葉" * 40, "x" * 300, "\u2028"]), max_size=200).map("".join)
)
def test_pages_lose_nothing_and_fit_the_screen(text):
    pages = list(dialog.pages_of(text))
    assert "".join(pages) == text
    assert all(page.count("\n") <= dialog.PAGE_ROWS for page in pages)
    assert all(len(page) <= dialog.PAGE_ROWS * (dialog.ROW_COLUMNS + 1) for page in pages)


def test_a_call_cancelled_while_the_dialog_was_open_sends_nothing(mac, writer, app):
    mac.screen.attend("Send")
    mac.after_script = writer.cancelled.set
    assert writer.error("apple_jotter_send", **SEND)["status"] == "cancelled"
    assert app.changes == []


def test_cancelling_closes_the_dialog(mac, writer, app):
    mac.install_osascript()
    mac.screen.attend("Wait")
    outcomes = []
    call = threading.Thread(target=lambda: outcomes.append(writer.error("apple_jotter_send", **SEND)))
    call.start()
    while call.is_alive() and not mac.screen.dialogs:
        call.join(0.02)
    writer.cancelled.set()
    call.join(dialog.ANSWER_SECONDS / 2)
    assert [outcome["status"] for outcome in outcomes] == ["cancelled"]
