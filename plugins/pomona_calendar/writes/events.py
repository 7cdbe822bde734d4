"""The write tools. Each plans from the store, then goes by what Calendar itself says: the store can lag."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Annotated

from pydantic import Field

from pomona.api import Batch, Body, Date, Name, NotMadeError, Ref, Refs, Subject, Tool, ToolError, excerpt, quoted
from pomona_calendar.lookup import CalendarContext, find, now, viewer
from pomona_calendar.models.events import OCCURRENCE_MARK
from pomona_calendar.scripting import (
    CREATE,
    DELETE,
    SHOWN_NAMES,
    UPDATE,
    Values,
    calendar_address,
    destination,
)
from pomona_calendar.writes.conflicts import report_conflicts
from pomona_calendar.writes.guards import Target, bare_extras, just_changed, notice, require_same_extras
from pomona_calendar.writes.timing import MAX_LENGTH, Request, Timing, resolve

IN_CALENDAR = "Do it in Calendar; the event's `url` opens it there."
BLANK = {"location": "", "description": "", "url": "", "repeats": False, "attendees": 0}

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
    plan = {"create": _shown(ctx, fields), **where}
    report_conflicts(ctx, timing)
    with ctx.write(plan, "Created the event", Subject(excerpt(summary), [place.id])) as write:
        made = write.run(CREATE, {"calendar": address, "fields": fields})
        if not made["id"]:
            raise ToolError("Calendar did not name the event that it made.", "List that day's events.")
        expected = made["state"] or BLANK | fields
        state = {"calendar": address | {"landmark": made["id"]}, "ids": [made["id"]], "expected": expected}
        write.undoable(state)
        item_id = made["id"]
        if stored := write.settle(lambda: _stored(ctx, made["id"], expected)):
            item_id, extras = stored
            write.undoable(state | {"extras": extras})
        else:
            ctx.echo(pending="Calendar has the event, and lists will show it shortly. Do not create it again.")
    return {"ref": ctx.ref(item_id), **_outcome(ctx, "created", fields, made["state"]), **where}


def undo_create(ctx: CalendarContext, target: Values) -> Mapping[str, object]:
    expected = target["expected"]
    title = excerpt(expected["summary"])
    require_same_extras(ctx, target, target.get("extras") or bare_extras(all_day=expected["when"]["all_day"]))
    with ctx.write({"delete": title}, "Deleted the event", Subject(title)) as write:
        gone = write.run(DELETE, target)
    return {"status": "deleted" if gone else "unverified", "deleted": title}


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
    target = _changeable(ctx, ref)
    event = target.event
    if event.repeat and not request.is_empty:
        raise ToolError("Scripts cannot move a repeating event: its exceptions would not follow.", IN_CALENDAR)

    def changes(when: Mapping[str, object]) -> Values:
        current = Timing.read(when, viewer(ctx))
        return texts if request.is_empty else texts | {"when": _timing(ctx, request, current).for_script()}

    extent = {"whole_series": bool(event.repeat) or None}
    planned = changes(target.times)
    named = {"ref": target.subject.ref, "title": target.subject.title, **target.times}
    plan = {"update": named, "to": _shown(ctx, planned), **extent, "notifies": target.told or None}
    send = notice(ctx, "Change", [target], planned)
    if not event.repeat:
        report_conflicts(ctx, Timing.read(planned.get("when", target.times), viewer(ctx)), event)
    with ctx.write(plan, "Changed the event", target.subject, send=send) as write:
        before = target.read(write)
        fields = changes(before["when"])
        if send and fields != planned:  # the attendees would get other times than were approved
            raise just_changed()
        if fields != planned:  # the store lagged behind Calendar
            report_conflicts(ctx, Timing.read(fields["when"], viewer(ctx)), event)
        after = write.run(UPDATE, {"target": target.address, "expected": before, "fields": fields})
        if after == before and before | fields != before:
            raise NotMadeError("Calendar did not take the change.", IN_CALENDAR, url=event.url)
        if not send:  # what attendees have been told cannot be taken back
            old = {name: before[name] for name in fields}
            state = {"target": target.address, "expected": after or before | fields, "fields": old}
            write.undoable(state | {"extras": target.extras_after(before, fields)})
    outcome = _outcome(ctx, "updated", fields, after)
    return {"ref": target.subject.ref, **outcome, "calendar": event.calendar.name, **extent}


def undo_update(ctx: CalendarContext, state: Values) -> Mapping[str, object]:
    require_same_extras(ctx, state["target"], state.get("extras", {}))
    subject = Subject(excerpt(state["expected"]["summary"]), ref=ctx.ref(state["target"]["ids"][0]))
    with ctx.write({"restore": _shown(ctx, state["fields"])}, "Restored the event", subject) as write:
        after = write.run(UPDATE, state)
    return {"ref": subject.ref, **_outcome(ctx, "updated", state["fields"], after)}


def delete_events(ctx: CalendarContext, refs: Refs) -> dict[str, object]:
    """Delete events, and check that they are gone. Scripts cannot delete a repeating event, or one occurrence."""
    batch = Batch(refs, partial(_changeable, ctx, deleting=True), lambda target: target.subject)
    plan = {
        "delete": [each for each in batch.plan if "error" not in each],
        "refused": [each for each in batch.plan if "error" in each] or None,
        "notifies": sorted({each for target in batch.items for each in target.told}) or None,
    }
    send = notice(ctx, "Delete", batch.items, {})
    with ctx.write_batch(plan, "Deleted the event", batch, send=send) as write:

        def delete(target: Target) -> Values:
            state = target.read(write)
            gone = write.run(DELETE, target.address | {"expected": state})
            if not send:  # an undo that brought back only some of the events would pass for a whole one
                write.undoable({"calendar": target.event.calendar.id, "fields": state, "lost": target.lost_in_a_copy})
            return {"status": "deleted" if gone else "unverified"}

        write.each(delete)
    return batch.result()


def undo_delete(ctx: CalendarContext, state: Values) -> Mapping[str, object]:
    """Calendar has no bin, so the events are made anew, with new refs."""

    def request(copy: Values) -> Values:
        fields = {name: copy["fields"][name] for name in (*SHOWN_NAMES, "when")}
        return copy | {"calendar": calendar_address(ctx, destination(ctx, None, copy["calendar"])), "fields": fields}

    copies = [each | {"title": excerpt(each["fields"]["summary"])} for each in state.get("items") or state["events"]]
    batch = Batch.undoing(copies, request, lambda copy: Subject(copy["title"]))
    with ctx.write_batch(
        {"create": [_shown(ctx, each["fields"]) for each in batch.items]}, "Restored the event", batch
    ) as write:

        def restore(copy: Values) -> Values:
            made = write.run(CREATE, copy)
            outcome = _outcome(ctx, "created", copy["fields"], made["state"])
            return {"ref": made["id"] and ctx.ref(made["id"]), **outcome, "not_restored": copy["lost"] or None}

        write.each(restore)
    return batch.result()


def _changeable(ctx: CalendarContext, ref: str, *, deleting: bool = False) -> Target:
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
    return Target(ctx, instance)


def _stored(ctx: CalendarContext, script_id: str, state: Values) -> tuple[str, Values] | None:
    """A new event's id and extras, once the store has all of it: Calendar saves one field at a time."""
    event, store = find(ctx, ctx.ref(script_id)).event, ctx.source.store
    details = store.details([event])[event.pk]
    shown = {"description": details.notes, "location": details.location, "url": details.link}
    lacking = [name for name, text in shown.items() if state[name].strip() and not text]
    return None if lacking or event.all_day != state["when"]["all_day"] else (event.id, store.extras(event))


