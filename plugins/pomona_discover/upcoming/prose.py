"""Which of the dates in a message's words is that of its booking."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from functools import cached_property
from itertools import pairwise

from pomona.api import BookingKind, FoundDate, When, excerpt, find_dates
from pomona_discover.upcoming import cues
from pomona_discover.upcoming.models import JOURNEYS, Leg, Slot
from pomona_discover.upcoming.tables import with_headings_beside

QUOTE_CHARS = 200
LEAD_CHARS = 70
MAX_CHARS_TO_A_TIME = 200
MAX_LEGS = 6
MAX_RANGE = timedelta(days=27)
"""Anything longer is a month or a year, and no booking."""
LASTING = (BookingKind.STAY, BookingKind.CAR)
DUE = (BookingKind.BILL, BookingKind.DELIVERY)
LONGEST_JOURNEY = timedelta(hours=36)
# Without am or pm, an hour up to this one is after noon.
LAST_LATE_HOUR = {
    **dict.fromkeys((BookingKind.TABLE, BookingKind.TICKET), 9),
    **dict.fromkeys((BookingKind.APPOINTMENT, BookingKind.INVITATION), 6),
}


@dataclass(frozen=True)
class Mention:
    """A date, with the words on each side of it up to the next date."""

    found: FoundDate
    lead: str
    trail: str
    sentence: str
    written: str
    under_new: bool | None = None
    """Whether the heading above it says "New" or "Previous". None if there is neither."""

    @property
    def slot(self) -> Slot:
        when = self.found.when
        if self.found.time_stated:
            return Slot(when.start)
        last = when.end - timedelta(days=1) if when.all_day else when.start
        assert when.start.tzinfo
        return Slot.of(when.start.date(), last.date(), when.start.tzinfo)

    @property
    def is_beside_the_point(self) -> bool:
        return cues.BESIDE_THE_POINT(self.lead) or cues.BESIDE_THE_POINT_AFTER(self.trail)

    @property
    def is_new(self) -> bool:
        return bool(self.under_new or cues.NEW(self.lead) or cues.NEW_AFTER(self.trail)) and not self.is_old

    @property
    def is_old(self) -> bool:
        return self.under_new is False or cues.OLD(self.lead) or cues.OVERTAKEN(self.lead)


class Prose:
    """A title and a text, whose dates count from when they were `sent`."""

    def __init__(self, text: str, sent: datetime) -> None:
        self.text = with_headings_beside(text)
        self.sent = sent

    @cached_property
    def _breaks(self) -> list[int]:
        return [0, *(end.end() for end in cues.SENTENCE_END.regex.finditer(self.text)), len(self.text)]

    def around(self, start: int, end: int) -> tuple[int, int]:
        """The bounds of the sentences that hold a span."""
        return self._breaks[bisect_right(self._breaks, start) - 1], self._breaks[bisect_left(self._breaks, end)]

    def says(self, cue: cues.Cue) -> str:
        """The sentence that states it as a fact, and not as a question or in the small print."""
        return next((excerpt(self.text[start:end], words, QUOTE_CHARS) for words, start, end in self._stated(cue)), "")

    def _stated(self, cue: cues.Cue) -> Iterator[tuple[str, int, int]]:
        for match in cue.regex.finditer(self.text):
            start, end = self.around(*match.span())
            before, after = self.text[start : match.start()], self.text[match.end() : end]
            if not cues.SUPPOSING(before) and not cues.IN_GENERAL(after):
                yield match[0], start, end

    @cached_property
    def replacement(self) -> tuple[Mention, Mention] | None:
        """A day that its sentence calls off, and the other time that is named next, whatever words join them."""
        bounds = [range(start, end) for _, start, end in self._stated(cues.CANCELLED)]
        for old, new in pairwise(self._days):
            if not any(old.found.span[0] in each for each in bounds) or new.slot.day == old.slot.day:
                continue
            is_open = cues.OFFER(new.sentence) or cues.UNDECIDED(new.sentence)
            is_off_too = cues.ANOTHER_LEG(new.lead) or cues.CANCELLED(new.trail)
            if not (is_open or is_off_too or self._leg(new, None).slot.all_day):
                return old, new
        return None

    @cached_property
    def mentions(self) -> list[Mention]:
        found, text = find_dates(self.text, self.sent, soon=True), self.text
        found = sorted([*found, *self._bare_times(found)], key=lambda each: each.span)
        # The title is left out: "New flight time" stands above the old one too.
        headings = list(cues.HEADING.regex.finditer(text, text.find("\n") + 1))
        if all(heading["new"] for heading in headings) or not any(heading["new"] for heading in headings):
            headings = []
        mentions = []
        for at, each in enumerate(found):
            start, end = each.span
            opening, closing = self.around(start, end)
            if opening and text[opening - 1] == "\n" and not text[opening:start].strip():
                # In a form, the label is on the line above.
                opening = text.rfind("\n", 0, len(text[:opening].rstrip())) + 1
            earlier = found[at - 1].span[1] if at else 0
            later = found[at + 1].span[0] if at + 1 < len(found) else len(text)
            lead = text[max(opening, earlier, start - LEAD_CHARS) : start].replace("\n", " ").rstrip()
            sentence = text[max(opening, start - QUOTE_CHARS) : min(closing, end + QUOTE_CHARS)]
            under_new = next((bool(above["new"]) for above in reversed(headings) if above.end() < start), None)
            mentions.append(Mention(each, lead, text[end : min(closing, later)], sentence, text[start:end], under_new))
        return mentions

    def _bare_times(self, found: Sequence[FoundDate]) -> Iterator[FoundDate]:
        """In other prose "14:05" alone may be a score or a verse. In a booking it is a time."""
        for match in (*cues.BARE_TIME.regex.finditer(self.text), *cues.BARE_HOUR.regex.finditer(self.text)):
            if not any(each.span[0] <= match.start() < each.span[1] for each in found):
                figures = [int(each) for each in match.groups() if each and each.isdecimal()]
                hour, minute = figures or (int(match[0]), 0)
                if half := match.groupdict().get("half"):
                    hour = hour % 12 + 12 * (half.lower() == "p")
                at = self.sent.replace(hour=hour, minute=minute, second=0, microsecond=0)
                yield FoundDate(match.span(), When(at, at), year_stated=False, time_stated=True, day_stated=False)

    @cached_property
    def _days(self) -> list[Mention]:
        """Those that could be a booking's: not gone by, and no longer than a stay."""
        return [
            each
            for each in self.mentions
            if each.found.day_stated
            and each.slot.day >= self.sent.date()
            and not (each.found.time_stated and each.found.year_stated and each.slot.start <= self.sent)  # a time stamp
            and each.found.when.end - each.found.when.start <= MAX_RANGE
            and not each.is_beside_the_point
            and not cues.IN_HOURS(each.written)  # "we answer within 24 hours"
            and not self._is_last_weeks(each)
        ]

    def _is_last_weeks(self, mention: Mention) -> bool:
        """A weekday in a sentence that looks back, or with no time in the title of a text that does."""
        if not cues.A_WEEKDAY(mention.written):
            return False
        in_title = mention.found.span[0] < self.text.find("\n") and not mention.found.time_stated
        words = self.text if in_title else mention.lead
        return cues.LOOKING_BACK(words) and not cues.LOOKING_AHEAD(words)

    def quote(self, first: Mention, last: Mention | None = None) -> str:
        start, end = first.found.span
        sentence = first.sentence
        if last and last.sentence != sentence:
            sentence = self.text[self.around(start, end)[0] : self.around(*last.found.span)[1]]
        return excerpt(sentence, self.text[start:end], QUOTE_CHARS)

    def quote_for(self, slot: Slot) -> str:
        """The words that name a time which is known from elsewhere, or else the opening."""
        named = [each for each in self._days if abs(each.slot.day - slot.day).days <= 1]
        if not named:
            return excerpt(self.text.partition("\n")[2] or self.text, size=QUOTE_CHARS)
        return self.quote(min(reversed(named), key=lambda each: abs(each.slot.start - slot.start)))

    def legs(self, kind: BookingKind | None) -> list[Leg]:
        """One, or for a journey one for each day."""
        beside = cues.BESIDE.get(kind) if kind else None
        ranked = []
        for mention in self._starts(kind):
            words = mention.sentence if kind in DUE else mention.lead + mention.trail
            cued = beside(words) if beside else not cues.DEADLINE(mention.lead)
            leg = self._leg(mention, kind)
            today = leg.slot.day == self.sent.date()
            if not mention.found.year_stated and leg.slot.start - self.sent > _longest_notice(kind):
                continue
            if (cued and beside) or not (kind in DUE or (today and leg.slot.all_day)):
                ranked.append((cued, not leg.slot.all_day, leg))
        ranked.sort(key=lambda each: (each[1], each[0]) if kind in JOURNEYS else each[:2], reverse=True)
        if kind not in JOURNEYS:
            return [self._with_end(leg, kind) for *_, leg in ranked[:1]]
        by_day = {leg.slot.day: leg for *_, leg in reversed([each for each in ranked if any(each[:2])] or ranked[:1])}
        return [by_day[day] for day in sorted(by_day)[:MAX_LEGS]]

    def change(self, kind: BookingKind | None) -> tuple[list[Leg], Slot | None]:
        """The new time, and the old one if that is named too."""
        if self.replacement and not any(each.is_new for each in self._days):
            return [self._with_end(self._leg(self.replacement[1], kind), kind)], self.replacement[0].slot
        fresh = [each for each in self.mentions if each.is_new and (each in self._days or not each.found.day_stated)]
        fresh = [each for each in fresh if not (kind in JOURNEYS and cues.ARRIVING(each.lead))]
        fresh = [each for each in fresh if each.found.day_stated or _tells_the_time(each, kind)]
        if kind not in DUE:  # "updated on 3 March" tells when it was done
            fresh = [each for each in fresh if not (each.slot.all_day and each.slot.day == self.sent.date())]
        if kind in LASTING and fresh and all(cues.NEW_END(each.lead) and not each.slot.end for each in fresh):
            ends = [each for each in fresh if each.found.day_stated]
            return [Leg(each.slot, self.quote(each), day_stated=False, is_end=True) for each in ends[:1]], None
        if not fresh:
            old = next((each for each in self._days if each.is_old), None)
            return self.legs(None if kind in DUE else kind), self._leg(old, kind).slot if old else None
        new = min(fresh, key=lambda each: (not each.found.day_stated, self._leg(each, kind).slot.all_day))
        others = [each for each in self._days if each not in fresh]
        others.sort(key=lambda each: (not each.is_old, abs(each.found.span[0] - new.found.span[0])))
        if new.found.day_stated:
            earlier = [each for each in others if each.is_old or each.found.span < new.found.span]
            leg = self._with_end(self._leg(new, kind), kind)
            return [leg], earlier[0].slot if earlier else None
        if not others:
            return [Leg(_at(new, new, kind), self.quote(new), day_stated=False)], None
        return [Leg(_at(others[0], new, kind), self.quote(new))], others[0].slot

    def _starts(self, kind: BookingKind | None) -> Iterator[Mention]:
        for each in self._days:
            is_range = each.slot.end is not None
            if (
                (is_range and kind not in (*LASTING, BookingKind.DELIVERY, BookingKind.OTHER, None))
                or (is_range and not any(map(str.isdecimal, each.written)))  # "next week"
                or (kind not in (*DUE, BookingKind.OTHER) and cues.DEADLINE(each.lead))
                or (kind in JOURNEYS and self._is_arrival(each))
                or (cues.OVERTAKEN(each.lead) and not all(other.is_old for other in self._days))
                or (kind in LASTING and self._is_end(each, kind))
                or (kind not in LASTING and each.is_old and any(other.is_new for other in self.mentions))
            ):
                continue
            yield each

    def _is_arrival(self, day: Mention) -> bool:
        """By its words, or as the second half of "Fri 23:50 to Sun 07:55"."""
        at = self._days.index(day)
        before = self._days[at - 1] if at else None
        if before and before.found.time_stated and day.found.time_stated and not (day.is_new or before.is_old):
            goes_on = self.around(*before.found.span) == self.around(*day.found.span)
            if goes_on and not cues.BESIDE[BookingKind.FLIGHT](day.lead):
                return day.slot.start - before.slot.start <= LONGEST_JOURNEY or cues.ARRIVING(day.lead)
        return cues.ARRIVING(day.lead)

    def _is_end(self, mention: Mention, kind: BookingKind) -> bool:
        beside = cues.BESIDE[kind]
        return not beside(mention.lead) and (cues.ENDING(mention.lead) or mention.trail.startswith(("退房", "离店")))

    def _with_end(self, leg: Leg, kind: BookingKind | None) -> Leg:
        if kind is None or kind not in LASTING or leg.slot.end:
            return leg
        ends = (each.slot for each in self._days if self._is_end(each, kind) and each.slot.day > leg.slot.day)
        end = next(ends, None)
        if end is None:
            return leg
        return replace(leg, slot=replace(leg.slot, end=end.start, ends_all_day=end.all_day))

    def _leg(self, day: Mention, kind: BookingKind | None) -> Leg:
        if kind == BookingKind.STAY and day.slot.all_day and (clock := self._check_in):
            slot = replace(_at(day, clock, kind), end=day.slot.end, ends_all_day=True)
            return Leg(slot, self.quote(day))
        if (day.slot.all_day or cues.LETTING_IN(day.lead)) and not day.slot.end and kind != BookingKind.BILL:
            for clock in self._clocks(day):
                if _is_a_start(clock, kind):
                    first, last = sorted((day, clock), key=lambda each: each.found.span)
                    return Leg(_at(day, clock, kind), self.quote(first, last))
        slot = day.slot
        if kind in DUE and cues.BY(day.written):
            slot = Slot(slot.start.replace(hour=0, minute=0), all_day=True)
        elif day.found.time_stated and _is_after_noon(day, kind):
            slot = Slot(slot.start + timedelta(hours=12))
        return Leg(slot, self.quote(day))

    @cached_property
    def _check_in(self) -> Mention | None:
        """Hotels give its hour anywhere, often below both days."""
        clocks = (each for each in self.mentions if not each.found.day_stated and _tells_the_time(each, None))
        starts = (each for each in clocks if not cues.DEADLINE(each.lead) and not cues.NOT_THE_START(each.lead))
        return next((each for each in starts if cues.CHECK_IN(each.lead) or cues.CHECK_IN_AFTER(each.trail)), None)

    def _clocks(self, day: Mention) -> Sequence[Mention]:
        """The bare times that follow a day, and then one that leads up to it."""
        at = self.mentions.index(day)
        found = []
        for each in self.mentions[at + 1 :]:
            if each.found.day_stated or each.found.span[0] - day.found.span[1] > MAX_CHARS_TO_A_TIME:
                break
            found.append(each)
        before = self.mentions[at - 1 : at] if at else []
        found += [each for each in before if not each.found.day_stated and each.sentence == day.sentence]
        return [each for each in found if each.found.time_stated and not (day.is_new and each.is_old)]


