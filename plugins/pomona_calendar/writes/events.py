"""The write tools. Each plans from the store, then goes by what Calendar itself says: the store can lag."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import Field

from pomona.api import Body, Date, Name, NotFoundError, Ref, Refs, Tool, ToolError, batch_result, excerpt, quoted
from pomona_calendar.lookup import CalendarContext, find, now, viewer
from pomona_calendar.models.events import OCCURRENCE_MARK, Event, Instance
from pomona_calendar.scripting import CREATE, DELETE, READ, UPDATE, Values, calendar_address, destination, event_address
from pomona_calendar.source.documents import times
from pomona_calendar.writes.timing import MAX_LENGTH, Request, Timing, resolve

STORE_LAG_SECONDS = 2.0
POLL_SECONDS = 0.1
IN_CALENDAR = "Do it in Calendar; the event's `url` opens it there."

Duration = Annotated[int, Field(ge=1, le=MAX_LENGTH.days * 1440)]


def create_event(
    ctx: CalendarContext,
    summary: Body,
    start: Date,
    end: Date | None = None,
    duration_minutes: Duration | None = None,
    all_day: bool | None = None,
    calendar: Name | None = None,
    account: Name | None = None,
    location: Body | None = None,
    description: Body | None = None,
    url: Body | None = None,
) -> dict[str, object]:
    """Create an event, with no repeats or invitations. A bare day is all day, and then `end` is its last day."""
    timing = _timing(ctx, Request(start, end, duration_minutes, all_day), None)
    fields = _texts(summary, location, description, url) | {"when": timing.for_script()}
    place = destination(ctx, account, calendar)
    address = calendar_address(ctx, place)
    where = {"calendar": place.name, "account": place.account and place.account.name, "shared": place.shared or None}
    ctx.actions.begin({"create": _shown(ctx, fields), **where})
    entry = ctx.actions.journal(f"Created the event {quoted(summary)}", {}, [place.id])
    (made,) = ctx.actions.run_each(CREATE, {"events": [{"calendar": address, "fields": fields}]})
    if isinstance(made, ToolError):
        raise made
    entry.done({"calendar": address | {"landmark": made["id"]}, "ids": [made["id"]], "expected": made["state"]})
    return {"ref": _new_ref(ctx, made["id"]), **_outcome(ctx, "created", fields, made["state"]), **where}


def undo_create(ctx: CalendarContext, target: Values) -> Mapping[str, object]:
    title = excerpt(target["expected"]["summary"])
    ctx.actions.begin({"delete": title})
    (outcome,) = ctx.actions.run_each(DELETE, {"targets": [target]})
    if isinstance(outcome, ToolError):
        raise outcome
    return {"deleted": title}


def update_event(
    ctx: CalendarContext,
    ref: Ref,
    summary: Body | None = None,
    start: Date | None = None,
    end: Date | None = None,
    duration_minutes: Duration | None = None,
    all_day: bool | None = None,
    location: Body | None = None,
    description: Body | None = None,
    url: Body | None = None,
) -> dict[str, object]:
    """Change an event; "" clears a text. Of a series only the texts, all at once. With attendees it needs `confirm`."""
    request, texts = Request(start, end, duration_minutes, all_day), _texts(summary, location, description, url)
    if request.is_empty and not texts:
        raise ToolError("Nothing to change was given.", "Pass at least one field beside `ref`.")
    instance = _changeable(ctx, ref)
    event = instance.event
    if event.repeat and not request.is_empty:
        raise ToolError("Scripts cannot move a repeating event: its exceptions would not follow.", IN_CALENDAR)

    def changes(when: Mapping[str, object]) -> Values:
        current = Timing.read(when, viewer(ctx))
        return texts if request.is_empty else texts | {"when": _timing(ctx, request, current).for_script()}

    extent = {"whole_series": bool(event.repeat) or None}
    planned = _shown(ctx, changes(times(instance, viewer(ctx))))
    notifies = _begin(
        ctx, {"update": _named(ctx, instance), "to": planned, **extent}, [event], "Change", texts | planned
    )
    target = event_address(ctx, event)
    (before,) = _states(ctx, [event])
    if isinstance(before, ToolError):
        raise before
    fields = changes(before["when"])
    # What attendees have been told cannot be taken back.
    summary = f"Changed the event {quoted(event.title)}"
    entry = None if notifies else ctx.actions.journal(summary, {"before": before}, [event.calendar.id])
    after = ctx.actions.run(UPDATE, {"target": target, "expected": before, "fields": fields})
    if entry:
        entry.done({"target": target, "expected": after, "fields": {name: before[name] for name in fields}})
    return {
        "ref": ctx.ref(event.id),
        **_outcome(ctx, "updated", fields, after),
        "calendar": event.calendar.name,
        **extent,
    }


def undo_update(ctx: CalendarContext, state: Values) -> Mapping[str, object]:
    ctx.actions.begin({"restore": _shown(ctx, state["fields"])})
    after = ctx.actions.run(UPDATE, state)
    return {"ref": ctx.ref(state["target"]["ids"][0]), **_outcome(ctx, "updated", state["fields"], after)}


def delete_events(ctx: CalendarContext, refs: Refs) -> dict[str, object]:
    """Delete events, and check that they are gone. Scripts cannot delete a repeating event, or one occurrence."""
    outcomes: dict[str, Mapping[str, object] | ToolError] = {}
    instances: dict[str, Instance] = {}
    for ref in dict.fromkeys(refs):
        try:
            instances[ref] = _changeable(ctx, ref, deleting=True)
        except ToolError as error:
            outcomes[ref] = error
    if instances:
        plan = {
            "delete": [_named(ctx, each) for each in instances.values()],
            "refused": [{"ref": ref, "error": str(error)} for ref, error in outcomes.items()] or None,
        }
        events = {ref: each.event for ref, each in instances.items()}
        outcomes |= _delete(ctx, events, undoable=not _begin(ctx, plan, list(events.values()), "Delete", {}))
    return batch_result(({"ref": ref}, outcomes[ref]) for ref in dict.fromkeys(refs))


def _delete(
    ctx: CalendarContext, events: Mapping[str, Event], *, undoable: bool
) -> dict[str, Mapping[str, object] | ToolError]:
    store = ctx.source.store
    outcomes = dict(zip(events, _states(ctx, list(events.values())), strict=True))
    ready = {ref: state for ref, state in outcomes.items() if not isinstance(state, ToolError)}
    if not ready:
        return {**outcomes}
    copies = {}
    for ref, state in ready.items():
        event = events[ref]
        extras = {"alarms": store.alarms(event), "attachments": store.attachment_names(event)}
        lost = [name for name, present in (extras | {"travel time": event.travel_seconds}).items() if present]
        copies[ref] = {"calendar": event.calendar.id, "fields": state, "lost": lost}
    summary = f"Deleted {', '.join(quoted(events[ref].title) for ref in list(ready)[:3])}{', …' * (len(ready) > 3)}"
    calendars = {events[ref].calendar.id for ref in ready}
    entry = ctx.actions.journal(summary, {"events": list(copies.values())}, calendars) if undoable else None
    targets = [event_address(ctx, events[ref]) | {"expected": state} for ref, state in ready.items()]
    for ref, outcome in zip(ready, ctx.actions.run_each(DELETE, {"targets": targets}), strict=True):
        deleted = {"status": "deleted", "title": excerpt(events[ref].title)}
        outcomes[ref] = outcome if isinstance(outcome, ToolError) else deleted
    if entry and (gone := [copies[ref] for ref in ready if not isinstance(outcomes[ref], ToolError)]):
        entry.done({"events": gone})
    return {**outcomes}


def undo_delete(ctx: CalendarContext, state: Values) -> Mapping[str, object]:
    """Calendar has no bin, so the events are made anew, with new refs."""
    copies = state["events"]
    requests = [
        {"calendar": calendar_address(ctx, destination(ctx, None, each["calendar"])), "fields": each["fields"]}
        for each in copies
    ]
    ctx.actions.begin({"create": [_shown(ctx, each["fields"]) for each in copies]})
    outcomes = []
    for copy, made in zip(copies, ctx.actions.run_each(CREATE, {"events": requests}), strict=True):
        if not isinstance(made, ToolError):
            outcome = _outcome(ctx, "created", copy["fields"], made["state"])
            made = {"ref": ctx.ref(made["id"]), **outcome, "not_restored": copy["lost"] or None}
        outcomes.append(({"title": excerpt(copy["fields"]["summary"])}, made))
    return batch_result(outcomes)


def _changeable(ctx: CalendarContext, ref: str, *, deleting: bool = False) -> Instance:
    instance = find(ctx, ref)
    event = instance.event
    if event.calendar.read_only:
        raise ToolError(f"The calendar {quoted(event.calendar.name)} is read-only.", "Its events cannot be changed.")
    series = event if event.repeat else event.series
    if series and deleting:
        raise ToolError(
            "Scripts cannot delete a repeating event, nor one of its occurrences.", IN_CALENDAR, url=event.url
        )
    if series and (event.series or OCCURRENCE_MARK in ref):
        hint = f"{IN_CALENDAR} To change the texts of every occurrence, pass the ref {ctx.ref(series.id)}."
        raise ToolError("Scripts cannot change one occurrence of a repeating event.", hint, url=event.url)
    return instance


def _begin(ctx: CalendarContext, plan: Values, events: Sequence[Event], verb: str, changes: Values) -> bool:
    """Pass the gate, and return whether other people will hear of it. That is a send, which the user must approve."""
    attendees = ctx.source.store.attendees(events)
    others = {event: [each.handle or each.name for each in attendees[event.pk] if not each.is_me] for event in events}
    if not any(others.values()):
        ctx.actions.begin(plan)
        return False
    lines = [f"{verb} the event {quoted(event.title)}?" for event in events]
    told = sorted({each for people in others.values() for each in people})
    lines += [f"{name}: {value}" for name, value in changes.items()]
    lines.append(f"Calendar may tell: {', '.join(told)}")
    if not ctx.actions.begin(plan | {"notifies": told}, send="\n".join(lines)):
        raise ToolError(
            "Nothing was done: Calendar may tell the attendees, which needs the user's approval, and this client "
            "cannot ask for it.",
            "The user can do it in Calendar, use a client that can ask, or set approve_sends = false in config.toml.",
            status="not_sent",
        )
    return True


def _states(ctx: CalendarContext, events: Sequence[Event]) -> list[Values | ToolError]:
    """Each event as Calendar has it. One that has gained a rule or attendees is not what the plan was made for."""
    attendees = ctx.source.store.attendees(events)
    states = ctx.actions.run_each(READ, {"targets": [event_address(ctx, event) for event in events]})
    stale = ToolError("The event has just been changed in Calendar.", "Read it again in a minute.")
    return [
        stale
        if isinstance(state, dict)
        and ((state["repeats"] and not event.repeat) or (state["attendees"] and not attendees[event.pk]))
        else state
        for event, state in zip(events, states, strict=True)
    ]


def _timing(ctx: CalendarContext, request: Request, current: Timing | None) -> Timing:
    return resolve(request, current, now(ctx), ctx.settings.default_event_duration_minutes)


def _texts(summary: str | None, location: str | None, description: str | None, url: str | None) -> Values:
    if summary is not None and not summary.strip():
        raise ToolError("`summary` is empty.", "Give the event a title.")
    given = {"summary": summary, "location": location, "description": description, "url": url}
    return {name: text for name, text in given.items() if text is not None}


def _named(ctx: CalendarContext, instance: Instance) -> Values:
    event = instance.event
    return {"ref": ctx.ref(event.id), "title": excerpt(event.title), **times(instance, viewer(ctx))}


def _shown(ctx: CalendarContext, fields: Values) -> Values:
    """A script's fields, short and in the words of a result."""
    names = {"summary": "title", "location": "location", "description": "description", "url": "link"}
    texts = {shown: excerpt(fields[name]) for name, shown in names.items() if name in fields}
    return texts | (Timing.read(fields["when"], viewer(ctx)).shown() if "when" in fields else {})


