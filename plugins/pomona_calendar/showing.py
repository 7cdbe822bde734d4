"""Events as results show them."""

from __future__ import annotations

from collections.abc import Sequence

from pomona.api import describe_recurrence, excerpt, from_apple_time, page_text, to_apple_time
from pomona_calendar.decoders import meeting_url, omissions, readable
from pomona_calendar.lookup import CalendarContext, now, viewer
from pomona_calendar.models import clock
from pomona_calendar.models.events import (
    OCCURRENCE_MARK,
    Attendee,
    Availability,
    Details,
    Event,
    Instance,
    Response,
    Status,
    word,
)
from pomona_calendar.models.rules import Rule
from pomona_calendar.source.documents import flags, times

LISTED_CHARS = 200
LISTED_ATTENDEES = 4
MAX_ATTENDEES = 60
NO_YEAR = 1604
"""What Contacts stores for a birthday whose year is not known."""


def summaries(ctx: CalendarContext, instances: Sequence[Instance]) -> list[dict[str, object]]:
    """Occurrences as the items of a list."""
    events = {each.event for each in instances}
    details, attendees = ctx.source.store.details(events), ctx.source.store.attendees(events)
    others = {pk: [each for each in people if not each.is_me and not each.is_room] for pk, people in attendees.items()}
    names = ctx.names({each.handle for people in others.values() for each in people[:LISTED_ATTENDEES]})
    items = []
    for instance in instances:
        detail, people = details[instance.event.pk], others[instance.event.pk]
        listed = [names.get(each.handle) or each.name or each.handle for each in people[:LISTED_ATTENDEES]]
        items.append(
            heading(ctx, instance, detail)
            | {
                "title": excerpt(instance.event.title, size=LISTED_CHARS),
                "location": excerpt(detail.location, size=LISTED_CHARS) or None,
                "with": listed or None,
                "more_attendees": len(people) - len(listed) or None,
            }
        )
    return items


def heading(ctx: CalendarContext, instance: Instance, details: Details) -> dict[str, object]:
    event = instance.event
    unsettled = event.response not in (None, Response.ACCEPTED, Response.DECLINED)
    return {
        "ref": ctx.ref(instance.id),
        "title": event.title,
        **times(instance, viewer(ctx)),
        "calendar": event.calendar.name,
        "account": event.calendar.account.name if event.calendar.account else None,
        "location": details.location or None,
        "meeting_url": meeting_url(details),
        **flags(event),
        "my_response": word(Response, event.response or 0) if unsettled else None,
        "url": event.url,
    }


def in_full(ctx: CalendarContext, instance: Instance, ref: str, cursor: str | None) -> dict[str, object]:
    """Everything about an occurrence, or about a series if `ref` names no occurrence."""
    event, store = instance.event, ctx.source.store
    details, attendees = store.details([event])[event.pk], store.attendees([event])[event.pk]
    series = event if event.repeat else event.series
    whole_series = event.repeat and OCCURRENCE_MARK not in ref
    names = ctx.names({each.handle for each in attendees[:MAX_ATTENDEES]})
    people = [_attendee(each, names.get(each.handle)) for each in attendees[:MAX_ATTENDEES]]
    alarms = [
        {"at": from_apple_time(at)} if at else {"minutes_before": round(-(offset or 0) / 60)}
        for offset, at in store.alarms(event)
    ]
    return (
        heading(ctx, instance, details)
        | ({"ref": ctx.ref(event.id), "next_start": next_start(ctx, event)} if whole_series else {})
        | {
            "time_zone": str(event.zone) if event.zone else None if event.all_day else "floating",
            "recurrence": _recurrence(series) if series else None,
            "series": ctx.ref(series.id) if series and not whole_series else None,
            "status": word(Status, event.status) if event.status else None,
            "availability": word(Availability, event.availability),
            "my_response": None if event.response is None else word(Response, event.response),
            "attendees": people or None,
            "more_attendees": len(attendees) - len(people) or None,
            "link": details.link or None,
            "travel_minutes": round(event.travel_seconds / 60) or None,
            "alarms": alarms or None,
            "attached_files": store.attachment_names(event) or None,
            "read_only": event.calendar.read_only or None,
            "modified": None if event.calendar.birthdays else from_apple_time(details.modified),
        }
        | page_text(readable(details.notes), cursor)
        | omissions(details.notes)
        | ({"age": _age(instance)} if event.calendar.birthdays else {})
    )


def next_start(ctx: CalendarContext, series: Event) -> object:
    """When a series happens next, counting an occurrence that was moved."""
    assert series.repeat
    zone, low = viewer(ctx), to_apple_time(now(ctx))
    moved = [each.at(each.start, zone) for each in series.repeat.replacements.values() if not each.cancelled]
    coming = [each for each in (ctx.source.schedule.first(series, low, clock.LATEST, zone), *moved) if each]
    first = min(
        (each for each in coming if each.overlaps(low, clock.LATEST)), key=lambda each: each.start, default=None
    )
    return times(first, zone)["start"] if first else None


def _attendee(attendee: Attendee, card_name: str | None) -> dict[str, object]:
    return {
        "name": card_name or attendee.name or None,
        "handle": attendee.handle or None,
        "response": None if attendee.response is None else word(Response, attendee.response),
        "organizer": attendee.organizer or None,
        "me": attendee.is_me or None,
        "optional": attendee.optional or None,
        "room": attendee.is_room or None,
    }


def _age(birthday: Instance) -> int | None:
    born = clock.day_of(birthday.event.start).year
    return None if born == NO_YEAR else clock.day_of(birthday.stored_start).year - born or None


def _recurrence(series: Event) -> str:
    assert series.repeat
    if series.repeat.problem:
        return f"unknown, since {series.repeat.problem}; its dates are those that Calendar has listed"
    return "; and ".join(_in_words(rule, series) for rule in series.repeat.rules)


def _in_words(rule: Rule, series: Event) -> str:
    until = from_apple_time(rule.until)
    return describe_recurrence(
        rule.frequency.name,
        rule.interval,
        weekdays=[(weekday, ordinal) for ordinal, weekday in rule.weekdays],
        month_days=rule.month_days,
        months=rule.months,
        positions=rule.positions,
        count=rule.times,
        until=until.astimezone(series.zone or until.tzinfo).date() if until else None,
    )
