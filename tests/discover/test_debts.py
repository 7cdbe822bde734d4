"""What opens, keeps and settles a debt, and how debts are ranked and dismissed."""

import json
from datetime import UTC, datetime

import pytest

from pomona.api import Category
from tests.discover.planner import ADA, AGENDA, BOB, ME, day, event, say, task
from tests.host.fakes import gaps, refs


@pytest.fixture
def plugins():
    return ["discover"]


@pytest.fixture
def letters(app):
    letters = app("letters")
    say(letters, ME, "Noted.", thread="earlier", date=day(-20))
    return letters


@pytest.fixture
def loops(client, letters):
    def loops(**arguments):
        client.index()
        return client.call("apple_open_loops", **arguments)["items"]

    return loops


# Turns are parted by " / ". The user's begin with ">".
CHATS = {
    "can you send the budget? / >Thanks, on it": "my_promise",
    "can you send the budget? / >Will do! / thanks": "my_promise",
    "what did we pay for the roof? / >Let me check": "my_promise",
    "what did we pay for the roof? / >Let me check / >it was 4200": None,
    "can u send me the wire details / >lol what a match that was": "unanswered",
    "can u send me the wire details / >sure / >sent!": None,
    "can you lend me the drill / never mind, found mine": None,
    "can you drive on Sunday / >sorry, I can't": None,
    "need the wire details asap": "unanswered",
    "did you sign it": "unanswered",
    "did you sign it / >yep": None,
    "did you sign it / >not yet": "my_promise",
    ">ill send the deck tonight / great, got it": "my_promise",
    ">ill send the deck tonight / thanks for the deck": None,
    ">I owe you $40 for dinner": "my_promise",
    ">I owe you $40 for dinner / ha ok / >just paid you back": None,
    ">I'll also make some tea": None,
    ">could you sign the lease / ok!": "their_promise",
    "need u to sign the slip before thurs / >k": "my_promise",
    "u got that spreadsheet for me? / >ah shoot, tonight i promise": "my_promise",
    "ur half of the cabin is $180": "unanswered",
    "any chance of getting my drill back": "unanswered",
    ">remind me to pay you back for the tickets": "my_promise",
    ">i got u, sending the 60 tonight": "my_promise",
    "can you send the photos / >check this out https://clips.example/1": "unanswered",
    "can you send the photos / >https://album.example/1": None,
    "can you send the invoice / >I can't today but tomorrow for sure": "my_promise",
    "can you send me the address / >12 Elm St": None,
    "can you send the lease / >on it / >ok its in your email": None,
    "could you send the lease / >did that yesterday": None,
    "call me crazy but i liked it": None,
    "麻烦把报价发给我 / >好的": "my_promise",
    "麻烦把报价发给我 / >好的 / >报价已发": None,
    ">我明天把合同发给你": "my_promise",
}


def test_what_each_chat_leaves_open(letters, loops):
    chat_of = {}
    for number, chat in enumerate(CHATS):
        friend = ADA._replace(handle=f"friend{number}@x.example")
        for turn in chat.split(" / "):
            writer, reader = (ME, friend) if turn.startswith(">") else (friend, ME)
            chat_of[say(letters, writer, turn.lstrip(">"), to=[reader], thread=chat)] = chat
    found = sorted((chat_of[row["ref"]], row["kind"]) for row in loops(limit=50))
    assert found == sorted((chat, kind) for chat, kind in CHATS.items() if kind)


def test_an_acknowledged_request_keeps_its_words_its_deadline_and_its_id(letters, loops, client):
    asked = say(letters, ADA, "Could you send the budget by tomorrow?", title="Budget")
    [before] = loops()
    say(letters, ME, "Thanks Ada, on it.", title="Re: Budget")
    again = say(letters, ADA, "Any update on the budget?", thread="chat")
    [row] = loops()
    assert (row["ref"], row["also"], row["due"]) == (asked, [again], day(-1).date().isoformat())
    assert (row["quote"], row["acknowledged"]) == ("Could you send the budget by tomorrow?", "Thanks Ada, on it.")
    assert row["id"] == before["id"]


def test_a_promise_is_kept_in_a_new_thread_only_to_the_same_person(letters, loops):
    promise = say(letters, ME, "I'll send you the Orion pricing.", title="Our call")
    say(letters, ME, "The pricing is attached.", title="Orion pricing", thread="bob", to=[BOB])
    say(letters, ME, "Here is the Orion agenda.", title="Orion agenda", thread="agenda")
    assert [row["ref"] for row in loops()] == [promise]
    say(letters, ME, "As promised.", title="Orion pricing", thread="new")
    assert loops() == []


def test_a_firms_overdue_bill_is_open_until_it_confirms_payment(letters, loops):
    firm = {"category": Category.TRANSACTION, "labels": ["automated"]}
    say(letters, BOB, "If your payment is overdue, a fee applies. Can you rate us?", title="Terms", thread="a", **firm)
    bill = say(letters, BOB, "Pay online.", title="Invoice 88 is overdue", thread="b", **firm)
    assert [row["ref"] for row in loops()] == [bill]
    say(letters, BOB, "Thank you.", title="Payment received", thread="c", **firm)
    assert loops() == []


def test_action_items_in_a_note(app, letters, loops):
    text = "Action: Gerald to send references\nTODO: call the bank - done\nNext steps:\n- Robin to book a room\nWe ate."
    app("shelf").put("sync", text, title="Hiring", date=day(-1))
    assert [(row["kind"], row["owed_by"], row.get("owner"), row["quote"]) for row in loops()] == [
        ("action_item", "me", None, "Robin to book a room"),
        ("action_item", "them", "Gerald", "Gerald to send references"),
    ]
    assert [row["owner"] for row in loops(owed_by="them")] == ["Gerald"]


