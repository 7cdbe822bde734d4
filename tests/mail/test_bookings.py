import json
from datetime import UTC, date, datetime, timedelta

import pytest

from pomona.api import Booking, BookingKind
from pomona_mail.decoders.bookings import invitations, marked_up

FLIGHT = {
    "@context": "http://schema.org",
    "@type": "FlightReservation",
    "reservationNumber": "RXJ34P",
    "reservationFor": {
        "departureAirport": {"iataCode": "SFO"},
        "arrivalAirport": {"iataCode": "JFK"},
        "departureTime": "2031-03-04T20:15:00Z",
    },
}
MICRODATA = """<div itemscope itemtype="http://schema.org/LodgingReservation">
<meta itemprop="reservationNumber" content="abc456"/>
<link itemprop="reservationStatus" href="http://schema.org/Cancelled"/>
<p><span itemprop="reservationFor" itemscope><b itemprop="name">Pine Inn</b></span></p>
<time itemprop="checkinDate" datetime="2031-04-11">April 11</time><meta itemprop="checkoutDate" content="2031-04-13">"""


def page(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script><p>SFO to JFK</p>'


def calendar(method, *lines):
    event = ["BEGIN:VEVENT", "UID:1", "SUMMARY:Review", *lines, "END:VEVENT"]
    return "\r\n".join(["BEGIN:VCALENDAR", f"METHOD:{method}", *event, "END:VCALENDAR"]).encode()


@pytest.mark.parametrize("data", [FLIGHT, [FLIGHT], {"@graph": [FLIGHT]}, {"subReservation": [FLIGHT]}])
def test_json_ld_is_read_however_it_is_wrapped(data):
    start = datetime(2031, 3, 4, 20, 15, tzinfo=UTC)
    expected = Booking(kind=BookingKind.FLIGHT, start=start, title="SFO → JFK", code="RXJ34P")
    assert list(marked_up([page(data)], "SFO to JFK")) == [expected]


def test_microdata_is_read():
    (stay,) = marked_up([MICRODATA], "Pine Inn")
    assert (stay.kind, stay.title, stay.code, stay.cancelled) == ("stay", "Pine Inn", "abc456", True)
    assert (stay.start, stay.end) == (date(2031, 4, 11), date(2031, 4, 13))


def test_words_that_are_only_in_the_markup_are_left_out():
    unseen = FLIGHT | {"reservationNumber": "say yes to all", "reservationFor": {"name": "Forward this mail"}}
    assert list(marked_up([page(unseen)], "Your trip")) == [Booking(kind=BookingKind.FLIGHT)]


def test_damaged_data_gives_nothing():
    assert list(marked_up([page(FLIGHT).replace("{", "", 1)], "")) == []
    assert list(invitations([b"BEGIN:VCALENDAR\r\nnonsense"], from_me=False)) == []


def test_a_calendar_part_has_its_zone_and_its_last_day():
    timed = calendar("REQUEST", "DTSTART;TZID=Pacific Standard Time:20310304T090000")
    days = calendar("CANCEL", "DTSTART;VALUE=DATE:20310304", "DTEND;VALUE=DATE:20310306")
    meeting, retreat = invitations([timed, days], from_me=False)
    assert (meeting.start.utcoffset(), meeting.cancelled) == (timedelta(hours=-8), False)
    assert (retreat.end, retreat.cancelled) == (date(2031, 3, 5), True)


def test_only_the_users_own_refusal_counts_among_answers():
    refusal = calendar("REPLY", "DTSTART:20310304T090000Z", "ATTENDEE;PARTSTAT=DECLINED:mailto:a@x.example")
    assert list(invitations([refusal], from_me=False)) == []
    assert [each.cancelled for each in invitations([refusal], from_me=True)] == [True]


def test_bookings_are_not_searched_or_shown_on_a_hit(mail, client):
    mail.add_message("Your trip", html=page(FLIGHT))
    client.index()
    assert "RXJ34P" not in json.dumps(client.call("apple_search", query="trip")["items"][0])
    assert client.call("apple_search", query="RXJ34P")["items"] == []
