"""What happens when: single events, and each series from Calendar's own cache or else by its rule."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, tzinfo
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import NamedTuple

from pomona.api import to_apple_time
from pomona_calendar.models import clock
from pomona_calendar.models.clock import DAY
from pomona_calendar.models.events import OCCURRENCE_MARK, Event, Instance, Repeat
from pomona_calendar.models.rules import MAX_COUNTED_YEARS, Rule, days_in_year, last_counted_day
from pomona_calendar.store import CalendarStore, OccurrenceCache

YEAR = 366 * DAY
MAX_SEARCHED_YEARS = 12
"""How far to look for a series' next occurrence. A 29 February can be eight years away."""
MAX_OVERLAP_SECONDS = 2 * YEAR
"""Of a series whose occurrences each last longer than this, those that began earlier are not listed."""
MAX_INSTANCES = 200_000


class Expansion(NamedTuple):
    instances: list[Instance]
    """In no particular order."""
    incomplete: dict[Event, str]
    """The series that may have further occurrences in the range, and why that is not known."""


class Schedule:
    """The store's events at one moment. Every `low` and `high` is an instant, and `viewer` the user's zone."""

    def __init__(self, store: CalendarStore) -> None:
        self._store = store
        self.events, self.undated = store.contents()
        self._by_id = {event.id: event for event in self.events}
        self.series = [event for event in self.events if event.repeat]
        singles = [event for event in self.events if not event.repeat]
        self._short = [event for event in singles if event.length <= DAY]
        self._long = [event for event in singles if event.length > DAY]

    @cached_property
    def cache(self) -> OccurrenceCache | None:
        return self._store.occurrence_cache() if self.series else None

    @cached_property
    def _by_uid(self) -> dict[str, Event]:
        """For the ref of a new event: some kinds of account may give scripts the iCalendar UID as its id."""
        return {event.uid.upper(): event for event in self.events if not event.series}

    def between(self, low: float, high: float, viewer: tzinfo, wanted: Callable[[Event], bool]) -> Expansion:
        """The occurrences of the wanted events that overlap a range."""
        instances = [each for each in self.singles(low, high, viewer) if wanted(each.event)]
        incomplete = {}
        for event in filter(wanted, self.series):
            if len(instances) > MAX_INSTANCES:
                incomplete[event] = f"the range has more than {MAX_INSTANCES:,} occurrences"
                continue
            found, problem = self._expand(event, low, high, viewer)
            instances += found
            if problem:
                incomplete[event] = problem
        return Expansion(instances, incomplete)

    def singles(self, low: float, high: float, viewer: tzinfo) -> list[Instance]:
        # A wall time is less than a day from its instant.
        low_start, high_start = low - DAY, high + DAY
        first, end = (bisect_left(self._short, edge, key=attrgetter("start")) for edge in (low_start - DAY, high_start))
        long = [event for event in self._long if low_start - event.length < event.start < high_start]
        near = [event.at(event.start, viewer) for event in self._short[first:end] + long]
        return [each for each in near if each.overlaps(low, high)]

    def first(self, event: Event, low: float, high: float, viewer: tzinfo) -> Instance | None:
        """A series' first occurrence in a range, which may be endless."""
        low, high = max(low, event.start - DAY), min(high, clock.LATEST)
        return next((min(found) for found in self._search(event, low, high, viewer, 1)), None)

    def last(self, event: Event, high: float, viewer: tzinfo) -> Instance | None:
        """A series' last occurrence that starts before `high`."""
        high = min(high, _last_start(event) + DAY, clock.LATEST)
        return next((max(found) for found in self._search(event, event.start - DAY, high, viewer, -1)), None)

    def find(self, item_id: str, viewer: tzinfo) -> Instance | None:
        """The event or occurrence with that id. A series' own id gives its first date."""
        key, is_occurrence, when = item_id.upper().partition(OCCURRENCE_MARK)
        event = self._by_id.get(key) or self._by_uid.get(key)
        if event is None or not is_occurrence:
            return event.at(event.start, viewer) if event else None
        try:
            start = to_apple_time(datetime.fromisoformat(when).replace(tzinfo=UTC))
        except ValueError:
            return None
        if not event.repeat or not clock.EARLIEST < start < clock.LATEST:
            return None
        if moved := event.repeat.replacements.get(event.slot(start)):
            return moved.at(moved.start, viewer)
        found, _ = self._expand(event, start - DAY, start + DAY, viewer)
        return next((each for each in found if abs(each.stored_start - start) < 1), None)

    def _search(self, event: Event, low: float, high: float, viewer: tzinfo, way: int) -> Iterator[list[Instance]]:
        """The occurrences in ever longer stretches from one end of the range."""
        step: float = 8 * DAY
        while low < high and step < MAX_SEARCHED_YEARS * YEAR * 4:
            stretch = (low, min(low + step, high)) if way > 0 else (max(high - step, low), high)
            if found := self._expand(event, *stretch, viewer)[0]:
                yield found
            low, high = (stretch[1], high) if way > 0 else (low, stretch[0])
            step *= 4

    def _expand(self, event: Event, low: float, high: float, viewer: tzinfo) -> tuple[list[Instance], str | None]:
        """A series' occurrences in a range, and why there may be more."""
        repeat = event.repeat
        assert repeat
        # The stored starts that can overlap.
        margin = 0 if event.zone else DAY
        earliest = max(low - min(event.length, MAX_OVERLAP_SECONDS) - margin, event.start)
        latest = min(high + margin, clock.LATEST)
        if earliest >= latest:
            return [], None
        starts: list[float] = []
        uncovered = [(earliest, latest)]
        if cached := self._cached(event, earliest, latest, viewer):
            starts, begins, ends = cached
            uncovered = [(earliest, min(begins, latest)), (max(ends, earliest), latest)]
        problem = None
        for begins, ends in uncovered:
            if begins < ends:
                starts += _by_rule(event, repeat, begins, ends)
                problem = problem or _unknown_between(event, repeat, begins, ends)
        if repeat.skipped:
            starts = [start for start in starts if event.slot(start) not in repeat.skipped]
        found = [event.at(start, viewer) for start in set(starts)]
        return [each for each in found if each.overlaps(low, high)], problem

    def _cached(
        self, event: Event, earliest: float, latest: float, viewer: tzinfo
    ) -> tuple[list[float], float, float] | None:
        """The stored starts that the cache has in a range, and from when to when it has them all."""
        cache = self.cache
        if cache is None or not (instants := cache.starts.get(event.pk)):
            return None
        margin = 0 if event.zone else DAY
        near = instants[bisect_left(instants, earliest - margin - 1) : bisect_left(instants, latest + margin)]
        if event.zone:
            return list(near), cache.low, cache.high
        zone = clock.zone_named(cache.zone_name) or viewer
        if clock.to_wall(cache.midnight, zone) % DAY:  # it was made in another zone, so its wall times are unknown
            return None
        begins, ends = (clock.to_wall(min(max(edge, clock.EARLIEST), clock.LATEST), zone) for edge in cache[:2])
        walls = [clock.to_wall(instant, zone) for instant in near]
        return [event.slot(wall) for wall in walls] if event.all_day else walls, begins, ends


