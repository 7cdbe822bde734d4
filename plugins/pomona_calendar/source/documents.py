"""Calendar, as the index and the tools read it."""

from __future__ import annotations

import zlib
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import NamedTuple

from pomona.api import (
    DateRange,
    Document,
    Entry,
    IndexMode,
    Mac,
    Novelty,
    Occurrence,
    Participant,
    Person,
    Selection,
    Source,
    Store,
    StoreState,
    UnavailableError,
    make_ref,
)
from pomona_calendar.decoders import own_words, without_meeting_links
from pomona_calendar.models import clock
from pomona_calendar.models.events import SURFACE, Calendar, Event, Instance
from pomona_calendar.source.schedule import Schedule
from pomona_calendar.store import MONTEREY_STORE_PATH, STORE_PATH, VENTURA_STORE_PATH, CalendarStore

NOT_CANCELLED, NOT_DECLINED = "not_cancelled", "not_declined"


class _Range(NamedTuple):
    """An answer of `occurrences`."""

    asked: tuple[object, ...]
    low: float
    first_end: float
    found: Mapping[str, Occurrence]


class CalendarSource(Source):
    container_noun = "calendar"
    nested = False

    def __init__(self, mac: Mac, path: Path | None, mode: IndexMode) -> None:
        self._home = mac.home
        paths = [path] if path else [mac.home / STORE_PATH, mac.home / VENTURA_STORE_PATH]
        self._candidates = [CalendarStore(each, mac.region, mode) for each in paths]
        self._last_range: _Range | None = None

    @property
    def store(self) -> CalendarStore:
        """The newest release's store that exists. One that is denied is never passed over for an older one."""
        for store in self._candidates:
            if _may_exist(store.path):
                return store
        if len(self._candidates) > 1 and _may_exist(self._home / MONTEREY_STORE_PATH):
            reason = "This Mac's calendars are in the format of macOS 12 and older."
            raise UnavailableError(StoreState.UNKNOWN_SCHEMA, reason, "Pomona reads Calendar on macOS 13 and later.")
        return self._candidates[0]

    @property
    def schedule(self) -> Schedule:
        store = self.store
        return store.cached("schedule", lambda: Schedule(store))

    def stamp(self) -> Hashable:
        return self.store.stamp()

    def stores(self) -> Iterable[Store]:
        return [self.store]

    def containers(self) -> Iterable[Calendar]:
        return self.store.calendars().values()

    def entries(self) -> list[Entry]:
        # Not by `last_modified`: birthdays all have the same one, and an attendee's reply changes it for nothing.
        texts = self.store.texts()

        def revision(event: Event) -> str:
            own = (event.title, event.uid, event.start, event.length, event.all_day, not event.zone, not event.repeat)
            inherited = texts.get(event.series.pk) if event.series else None
            state = (own, event.cancelled, event.declined, texts.get(event.pk), inherited)
            return f"{zlib.crc32(ascii(state).encode()):x}"

        return [Entry(event.id, revision(event), (event.calendar.id,)) for event in reversed(self.schedule.events)]

    def people_named(self, name: str, selection: Selection) -> Iterator[Participant]:
        person = Person(name, frozenset())
        if not (keys := self.store.events_with(person)):
            return
        events = [event for event in self.schedule.events if event.pk in keys]
        attendees = self.store.attendees(events)
        for event in events:
            guests = attendees[event.pk]
            if selection.allows([event.calendar.id], (each.handle for each in guests)):
                yield from (
                    Participant(each.handle, each.name)
                    for each in guests
                    if each.handle and person.is_called(each.name)
                )

    def documents(self, ids: Sequence[str]) -> Iterator[Document]:
        store, schedule = self.store, self.schedule
        found = {key: instance for key in ids if (instance := schedule.find(key, UTC))}
        events = [instance.event for instance in found.values()]
        details, attendees = store.details(events), store.attendees(events)
        for key, instance in found.items():
            event = instance.event
            detail, people = details[event.pk], attendees[event.pk]
            place = without_meeting_links(detail.location)
            labels = {NOT_CANCELLED: not event.cancelled, NOT_DECLINED: not event.declined}
            yield Document(
                id=key,
                title=event.title,
                text="\n".join(filter(None, (place, own_words(detail.notes), without_meeting_links(detail.link)))),
                context=" ".join(each.name for each in people if not each.is_me),
                # A document has no viewer. Noon is on the right day in nearly every zone.
                date=clock.moment(instance.start + (clock.DAY / 2 if event.all_day else 0)),
                containers=(event.calendar.id,),
                people=tuple(
                    Participant(each.handle or each.name, each.name, "organizer" if each.organizer else "attendee")
                    for each in people
                ),
                url=event.url,
                labels=frozenset(label for label, holds in labels.items() if holds),
                copy_of=event.uid,
                details={**dated(instance, None), **flags(event)},
            )

    def occurrences(self, dates: DateRange) -> Mapping[str, Occurrence]:
        """A series is found by its first occurrence in the range, or by its last if the range has no start."""
        viewer = next((edge.tzinfo for edge in (dates.start, dates.end) if edge), None) or UTC
        schedule, (low, high) = self.schedule, dates.apple()
        # "The last year" starts a moment later with each search, and still holds the same until one of them ends.
        kept = self._last_range
        if kept and kept.asked == (schedule, viewer, high, not dates.start) and kept.low <= low < kept.first_end:
            return kept.found
        singles = schedule.singles(low, high, viewer)
        of_series = (
            schedule.first(event, low, high, viewer) if dates.start else schedule.last(event, high, viewer)
            for event in schedule.series
        )
        repeating = list(filter(None, of_series))
        found = {each.event.id: Occurrence(clock.moment(each.start)) for each in singles}
        for each in repeating:
            details = {"ref": make_ref(SURFACE, each.id), **dated(each, viewer)}
            found[each.event.id] = Occurrence(clock.moment(each.start), details)
        first_end = min((each.end for each in singles + repeating), default=high)
        self._last_range = _Range((schedule, viewer, high, not dates.start), low, first_end, found)
        return found

    def news(self, dates: DateRange) -> dict[str, Novelty]:
        """Not of birthdays and subscribed calendars, whose rows may be rewritten whenever they are fetched."""
        edited = self.store.edited(*dates.apple())
        return {
            event.id: "new" if edited[event.pk] else "changed"
            for event in self.schedule.events
            if event.pk in edited and not (event.calendar.birthdays or event.calendar.subscribed)
        }