def _outcome(ctx: CalendarContext, status: str, asked: Values, state: Values) -> Values:
    """The event as it was read back, and whatever in it is not as asked."""
    differing = [name for name, value in asked.items() if state[name] != value]
    shown = {name: value for name, value in _shown(ctx, state).items() if value != ""}
    return {"status": "partial" if differing else status, **shown, "not_as_asked": differing or None}


def _new_ref(ctx: CalendarContext, script_id: str) -> str:
    """The ref of an event that was just made, once the store has it, so that the next call finds it."""
    deadline = time.monotonic() + STORE_LAG_SECONDS
    while True:
        try:
            return ctx.ref(find(ctx, ctx.ref(script_id)).event.id)
        except NotFoundError:
            if time.monotonic() >= deadline:
                ctx.echo(pending="Calendar has the event, and lists will show it shortly. Do not create it again.")
                return ctx.ref(script_id)
            time.sleep(POLL_SECONDS)


WRITE_TOOLS = (
    Tool(
        create_event,
        writes=True,
        only_adds=True,
        undo=undo_create,
        trial={"summary": "Pomona scratch event", "start": "yesterday 03:00"},
    ),
    Tool(update_event, writes=True, sends=True, undo=undo_update),
    Tool(delete_events, writes=True, needs_confirm=True, sends=True, undo=undo_delete),
)