def _timing(ctx: CalendarContext, request: Request, current: Timing | None) -> Timing:
    return resolve(request, current, now(ctx), ctx.settings.default_event_duration_minutes)


def _texts(summary: str | None, location: str | None, description: str | None, url: str | None) -> Values:
    if summary is not None and not summary.strip():
        raise ToolError("`summary` is empty.", "Give the event a title.")
    given = {"summary": summary, "location": location, "description": description, "url": url}
    return {name: text for name, text in given.items() if text is not None}


def _shown(ctx: CalendarContext, fields: Values) -> Values:
    """A script's fields, short and in the words of a result."""
    texts = {shown: excerpt(fields[name]) for name, shown in SHOWN_NAMES.items() if name in fields}
    return texts | (Timing.read(fields["when"], viewer(ctx)).shown() if "when" in fields else {})


def _outcome(ctx: CalendarContext, status: str, asked: Values, state: Values | None) -> Values:
    """The event as it was read back, and whatever in it is not as asked."""
    if state is None:
        note = "Calendar took the change, but did not give the event back. Do not repeat it."
        return {"status": "unverified", **_shown(ctx, asked), "note": note}
    differing = [name for name, value in asked.items() if state[name] != value]
    shown = {name: value for name, value in _shown(ctx, state).items() if value != ""}
    return {"status": "partial" if differing else status, **shown, "not_as_asked": differing or None}


WRITE_TOOLS = (
    Tool(
        create_event,
        writes=True,
        only_adds=True,
        undo=undo_create,
        trial={"summary": "Pomona scratch event", "start": "yesterday 03:00"},
    ),
    Tool(update_event, writes=True, sends=True, undo=undo_update, trial_edit={"location": "Edited by Pomona"}),
    Tool(delete_events, writes=True, needs_confirm=True, sends=True, undo=undo_delete),
)