def times(instance: Instance, viewer: tzinfo | None) -> dict[str, object]:
    """`start`, `end` and `all_day`. An all-day event has its first and last day.

    Without a viewer the host puts them in the caller's zone, where a floating event keeps its clock times.
    """
    event, start = instance.event, instance.stored_start
    ends: Sequence[str | datetime]
    if event.all_day:
        ends = [clock.day_of(wall).isoformat() for wall in (start, start + event.length - 1)]
    elif viewer:
        ends = [iso(instant, viewer) for instant in (instance.start, instance.end)]
    elif event.zone:
        ends = [clock.moment(instant) for instant in (instance.start, instance.end)]
    else:
        ends = [clock.moment(wall).replace(tzinfo=None) for wall in (start, start + event.length)]
    return {"start": ends[0], "end": ends[1], "all_day": event.all_day}


def dated(instance: Instance, viewer: tzinfo | None) -> dict[str, object]:
    """`times`, and a hit's `date`. As an instant, a day or a floating time would be wrong in some zones."""
    shown = times(instance, viewer)
    return {"date": shown["start"], **shown}


def flags(event: Event) -> dict[str, bool]:
    held = {"recurring": event.repeat or event.series, "cancelled": event.cancelled, "declined": event.declined}
    return {name: True for name, holds in held.items() if holds}


def iso(instant: float, viewer: tzinfo) -> str:
    return clock.moment(instant, viewer).isoformat(timespec="seconds")


def _may_exist(path: Path) -> bool:
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    except PermissionError:
        pass
    return True
