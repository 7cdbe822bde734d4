"""Inviting people by mail, since a script cannot add an attendee in Calendar."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Annotated
from uuid import NAMESPACE_URL, uuid5

from pydantic import Field

from pomona.api import Body, Date, Name, Tool, ToolError, When, one_line, parse_end, parse_when, quoted
from pomona_mail.decoders.events import time_in_words
from pomona_mail.lookup import MailContext
from pomona_mail.writes import drafts
from pomona_mail.writes.addressing import Identity, addresses, choose_sender, identities
from pomona_mail.writes.drafts import Outgoing
from pomona_mail.writes.sending import Addresses, undo_draft

USUAL_MINUTES = 60
ONE_DAY = timedelta(days=1)
MAX_LENGTH = timedelta(days=366)
NOT_IN_CALENDAR = "It is not added to the user's own calendar, and answers come as mail."


def send_invitation(
    ctx: MailContext,
    summary: Name,
    start: Date,
    to: Addresses,
    end: Date | None = None,
    duration_minutes: Annotated[int, Field(ge=1, le=MAX_LENGTH.days * 1440)] | None = None,
    location: Name = "",
    body: Body = "",
    account: Name | None = None,
    sender: Name | None = None,
    send_now: bool = False,
) -> dict[str, object]:
    """Save a mail with a calendar invitation attached as a draft, or with `send_now` send it."""
    title, place, guests = one_line(summary), one_line(location), addresses(to)
    if not title or not guests:
        raise ToolError("An invitation needs a title and a guest.", "Pass `summary` and `to`.")
    when = _when(ctx, start, end, duration_minutes)
    organizer = choose_sender(identities(ctx), ctx.scope.account(account) if account else None, sender)
    # The text has all that the file has, so whoever approves the one has seen the other.
    facts = "\n".join([title, f"When: {time_in_words(*_bounds(when))}", *([f"Where: {place}"] if place else [])])
    file = ctx.actions.made_file("invite.ics", _request(title, when, place, body, organizer, guests, ctx.now))
    text = "\n\n".join(filter(None, (facts, body)))
    outgoing = Outgoing(
        kind="new", sender=organizer, subject=f"Invitation: {title}", body=text, to=guests, files=[file]
    )
    times = (when.start.date(), (when.end - ONE_DAY).date()) if when.all_day else (when.start, when.end)
    ctx.echo(start=times[0], end=times[1], calendar=NOT_IN_CALENDAR)
    return drafts.deliver(ctx, outgoing, send_now)


TOOL = Tool(send_invitation, writes=True, sends=True, undo=undo_draft)


def _when(ctx: MailContext, start: str, end: str | None, minutes: int | None) -> When:
    if end and minutes:
        raise ToolError("Both `end` and `duration_minutes` were given.", "Pass one of them.")
    first = parse_when(start, ctx.now)
    last = parse_end(end, first.moment or first.start, ctx.now) if end else None
    if first.moment and last is None:
        later = first.moment.astimezone(UTC) + timedelta(minutes=minutes or USUAL_MINUTES)
        when = When(first.moment, later.astimezone(ctx.zone))
    elif first.moment and last and last.moment:
        when = When(first.moment, last.moment)
    elif _is_a_day(first) and not minutes and (last is None or _is_a_day(last)):
        when = When(first.start, (last or first).end)
    else:
        hint = "Give `start` and any `end` a time (friday 14:00), or for whole days give each as one day."
        raise ToolError(f"It is not clear when an invitation for {quoted(start)} begins and ends.", hint)
    if not timedelta() < when.end - when.start <= MAX_LENGTH:
        raise ToolError("It would end before it starts, or last over a year.", "Correct `start` or `end`.")
    if when.end < ctx.now:
        raise ToolError(f"{time_in_words(*_bounds(when))} has gone by.", "Correct `start`.")
    return when


def _is_a_day(when: When) -> bool:
    return when.all_day and when.end - when.start == ONE_DAY


def _bounds(when: When) -> tuple[date, date]:
    return (when.start.date(), when.end.date()) if when.all_day else (when.start, when.end)


def _request(
    title: str, when: When, place: str, notes: str, organizer: Identity, guests: Sequence[str], now: datetime
) -> bytes:
    """An iTIP REQUEST (RFC 5546). The same meeting always has the same UID, so a second copy makes no second event."""
    import icalendar

    event = icalendar.Event()
    event.add("uid", str(uuid5(NAMESPACE_URL, ascii((organizer.address, title, when.start.timestamp())))))
    event.add("dtstamp", now.astimezone(UTC))
    for name, bound in zip(("dtstart", "dtend"), _bounds(when), strict=True):
        event.add(name, bound.astimezone(UTC) if isinstance(bound, datetime) else bound)
    event.add("sequence", 0)
    event.add("status", "CONFIRMED")
    for name, text in (("summary", title), ("location", place), ("description", "\n".join(notes.splitlines()))):
        if text:
            event.add(name, text)
    event.add("organizer", f"mailto:{organizer.address}", {"CN": organizer.name} if organizer.name else {})
    for guest in guests:
        event.add(
            "attendee", f"mailto:{guest}", {"ROLE": "REQ-PARTICIPANT", "PARTSTAT": "NEEDS-ACTION", "RSVP": "TRUE"}
        )
    calendar = icalendar.Calendar()
    for name, value in (("prodid", "-//Pomona//Invitation//EN"), ("version", "2.0"), ("method", "REQUEST")):
        calendar.add(name, value)
    calendar.add_component(event)
    return bytes(calendar.to_ical())
