"""What the store holds, and what happens when."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import tzinfo
from enum import IntEnum
from typing import NamedTuple
from urllib.parse import quote

from pomona.api import Container
from pomona_calendar.models.clock import DAY, moment, to_instant
from pomona_calendar.models.rules import Rule

SURFACE = "calendar"
OCCURRENCE_MARK = "@"


class Status(IntEnum):
    NONE = 0
    CONFIRMED = 1
    TENTATIVE = 2
    CANCELLED = 3


class Availability(IntEnum):
    UNSUPPORTED = -1
    BUSY = 0
    FREE = 1
    TENTATIVE = 2
    UNAVAILABLE = 3


class Response(IntEnum):
    """The store's own coding. In EventKit's, 2 means accepted."""

    NO_REPLY = 0
    ACCEPTED = 1
    DECLINED = 2
    TENTATIVE = 3


def word(codes: type[IntEnum], code: int) -> str:
    """A code's name. An unknown one is passed on as it is."""
    return next((each.name.lower() for each in codes if each == code), f"code {code}")


@dataclass(frozen=True, kw_only=True)
class Calendar(Container):
    account_type: str | None = None
    color: str | None = None
    read_only: bool = False
    subscribed: bool = False
    shared: bool = False
    birthdays: bool = False


@dataclass(slots=True, eq=False)
class Repeat:
    """What makes an event a series."""

    rules: list[Rule] = field(default_factory=list)
    problem: str | None = None
    """Why `rules` do not tell all of its dates."""
    until: float | None = None
    """With a `problem`: the last start that the series can have, if that much is known."""
    skipped: set[int] = field(default_factory=set)
    """The `Event.slot` of each occurrence that was deleted, or replaced by an event of its own."""
    replacements: dict[int, Event] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class Event:
    """One `CalendarItem`: a single event, a series, or a changed occurrence. For its times, see `clock`."""

    pk: int
    id: str
    uid: str
    """The iCalendar UID, which copies on other calendars and changed occurrences share."""
    title: str
    calendar: Calendar
    start: float
    length: float
    """In seconds. Whole days, if `all_day`."""
    all_day: bool
    zone: tzinfo | None
    """None if the times are wall times."""
    status: int
    availability: int
    response: int | None
    """The user's answer, if they were invited."""
    travel_seconds: float
    repeat: Repeat | None = None
    series: Event | None = None
    """The series from which this occurrence was detached."""

    @property
    def cancelled(self) -> bool:
        return self.status == Status.CANCELLED

    @property
    def declined(self) -> bool:
        return self.response == Response.DECLINED

    @property
    def url(self) -> str:
        return f"ical://ekevent/{quote(self.id, safe='')}?method=show&options=more"

    def slot(self, start: float) -> int:
        """What identifies the occurrence at `start`, whatever fraction of a second (or day) it is stored with."""
        return round(start / DAY) * DAY if self.all_day else round(start)

    def at(self, start: float, viewer: tzinfo) -> Instance:
        """The occurrence with that stored start, as someone in the zone `viewer` has it."""
        if self.zone:
            return Instance(start, start + self.length, self, start)
        begins = to_instant(start, viewer)
        return Instance(begins, max(begins, to_instant(start + self.length, viewer)), self, start)


class Instance(NamedTuple):
    """One occurrence of an event, from one instant up to another."""

    start: float
    end: float
    event: Event
    stored_start: float

    @property
    def id(self) -> str:
        """An occurrence of a series is named by its stored start, which is the same in every zone."""
        event = self.event
        if not event.repeat:
            return event.id
        return f"{event.id}{OCCURRENCE_MARK}{moment(self.stored_start):%Y%m%d{'' if event.all_day else 'T%H%M%S'}}"

    def overlaps(self, low: float, high: float) -> bool:
        return self.start < high and (self.end > low or self.start >= low)


class Attendee(NamedTuple):
    handle: str
    name: str
    response: int | None
    organizer: bool
    is_me: bool
    is_room: bool
    optional: bool


class Details(NamedTuple):
    """What is read only for the events that are shown or indexed."""

    notes: str
    location: str
    link: str
    """The event's URL field."""
    conference_urls: tuple[str, ...]
    created: float | None
    modified: float | None
