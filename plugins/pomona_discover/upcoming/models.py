"""What one item says about a booking, and what is known of that booking after all of them."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, tzinfo
from enum import Enum, auto
from functools import cached_property

from pomona.api import BookingKind, DateRange, IndexedItem, Participant, fold
from pomona_discover.showing import author

JOURNEYS = (BookingKind.FLIGHT, BookingKind.TRAIN)


class News(Enum):
    BOOKED = auto()
    CHANGED = auto()
    CANCELLED = auto()
    CLOSED = auto()
    """Delivered, or paid."""


@dataclass(frozen=True)
class Slot:
    """Times in the caller's zone. Whole days are the midnights that begin the first and the last."""

    start: datetime
    end: datetime | None = None
    all_day: bool = False
    ends_all_day: bool = False
    """It starts at a time, and only the day of its end is known."""

    @classmethod
    def of(cls, start: date, end: date | None, zone: tzinfo) -> Slot:
        first, last = _moment(start, zone), _moment(end or start, zone)
        return cls(first, last if last > first else None, *(not isinstance(each, datetime) for each in (start, end)))

    @property
    def day(self) -> date:
        return self.start.date()

    @property
    def over(self) -> datetime:
        last = self.end or self.start
        whole = self.all_day or (self.end and self.ends_all_day)
        return _moment(last.date() + timedelta(days=1), last.tzinfo) if whole else last

    def overlaps(self, dates: DateRange) -> bool:
        low, high = dates.unix()
        return self.start.timestamp() < high and (self.over.timestamp() > low or self.start.timestamp() >= low)

    def agrees_with(self, other: Slot) -> bool:
        return self.day == other.day if self.all_day or other.all_day else self.start == other.start

    def shown(self) -> dict[str, object]:
        if self.all_day:
            return {"start": self.day, "end": self.end and self.end.date(), "all_day": True}
        return {"start": self.start, "end": self.end.date() if self.end and self.ends_all_day else self.end}


@dataclass(frozen=True)
class Leg:
    """One time that a notice gives."""

    slot: Slot
    quote: str
    name: str = ""
    uid: str = ""
    sequence: int = 0
    day_stated: bool = True
    """False for "now leaves at 9:40", whose day is the booking's."""
    is_end: bool = False
    """True for "check-out is now on Friday", whose start is the booking's."""


@dataclass(frozen=True, kw_only=True)
class Notice:
    item: IndexedItem
    sent: datetime
    text: str
    """The title and the opening."""
    news: News
    kind: BookingKind | None
    quote: str
    """The words that give the news."""
    codes: tuple[str, ...] = ()
    uids: frozenset[str] = frozenset()
    legs: tuple[Leg, ...] = ()
    replaces: Slot | None = None
    """The time that a change says it had."""
    structured: bool = False
    is_firm: bool = True
    """Whether it is enough to show a booking. If not, it can only amend one."""

    @cached_property
    def writer(self) -> Participant | None:
        return author(self.item)

    @cached_property
    def firm(self) -> str:
        return fold(self.writer.name) if self.writer else ""

    @cached_property
    def folded(self) -> str:
        return f"{self.firm} {fold(self.text)}"


@dataclass(kw_only=True, eq=False)
class Plan:
    """One leg of a booking, as it stands."""

    kind: BookingKind
    leg: Leg
    first: Notice
    latest: Notice
    """The one that gave its time, or ended it."""
    codes: list[str] = field(default_factory=list)
    was: Slot | None = None
    ended: News | None = None
    later: tuple[IndexedItem, str] | None = None
    """What the firm has written about it since, in words that no rule could read."""

    @property
    def title(self) -> str:
        return self.leg.name or self.first.item.title


def _moment(value: date, zone: tzinfo | None) -> datetime:
    if not isinstance(value, datetime):
        return datetime.combine(value, time.min, zone)
    return value.astimezone(zone) if value.tzinfo else value.replace(tzinfo=zone)
