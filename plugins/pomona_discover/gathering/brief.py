"""`apple_brief`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime, time, timedelta
from functools import cache, partial

from pomona.api import (
    Category,
    Date,
    DateRange,
    Hit,
    Limit,
    Participant,
    Query,
    Ref,
    ToolError,
    handle_kind,
    parse_when,
    quoted,
    split_ref,
)
from pomona_discover import agenda
from pomona_discover.agenda import Row
from pomona_discover.gathering.company import Company
from pomona_discover.relevance import Match, about
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import is_web_page, name_of
from pomona_discover.user import User
from pomona_discover.wording import mostly_capitalised, subject_of, topic_terms

DEFAULT_ROWS = 15
RELATED_TO_AN_EVENT, RELATED_IN_A_DAY = 12, 24
MAX_RELATED_EACH = 6
LOOKBACK_DAYS = 45
SEARCH_DEPTH = 30
MAX_ATTENDEES = 5
LOOPS_AT_AN_EVENT, LOOPS_EACH = 10, 3
# What sort of meeting it is, and not what it is about. All kinds of things are "about" a customer or a review.
_ROUTINE = topic_terms(
    """customer client team weekly daily monthly quarterly sync standup stand review retro retrospective sprint planning
    interview focus time block prep intro demo chat quick status update office hours hands staff work session workshop
    appointment break breakfast drinks gym workout yoga class commute travel kickoff sales vendor partner project follow
    会议 例会 周会 晨会 客户 电话 面试 午饭 午餐"""
)


def brief(
    ctx: DiscoverContext, date: Date | None = None, ref: Ref | None = None, limit: Limit | None = None
) -> dict[str, object]:
    """Prepare for a day (default today) or for one event's `ref`: the events, bookings, what is due and overdue, and
    each meeting's open loops and related mail, chats and notes."""
    if date and ref:
        raise ToolError("A brief is for a day or for an event.", "Give `date` or `ref`, not both.")
    if not ctx.agenda_tools:
        raise ToolError(
            "This client has no app with events or due dates.", "Add calendar or reminders to its surfaces."
        )
    count = ctx.paging(limit, None, DEFAULT_ROWS).limit
    event = _event(ctx, ref) if ref else None
    days = _whole_days(ctx, event["start"] if event else date or "today")
    day = agenda.listed(ctx, ctx.agenda_tools, days, count)
    events = [event] if event else [row for row in day.rows if "start" in row]
    due = [row for row in day.rows if "start" not in row]
    late = agenda.Listing()
    if not event and days.end and days.end > ctx.now:
        late = agenda.overdue(ctx, DateRange(None, days.start), count)
    each = RELATED_TO_AN_EVENT if event else min(MAX_RELATED_EACH, max(RELATED_IN_A_DAY // (len(events) or 1), 1))
    prepared = _prepared(ctx, events, each, LOOPS_AT_AN_EVENT if event else LOOPS_EACH)
    bookings = agenda.rows_of(ctx, "apple_upcoming", days, capability="bookings", bookings_only=True, limit=count)
    ctx.library.version(Query(), vectors=False)  # so that `index` and `degraded` speak for all apps
    return {
        "range": {"after": days.start, "before": days.end},
        "events": prepared,
        "bookings": bookings.rows or None,
        "due": due,
        "overdue": late.rows or None,
        "truncated": day.truncated or late.truncated or bookings.truncated or None,
    }


def _prepared(ctx: DiscoverContext, events: list[Row], most_related: int, most_loops: int) -> list[Row]:
    user = User.of(ctx)
    invited = [_attendees(ctx, row, user) for row in events]
    company = Company(ctx, [each for attendees in invited if len(attendees) <= MAX_ATTENDEES for each in attendees])
    on_subject = cache(partial(_on_subject, ctx))
    prepared = []
    for row, attendees in zip(events, invited, strict=True):
        loops = company.loops(row.get("title") or "", attendees)
        found = (
            each for each in _candidates(ctx, row, attendees, on_subject) if each[0].ref not in company.acknowledgements
        )
        prepared.append(
            row
            | {
                "open_loops": [loop.row() for loop in loops[:most_loops]] or None,
                "more_open_loops": len(loops[most_loops:]) or None,
                "related": _related(found, most_related) or None,
            }
        )
    return prepared


def _event(ctx: DiscoverContext, ref: str) -> Row:
    result = ctx.call("apple_get", refs=[ref])
    if not result["items"]:
        raise ToolError(f"{quoted(ref)} cannot be read.", "See `degraded`.")
    event: Row = result["items"][0]
    if agenda.moment(ctx, event) is None or "start" not in event:
        raise ToolError(f"{quoted(ref)} is not an event.", "Pass an event's ref, or use apple_related for other items.")
    if coming := event.get("next_start"):  # the ref of a whole series, whose `start` may lie years back
        rows = agenda.listed(ctx, [event["surface"]], _whole_days(ctx, coming), SEARCH_DEPTH).rows
        same = (row for row in rows if row.get("start") == coming and row.get("title") == event.get("title"))
        if occurrence := next(same, None):
            return _event(ctx, occurrence["ref"]) if occurrence["ref"] != event["ref"] else event
    return event


def _whole_days(ctx: DiscoverContext, date: str) -> DateRange:
    when = parse_when(date, ctx.now, day=ctx.now.date())
    if when.all_day:
        return DateRange(when.start, when.end)
    midnight = datetime.combine(when.start.date(), time.min, ctx.zone)
    return DateRange(midnight, midnight + timedelta(days=1))


def _related(candidates: Iterable[tuple[Hit, str]], limit: int) -> list[Row]:
    """Taken in turn from each app, so that a long thread leaves room for the note."""
    found: dict[object, tuple[Hit, str]] = {}
    for hit, why in candidates:
        found.setdefault((hit.surface, hit.thread or hit.id), (hit, why))
    turns: Counter[str] = Counter()

    def turn(hit: Hit) -> int:
        turns[hit.surface] += 1
        return turns[hit.surface]

    return [_related_row(hit, why) for hit, why in sorted(found.values(), key=lambda each: turn(each[0]))[:limit]]


def _related_row(hit: Hit, why: str) -> Row:
    return {
        "ref": hit.ref,
        "surface": hit.surface,
        "title": hit.title or None,
        "date": hit.date,
        "from": hit.author,
        "from_me": hit.details.get("from_me"),
        "snippet": hit.snippet or None,
        "why": why,
    }


def _candidates(
    ctx: DiscoverContext, event: Row, attendees: list[Participant], on_subject: Callable[[str, datetime], list[Match]]
) -> Iterator[tuple[Hit, str]]:
    """Best first: on the subject and with an attendee, on the subject, then the last words with each attendee."""
    start = min(agenda.moment(ctx, event) or ctx.now, ctx.now)
    since = datetime.combine(start.date() - timedelta(days=LOOKBACK_DAYS), time.min, ctx.zone)
    recent = _since(ctx, since)
    if not recent.surfaces:
        return
    handles = {each.handle for each in attendees}
    subject = subject_of(event.get("title") or "")
    own_words = topic_terms(subject) - _ROUTINE
    if own_words or (subject and handles):
        matches = on_subject(subject, since)
        names = mostly_capitalised([subject, *(match.hit.passage for match in matches)])
        hits = [match.hit for match in matches if _belongs(match, topic_terms(subject), names, handles)]
        hits.sort(key=lambda hit: (handles.isdisjoint(each.handle for each in hit.people), -_freshness(ctx, hit)))
        yield from ((hit, "same subject") for hit in hits)
    if len(attendees) <= MAX_ATTENDEES:  # at a large meeting, who else is there says little
        for attendee in attendees:
            if handle_kind(attendee.handle) == "other":  # a bare name, which several cards may have
                continue
            for hit in ctx.search(replace(recent, person=attendee.handle), MAX_RELATED_EACH):
                if hit.details.get("from_me") or attendee.handle in _speakers(hit):
                    yield hit, f"with {name_of(ctx, attendee)}"


def _since(ctx: DiscoverContext, since: datetime) -> Query:
    return Query(surfaces=[name for name in ctx.surfaces if name not in ctx.agenda_tools], dates=DateRange(since))


def _on_subject(ctx: DiscoverContext, subject: str, since: datetime) -> list[Match]:
    return about(ctx, replace(_since(ctx, since), text=subject), SEARCH_DEPTH).matches


def _belongs(match: Match, subject: set[str], names: set[str], attendees: set[str]) -> bool:
    """Better nothing than filler: one word in common counts only with an attendee, or in the item's title."""
    item, own_words = match.item, subject - _ROUTINE
    if item.category == Category.TRANSACTION or (not item.category and "automated" in item.labels):
        return bool(own_words) and match.hit.coverage == 1 and own_words <= topic_terms(item.title)
    if item.category and item.category.is_machine:
        return False
    if not attendees.isdisjoint(each.handle for each in item.people):
        return True
    if not own_words or item.category in (Category.STRANGER, Category.LIST):
        return False
    in_title = own_words <= topic_terms(item.title)
    shared = subject & topic_terms(f"{item.title} {match.hit.passage}")
    telling = len(shared) > 1 or not shared.isdisjoint(names)
    if is_web_page(item):
        return in_title and telling
    return in_title or (telling and not own_words.isdisjoint(shared))


def _speakers(hit: Hit) -> list[str]:
    """Its author; or everyone, for something shared that has none."""
    return [each.handle for each in hit.people if each.role == "from"] or [each.handle for each in hit.people]


def _freshness(ctx: DiscoverContext, hit: Hit) -> float:
    age = abs(ctx.now - hit.date).days if hit.date else LOOKBACK_DAYS
    return hit.score * (1 - min(age / LOOKBACK_DAYS, 1) / 2)


def _attendees(ctx: DiscoverContext, event: Row, user: User) -> list[Participant]:
    """From the index, where every app's people look alike. The ref of an occurrence begins with that of its series."""
    start = agenda.moment(ctx, event)
    if start is None:
        return []
    around = DateRange(start - timedelta(days=1), start + timedelta(days=1))
    nearby = ctx.library.items(Query(surfaces=[split_ref(event["ref"])[0]], dates=around))
    same = [item for item in nearby if event["ref"].startswith(item.ref)]
    return user.others(max(same, key=lambda item: len(item.ref))) if same else []