def _longest_notice(kind: BookingKind | None) -> timedelta:
    """A date with no year that seems further off than this is more likely one that has gone by."""
    return timedelta(days=300 if kind in (*JOURNEYS, *LASTING, BookingKind.TICKET) else 120 if kind in DUE else 200)


def _is_after_noon(clock: Mention, kind: BookingKind | None) -> bool:
    last = LAST_LATE_HOUR.get(kind, 0) if kind else 0
    return cues.OPEN_HOUR(clock.written) and 0 < clock.slot.start.hour <= last


def _is_a_start(clock: Mention, kind: BookingKind | None) -> bool:
    """As against the time to arrive, to check in or to cancel by."""
    if kind in JOURNEYS and (cues.ARRIVING(clock.lead) or clock.trail.startswith(("到", "抵"))):
        return False
    if any(cue(clock.lead) for cue in (cues.NOT_THE_START, cues.CHECK_IN, cues.DEADLINE)) or cues.BY(clock.written):
        return False
    return not clock.is_beside_the_point and _tells_the_time(clock, kind)


def _tells_the_time(mention: Mention, kind: BookingKind | None) -> bool:
    """A bare "at 7" does only where the kind says which seven it is."""
    return mention.found.time_stated and (len(mention.written) > 1 or _is_after_noon(mention, kind))


def _at(day: Mention, clock: Mention, kind: BookingKind | None) -> Slot:
    midnight = datetime.combine(day.slot.day, time.min, day.slot.start.tzinfo)
    start = datetime.combine(day.slot.day, clock.slot.start.timetz())
    # A time in another zone is read again on its own day, since the clocks may change before then.
    if again := find_dates(clock.written, midnight, past=True):
        start = again[0].when.start if again[0].time_stated else start
    return Slot(start + timedelta(hours=12 * _is_after_noon(clock, kind)))
