"""Dates that an item states as data, and not only in words."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from enum import StrEnum


class BookingKind(StrEnum):
    """What is booked, expected or due."""

    FLIGHT = "flight"
    TRAIN = "train"
    """Buses and ferries too."""
    STAY = "stay"
    TABLE = "table"
    CAR = "car"
    TICKET = "ticket"
    """For a show, a match or the like."""
    APPOINTMENT = "appointment"
    DELIVERY = "delivery"
    BILL = "bill"
    INVITATION = "invitation"
    OTHER = "booking"


@dataclass(frozen=True, kw_only=True)
class Booking:
    """One of a document's `bookings`, as its markup or calendar part gives it. Each leg of a journey is one."""

    kind: BookingKind
    start: date | None = None
    """A day, or a `datetime`. A naive one is a wall clock. A cancellation may have none."""
    end: date | None = None
    """The last day, or the time at which it ends."""
    title: str = ""
    """Only words that the user can see in the item, since results show it."""
    code: str = ""
    """The reference that the user would quote."""
    uid: str = ""
    """What all versions of it share, if that is not `code`. It is never shown."""
    sequence: int = 0
    """Of two versions with one `uid`, the higher is the later."""
    closed: bool = False
    """Nothing is to come of it any more: it is delivered or paid."""
    cancelled: bool = False
