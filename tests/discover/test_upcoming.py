import json
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.noisy.letters import page, with_calendar_part
from benchmarks.noisy.markup import booking_markup
from pomona_calendar.testing import CalendarBuilder
from pomona_mail.testing import MailBuilder
from pomona_messages.testing import MessagesBuilder
from pomona_reminders.testing import RemindersBuilder

AIRLINE = "Kite Air <no-reply@kite.example>"


def day(days, hour=12):
    return (datetime.now(UTC) + timedelta(days)).replace(hour=hour, minute=0, second=0, microsecond=0)


@pytest.fixture
def plugins():
    return ["mail", "messages", "calendar", "reminders", "discover"]


@pytest.fixture
def mail(mac):
    return MailBuilder(mac.home)


@pytest.fixture
def upcoming(mac):
    def call(environ=(), **arguments):
        client = mac.client(TZ="UTC", **dict(environ))
        client.index()
        return client.call("apple_upcoming", **arguments)

    return call


def book_flight(mail, code, when, sent=-200, **fields):
    html = page("Thanks for booking.", markup=booking_markup("flight", code, "Kite Air", when, cancelled=False))
    return mail.add_message(f"Booking {code}", html=html, sender=AIRLINE, date=day(sent), **fields)


def invite(mail, title, when, sent, sequence=0):
    people = {"sender": "Ann Lee <ann@example.com>", "to": "me@work.example"}
    ids = {"message_id": f"{sent}@x.example", "uid": title, "sequence": sequence}
    raw = with_calendar_part(title, "Join us.", **people, **ids, date=day(sent), title=title, start=when)
    return mail.add_message(title, raw=raw, date=day(sent))


def test_events_reminders_and_old_bookings_come_in_order(mac, mail, upcoming):
    flight = book_flight(mail, "HB4R9T", day(9, 7))
    book_flight(mail, "PAST11", day(-1))
    book_flight(mail, "LATER1", day(60))
    CalendarBuilder(mac.home).add_event("Standup", day(2))
    RemindersBuilder(mac.home).add_reminder("Bins", due=day(0).date())
    result = upcoming()
    assert [row["kind"] for row in result["items"]] == ["reminder", "event", "flight"]
    expected = {"start": day(9, 7).isoformat(), "code": "HB4R9T", "ref": flight, "quote": "Thanks for booking."}
    assert expected.items() <= result["items"][-1].items()
    assert [row["code"] for row in upcoming(before="+90d", bookings_only=True)["items"]] == ["HB4R9T", "LATER1"]


def test_a_relative_date_counts_from_its_mail(mail, upcoming):
    for sent in (-9, -1):
        mail.add_message(f"Order 55{-sent}1 shipped", "Your parcel arrives in 3 days.", sender=AIRLINE, date=day(sent))
    assert [row["start"] for row in upcoming()["items"]] == [day(2).date().isoformat()]


def test_a_text_changes_what_a_mail_booked_and_the_calendar_is_behind(mac, mail, upcoming):
    book_flight(mail, "HB4R9T", day(9, 7))
    event = CalendarBuilder(mac.home).add_event("Flight to Oslo", day(9, 7))
    messages = MessagesBuilder(mac.home)
    text = messages.add_message(messages.add_chat("55521"), "HB4R9T now departs at 9:00 AM", sender="55521", at=day(-1))
    (row,) = upcoming()["items"]
    assert (row["start"], row["ref"], row["in_calendar"]) == (day(9, 9).isoformat(), text, event)
    assert row["changed_from"] == row["calendar_has"] == day(9, 7).isoformat()


def test_a_cancellation_without_a_date_wins_from_the_trash_and_marks_the_event(mac, mail, upcoming):
    book_flight(mail, "HB4R9T", day(9, 7))
    CalendarBuilder(mac.home).add_event("Flight to Oslo", day(9, 7))
    notice = mail.add_message("Sorry", "Your flight has been cancelled.", sender=AIRLINE, date=day(-2), mailbox="Trash")
    result = upcoming()
    assert [(row["kind"], row["booking_cancelled"]) for row in result["items"]] == [("event", notice)]
    assert [(row["ref"], row["quote"]) for row in result["cancelled"]] == [(notice, "Your flight has been cancelled.")]


def test_a_firms_later_word_that_no_rule_reads_is_shown_beside_the_booking(mail, upcoming):
    book_flight(mail, "HB4R9T", day(9, 7))
    book_flight(mail, "ZX81QL", day(10, 7))
    voucher = mail.add_message("Your voucher", "It stands in for booking HB4R9T.", sender=AIRLINE, date=day(-2))
    mail.add_message("Your receipt", "Thanks for buying a sandwich.", sender=AIRLINE, date=day(-1))
    quote = "Your voucher It stands in for booking HB4R9T."
    assert [row.get("later") for row in upcoming()["items"]] == [{"ref": voucher, "quote": quote}, None]


def test_an_invitation_follows_its_updates_and_is_one_row_with_its_own_event(mac, mail, upcoming):
    invite(mail, "Budget planning", day(3), sent=-5)
    invite(mail, "Pilot kickoff", day(4), sent=-4)
    invite(mail, "Pilot kickoff", day(80), sent=-3, sequence=1)
    invite(mail, "Vendor lunch", day(5), sent=-2)
    calendar = CalendarBuilder(mac.home)
    event = calendar.add_event("Budget planning", day(3))
    calendar.add_event("Dentist", day(3))
    calendar.add_event("Vendor lunch", day(5), status=3)
    rows = {(row["title"], row.get("in_calendar")) for row in upcoming()["items"]}
    assert rows == {("Budget planning", event), ("Dentist", None)}


def test_only_what_the_client_may_see_is_shown(mail, upcoming):
    book_flight(mail, "WORK11", day(3))
    book_flight(mail, "HOME22", day(4), account="Home")
    shown = json.dumps(upcoming({"APPLE_MAIL_ACCOUNTS": "Work"}))
    assert "WORK11" in shown
    assert "HOME22" not in shown


def test_a_period_that_has_gone_by_is_an_error(client):
    assert "gone by" in client.error("apple_upcoming", before="2020-01-01")["error"]