def test_a_request_in_a_subject_counts_only_where_the_thread_starts(letters, loops):
    asks = say(letters, ADA, "See you.", thread="new", title="Can you send the budget?")
    for prefix in ("Re", "SV", "Antw", "Fwd", "WG"):
        say(letters, BOB, "See you.", thread=prefix, title=f"{prefix}: Can you sign the lease?")
    assert [row["ref"] for row in loops()] == [asks]


def test_strangers_and_lists_come_last_and_a_reminder_joins_its_debt(app, letters, loops):
    shelf, tasks = app("shelf"), app("tasks", AGENDA)
    socks = shelf.put("trip", "- [ ] Socks", title="Packing", date=day(0, 0))
    cold = say(letters, BOB, "Can you do a call by Friday?", thread="cold", date=day(-1), category=Category.STRANGER)
    old = say(letters, ADA, "Can you send the budget?", date=day(-15))
    reminder = task(tasks, "budget", "Send Ada the budget", day(-3))
    rows = loops()
    assert [(row["ref"], row.get("minor")) for row in rows] == [(old, None), (cold, "stranger"), (socks, "list")]
    assert rows[0]["also"] == [reminder]
    assert [row["ref"] for row in loops(kind="overdue")] == [reminder]
    assert [row["ref"] for row in loops(category="stranger")] == [cold]


def test_a_dismissal_lasts_and_can_be_taken_back(mac, letters, loops, client):
    say(letters, ADA, "Can you send the budget?")
    [row] = loops()
    assert client.call("apple_dismiss_loop", id=row["id"])["status"] == "dismissed"
    say(letters, ADA, "Lovely weather.")
    mac.restart()
    later = mac.client()
    later.index()
    result = later.call("apple_open_loops")
    assert (result["items"], result["dismissed"]) == ([], 1)
    assert [each["id"] for each in later.call("apple_open_loops", dismissed=True)["items"]] == [row["id"]]
    assert "budget" not in (mac.data_dir / "plugins/discover/dismissals.json").read_text()
    later.call("apple_dismiss_loop", id=row["id"], restore=True)
    assert later.call("apple_open_loops")["items"] == [row]


def test_asking_again_reopens_a_closed_loop_and_not_a_snoozed_one(mac, letters, loops, client):
    say(letters, ADA, "Can you send the budget?")
    [row] = loops()
    client.call("apple_dismiss_loop", id=row["id"])
    say(letters, ADA, "Any update on the budget?", date=datetime.now(UTC).replace(microsecond=999_999))
    assert [each["id"] for each in loops()] == [row["id"]]
    assert client.call("apple_dismiss_loop", id=row["id"], until="+2d")["status"] == "snoozed"
    assert loops() == []
    file = mac.data_dir / "plugins/discover/dismissals.json"
    stored = json.loads(file.read_text())
    stored["dismissals"][0]["until"] = day(-1).isoformat()
    file.write_text(json.dumps(stored))
    assert len(loops()) == 1
    assert "later date" in client.error("apple_dismiss_loop", id=row["id"], until="yesterday")["hint"]


def test_a_client_cannot_dismiss_or_restore_what_it_may_not_see(mac, letters, loops):
    say(letters, ADA, "Can you send the budget?", folder="diary")
    [row] = loops()
    narrow, unknown = mac.client(APPLE_LETTERS_FOLDERS="Inbox"), row["id"][:7] + "0" * 10
    for arguments in ({}, {"restore": True}):
        hidden, absent = (narrow.error("apple_dismiss_loop", id=each, **arguments) for each in (row["id"], unknown))
        assert json.dumps(hidden).replace(row["id"], unknown) == json.dumps(absent)
    assert loops() == [row]


def test_a_newer_file_of_dismissals_is_kept(mac, letters, loops, client):
    say(letters, ADA, "Can you send the budget?")
    [row] = loops()
    file = mac.data_dir / "plugins/discover/dismissals.json"
    file.write_text('{"format": 2}')
    assert "newer Pomona" in client.error("apple_dismiss_loop", id=row["id"])["error"]
    assert "newer Pomona" in gaps(client.call("apple_open_loops"))
    assert file.read_text() == '{"format": 2}'


def test_a_brief_and_a_person_show_the_request_and_no_filler(app, letters, client):
    diary, shelf = app("diary", AGENDA), app("shelf")
    event(diary, "review", "Review", day(1, 9), ADA)
    event(diary, "call", "Customer call", day(1, 11))
    event(diary, "lunch", "Lunch with Ada Byron", day(1, 12))
    asked = say(letters, ADA, "Could you send the budget?", title="Budget")
    say(letters, ME, "Thanks Ada, on it.", title="Re: Budget")
    say(letters, BOB, "Can you call the customer?", thread="bob")
    shelf.put("tips", "Every customer call should end well.", date=day(-1))
    client.index()
    review, call, lunch = client.call("apple_brief", date="tomorrow")["events"]
    assert [[row["ref"] for row in each["open_loops"]] for each in (review, lunch)] == [[asked], [asked]]
    assert [row["ref"] for row in review["related"] if "title" in row] == [asked]
    assert not call.keys() & {"related", "open_loops"}
    assert refs({"items": client.call("apple_person", person="Ada Byron")["open_loops"]}) == [asked]
