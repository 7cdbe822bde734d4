"""Lists and reminders, whichever way they were read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cached_property
from typing import Literal, NamedTuple

from pomona.api import Attachment, Container, DateRange, Participant, UnavailableError, fold

SURFACE = "reminders"

Priority = Literal["none", "low", "medium", "high"]
PRIORITY_NUMBERS: Mapping[Priority, int] = {"none": 0, "high": 1, "medium": 5, "low": 9}


def priority_name(number: object) -> Priority:
    if not isinstance(number, int) or not 1 <= number <= 9:
        return "none"
    return "high" if number < 5 else "medium" if number == 5 else "low"


@dataclass(frozen=True)
class Due:
    """A day, an instant, or a naive time: a wall clock that holds in whichever zone the user is."""

    value: date | datetime

    @property
    def all_day(self) -> bool:
        return not isinstance(self.value, datetime)

    def start(self, zone: tzinfo) -> datetime:
        if not isinstance(self.value, datetime):
            return datetime.combine(self.value, time.min, zone)
        return self.value if self.value.tzinfo else self.value.replace(tzinfo=zone)

    def end(self, zone: tzinfo) -> datetime:
        """When it becomes overdue."""
        return self.start(zone) + timedelta(days=self.all_day)

    def shown(self, zone: tzinfo) -> date | datetime:
        """A day stays bare: as a time, it would be the day before in a zone further west."""
        return self.value if self.all_day else self.start(zone)

    def within(self, dates: DateRange, zone: tzinfo) -> bool:
        if not self.all_day:
            return self.start(zone) in dates
        low, high = dates.unix()
        return self.start(zone).timestamp() < high and self.end(zone).timestamp() > low


@dataclass(frozen=True, kw_only=True)
class ReminderList(Container):
    kind: Literal["list", "group", "smart"] = "list"
    """Only a `list` holds reminders."""
    depth: int = 0
    shared: bool = False
    read_only: bool = False

    @property
    def writable(self) -> bool:
        return self.kind == "list" and not self.read_only


class File(NamedTuple):
    attachment: Attachment
    digest: str | None
    """Its name in an account's `Attachments` folder, without the extension. Old rows have no file."""


@dataclass
class Extras:
    """What hangs on a reminder, and Apple Events cannot see."""

    tags: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    alarms: list[Due | str] = field(default_factory=list)
    """Times, or words such as "on arriving at Home"."""
    assignees: list[Participant] = field(default_factory=list)
    repeats: str | None = None
    section: str | None = None


NO_EXTRAS = Extras()


@dataclass(kw_only=True)
class Reminder:
    id: str
    """Its UUID in upper case."""
    list: ReminderList
    title: str = ""
    notes: str = ""
    due: Due | None = None
    completed: bool = False
    completed_at: datetime | None = None
    created: datetime | None = None
    modified: datetime | None = None
    priority: Priority = "none"
    flagged: bool = False
    urgent: bool = False
    parent: str | None = None
    extras: Extras = field(default_factory=lambda: NO_EXTRAS)

    @property
    def url(self) -> str:
        return f"x-apple-reminderkit://REMCDReminder/{self.id}"

    @property
    def when(self) -> Due | None:
        """Its place on a timeline: when it is due, or else when it was done or made."""
        moment = self.completed_at or self.created
        return self.due or (Due(moment) if moment else None)

    @property
    def handles(self) -> Sequence[str]:
        return [person.handle for person in self.extras.assignees]

    @cached_property
    def folded_title(self) -> str:
        return fold(self.title)

    @cached_property
    def folded_text(self) -> str:
        return fold(" ".join([self.title, self.notes, *(f"#{tag}" for tag in self.extras.tags), *self.extras.links]))

    def overdue(self, now: datetime) -> bool:
        if self.completed or self.due is None or now.tzinfo is None:
            return False
        return self.due.end(now.tzinfo).timestamp() <= now.timestamp()


class Snapshot:
    """All lists and reminders at one moment. Even years of them are few enough to keep in memory."""

    def __init__(
        self,
        lists: Iterable[ReminderList] = (),
        reminders: Iterable[Reminder] = (),
        gaps: Iterable[UnavailableError] = (),
    ) -> None:
        self.lists = {each.id: each for each in lists}
        # Should two stores hold the same reminder, the later edit wins.
        oldest_first = sorted(reminders, key=lambda each: each.modified.timestamp() if each.modified else 0)
        self.reminders = {each.id: each for each in oldest_first}
        self.gaps = list(gaps)
        """What could not be read."""

    @cached_property
    def open(self) -> list[Reminder]:
        return [each for each in self.reminders.values() if not each.completed]

    @cached_property
    def subtasks(self) -> Mapping[str, Sequence[Reminder]]:
        """By their parent's id."""
        found = defaultdict(list)
        for each in self.reminders.values():
            if each.parent:
                found[each.parent].append(each)
        return dict(found)
