"""The bookings that a message states as data: schema.org markup, and calendar parts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import Any

from pomona.api import Booking, BookingKind, decode_text, fold, html_data

MAX_CALENDAR_BYTES = 500_000
YEARS = range(1970, 2200)

# Most markup is about offers and products, and is not worth parsing the page again.
_MAY_HAVE_BOOKINGS = re.compile(r"""["/]\w{0,20}(?:Reservation|ParcelDelivery|Invoice)["'\s>]""")
_CODE = re.compile(r"[A-Za-z0-9][A-Za-z0-9-]{2,34}")
_KINDS = {
    "FlightReservation": BookingKind.FLIGHT,
    "TrainReservation": BookingKind.TRAIN,
    "BusReservation": BookingKind.TRAIN,
    "BoatReservation": BookingKind.TRAIN,
    "LodgingReservation": BookingKind.STAY,
    "FoodEstablishmentReservation": BookingKind.TABLE,
    "RentalCarReservation": BookingKind.CAR,
    "TaxiReservation": BookingKind.CAR,
    "EventReservation": BookingKind.TICKET,
    "Reservation": BookingKind.OTHER,
    "ParcelDelivery": BookingKind.DELIVERY,
    "Invoice": BookingKind.BILL,
}
# Each is a list of paths, of which the first with a value counts. Gmail's older names are as common as schema.org's.
_START = (
    "reservationFor.departureTime checkinTime checkinDate startTime pickupTime reservationFor.startDate "
    "expectedArrivalFrom expectedArrivalUntil paymentDueDate paymentDue"
)
_END = "reservationFor.arrivalTime checkoutTime checkoutDate endTime dropoffTime reservationFor.endDate"
_REFERENCE = "reservationNumber reservationId trackingNumber partOfOrder.orderNumber confirmationNumber"
_STATUS = "reservationStatus reservationFor.eventStatus partOfOrder.orderStatus paymentStatus"
_NAME = "reservationFor.name itemShipped.name"
_PLACES = ("Airport.iataCode", "Airport.name", "Station.name", "BusStop.name")


def marked_up(pages: Iterable[str], visible: str) -> Iterator[Booking]:
    """`visible` is what the reader sees of the message. A name that is only in the markup is left out."""
    for html in pages:
        if "schema.org" in html and _MAY_HAVE_BOOKINGS.search(html):
            seen = fold(visible)
            for item in html_data(html):
                parts = item.get("subReservation") or item.get("orderDelivery") or item
                for part in parts if isinstance(parts, list) else [parts]:
                    yield from _bookings(part, seen) if isinstance(part, dict) else ()


def _bookings(item: dict[str, Any], seen: str) -> Iterator[Booking]:
    kind = _KINDS.get(_value(item, "@type").rpartition("/")[2])
    if kind is None:
        return
    status, code, subjects = _value(item, _STATUS), _value(item, _REFERENCE), item.get("reservationFor")
    for subject in subjects if isinstance(subjects, list) else [subjects]:
        leg = {**item, "reservationFor": subject}
        yield Booking(
            kind=kind,
            start=_time(_value(leg, _START)),
            end=_time(_value(leg, f"{_END} expectedArrivalUntil")),
            title=_title(leg, seen),
            code=code if _CODE.fullmatch(code) else "",
            cancelled=status.endswith(("Cancelled", "Canceled")),
            closed=status.endswith(("OrderDelivered", "PaymentComplete")),
        )


def _title(item: dict[str, Any], seen: str) -> str:
    def shown(paths: Iterable[str]) -> str:
        return next((text for path in paths if (text := _value(item, path)) and fold(text) in seen), "")

    origin, goal = (shown(f"reservationFor.{end}{place}" for place in _PLACES) for end in ("departure", "arrival"))
    return f"{origin} → {goal}" if origin and goal else shown(_NAME.split())


def _value(item: dict[str, Any], paths: str) -> str:
    for path in paths.split():
        value: Any = item
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
            value = value[0] if isinstance(value, list) and value else value
        if isinstance(value, str | int) and (text := str(value).strip()):
            return text
    return ""


def _time(text: str) -> date | None:
    try:
        return _plausible(datetime.fromisoformat(text) if ":" in text else date.fromisoformat(text))
    except ValueError:
        return None


def _plausible(value: object) -> date | None:
    return value if isinstance(value, date) and value.year in YEARS else None


def invitations(calendars: Sequence[bytes], *, from_me: bool) -> Iterator[Booking]:
    """Of a series, only the first date. An answer to an invitation counts only if it is the user's own refusal."""
    if not calendars:
        return
    import icalendar

    for data in calendars:
        try:
            calendar = icalendar.Calendar.from_ical(decode_text(data[:MAX_CALENDAR_BYTES]))
            method = str(calendar.get("METHOD", "PUBLISH")).upper()
            for event in calendar.walk("VEVENT"):
                refused = from_me and method == "REPLY" and b"PARTSTAT=DECLINED" in event.to_ical()
                if refused or method in ("PUBLISH", "REQUEST", "CANCEL"):
                    yield _invitation(event, cancelled=refused or method == "CANCEL")
        except Exception:  # the library has no one error for a damaged part, and the message's text is still good
            continue


def _invitation(event: Any, *, cancelled: bool) -> Booking:
    start, end = (_plausible(getattr(event.get(name), "dt", None)) for name in ("DTSTART", "DTEND"))
    if end and not isinstance(end, datetime):
        end -= timedelta(days=1)
    occurrence = getattr(event.get("RECURRENCE-ID"), "dt", "")
    return Booking(
        kind=BookingKind.INVITATION,
        start=start,
        end=end,
        title=str(event.get("SUMMARY", "")),
        uid=f"{event.get('UID', '')}{occurrence}",
        sequence=int(event.get("SEQUENCE", 0)),
        cancelled=cancelled or str(event.get("STATUS", "")).upper() == "CANCELLED",
    )
