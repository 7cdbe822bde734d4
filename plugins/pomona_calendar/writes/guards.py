"""What keeps a write from doing more than was asked: who will hear of it, and whether the event has been touched."""

from __future__ import annotations

from collections.abc import Sequence

from pomona.api import Send, Subject, ToolError, Write, excerpt, require_untouched
from pomona_calendar.lookup import CalendarContext, viewer
from pomona_calendar.models.events import Instance
from pomona_calendar.scripting import READ, SHOWN_NAMES, Values, event_address
from pomona_calendar.source.documents import times
from pomona_calendar.writes.timing import Timing


class Target:
    """An event that is to be changed or deleted. All is read from the store before the user is asked."""

    def __init__(self, ctx: CalendarContext, instance: Instance) -> None:
        event = self.event = instance.event
        self.address = event_address(ctx, event)
        self.times = times(instance, viewer(ctx))
        self.extras = ctx.source.store.extras(event)
        self.told: list[str] = self.extras["attendees"]
        self.subject = Subject(excerpt(event.title), [event.calendar.id], self.told, ctx.ref(event.id), self.times)
        self._participants = ctx.source.store.participant_count(event)

    def read(self, write: Write) -> Values:
        """The event as Calendar has it. One that has gained a rule or attendees is not what the plan was made for."""
        state: Values = write.run(READ, self.address)
        if (state["repeats"] and not self.event.repeat) or state["attendees"] > self._participants:
            raise just_changed()
        return state

    @property
    def lost_in_a_copy(self) -> list[str]:
        return [name for name, bare in bare_extras(all_day=self.event.all_day).items() if self.extras[name] != bare]

    def extras_after(self, before: Values, fields: Values) -> Values:
        """Those that an update keeps. New times come in the Mac's zone, and whole days may show as free."""
        reset = set()
        if when := fields.get("when"):
            reset = {"time zone"} if when["all_day"] == before["when"]["all_day"] else {"time zone", "availability"}
        return {name: value for name, value in self.extras.items() if name not in reset}


def just_changed() -> ToolError:
    return ToolError("The event has just been changed in Calendar.", "Read it again in a minute.")


def bare_extras(*, all_day: bool) -> Values:
    """The extras of any event that a script has just made, which are known even while the store lags."""
    bare = {"alarms": [], "attachments": [], "travel time": 0, "attendees": [], "video call": [], "status": 0}
    return bare if all_day else bare | {"availability": 0}


def require_same_extras(ctx: CalendarContext, address: Values, written: Values) -> None:
    """For an undo. Its script compares what Calendar shows to scripts, and this what only the store does."""
    if instance := ctx.source.schedule.find(address["ids"][0], viewer(ctx)):
        require_untouched("event", written, ctx.source.store.extras(instance.event))


def notice(ctx: CalendarContext, verb: str, targets: Sequence[Target], changes: Values) -> Send | None:
    """Calendar may tell an event's attendees of a change. That is a send, of which nothing is shortened."""
    told = sorted({each for target in targets for each in target.told})
    if not told:
        return None
    fields: Values = {}
    for number, target in enumerate(targets, 1):
        label, event = f"Event {number}" if targets[1:] else "Event", target.event
        when = _in_words(Timing.read(target.times, viewer(ctx))) + ", and every repeat" * bool(event.repeat)
        fields[label] = f"{event.title} ({when}, in {event.calendar.name})"
        fields[f"{label}, attendees"] = target.told
    if "when" in changes:
        fields["New time"] = _in_words(Timing.read(changes["when"], viewer(ctx)))
    texts = [
        f"New {shown}: {changes[name]}" if changes[name] else f"The {shown} is removed."
        for name, shown in SHOWN_NAMES.items()
        if name in changes
    ]
    return Send(
        question=f"{verb} {'these events' if targets[1:] else 'this event'}? Calendar may tell the attendees.",
        recipients=told,
        fields=fields,
        text="\n".join(texts),
        about=ascii((verb, sorted(target.event.id for target in targets), changes.get("when"))),
    )


def _in_words(timing: Timing) -> str:
    return "{start} to {end}".format_map(timing.shown()) + ", all day" * timing.all_day