def _by_rule(event: Event, repeat: Repeat, earliest: float, latest: float) -> list[float]:
    """The stored starts from `earliest` up to `latest`."""
    starts = [event.start] if earliest <= event.start < latest else []
    for rule in repeat.rules:
        until = _rule_end(event, rule)
        if until < earliest:
            continue
        for year in range(clock.day_of(earliest - DAY).year, clock.day_of(min(latest, until) + DAY).year + 1):
            in_year = _starts_in_year(rule, event.start, event.zone, year)
            end = min(bisect_left(in_year, latest), bisect_right(in_year, until))
            starts += in_year[bisect_left(in_year, earliest) : end]
    return starts


@lru_cache(maxsize=8192)
def _starts_in_year(rule: Rule, start: float, zone: tzinfo | None, year: int) -> Sequence[float]:
    """They keep their time of day when the clocks change. The cache outlives changes to the store."""
    wall = _wall_start(start, zone)
    walls = (clock.midnight(day) + wall % DAY for day in days_in_year(rule, clock.day_of(wall), year))
    return array("d", (clock.to_instant(each, zone) if zone else each for each in walls))


def _unknown_between(event: Event, repeat: Repeat, earliest: float, latest: float) -> str | None:
    """Why the rules may not give all of the starts in a range."""
    if repeat.problem:
        return repeat.problem if repeat.until is None or repeat.until >= earliest else None
    if event.length > MAX_OVERLAP_SECONDS:
        return "each occurrence lasts for years"
    if latest > event.start + (MAX_COUNTED_YEARS - 2) * YEAR:
        first = clock.day_of(_wall_start(event.start, event.zone))
        if any(rule.times and last_counted_day(rule, first) is None for rule in repeat.rules):
            return f"its count of occurrences is followed for only {MAX_COUNTED_YEARS} years"
    return None


def _rule_end(event: Event, rule: Rule) -> float:
    """The last stored start that a rule gives."""
    until = clock.LATEST if rule.until is None else rule.until
    return min(until, _counted_end(rule, event.start, event.zone)) if rule.times else until


@lru_cache(maxsize=8192)
def _counted_end(rule: Rule, start: float, zone: tzinfo | None) -> float:
    wall = _wall_start(start, zone)
    if (day := last_counted_day(rule, clock.day_of(wall))) is None:
        return start + (MAX_COUNTED_YEARS - 2) * YEAR
    last = clock.midnight(day) + wall % DAY
    return clock.to_instant(last, zone) if zone else last


def _last_start(event: Event) -> float:
    assert event.repeat
    ends = [_rule_end(event, rule) for rule in event.repeat.rules] or [event.repeat.until or clock.LATEST]
    return max(event.start, *ends)


def _wall_start(start: float, zone: tzinfo | None) -> float:
    return clock.to_wall(start, zone) if zone else start
