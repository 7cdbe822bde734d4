"""A model of Calendar for running the scripts without a Mac, with the quirks that were measured on one.

`memory` can set `keeps_events` (a deletion does nothing), `reports_ical_uid` (as some accounts may) and `lags` (the
store does not show new events).
"""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from typing import Any, ClassVar

from pomona.api import make_ref, to_apple_time
from pomona.testing import ScriptError, ScriptObject, StoreApp
from pomona_calendar.models import clock
from pomona_calendar.models.events import SURFACE
from pomona_calendar.scripting import APP
from pomona_calendar.store import ATTENDEE_ENTITY, HOLDS_EVENTS, READ_ONLY_FLAG, UNTRANSLATED_TITLES
from pomona_calendar.testing.builder import CalendarBuilder, time_columns

CANNOT_SAVE = -10025
NOT_ALLOWED = -10006


class Attendee(ScriptObject):
    term = "attendee"


class DisplayAlarm(ScriptObject):
    term = "display alarm"
    read_only = ("trigger interval",)

    def __init__(self, seconds: int | None) -> None:
        self.trigger_interval = (seconds or 0) // 60


def _column(name: str) -> Any:
    return property(lambda event: event.read(name) or None, lambda event, text: event.write(**{name: text}))


class Event(ScriptObject):
    term = "event"
    read_only = ("uid", "recurrence")
    writable = ("summary", "description", "location", "url", "start date", "end date", "allday event")
    elements: ClassVar = {
        "attendees": "attendee",
        **{f"{kind} alarms": f"{kind} alarm" for kind in ("display", "sound", "mail", "open file")},
    }
    sound_alarms = mail_alarms = open_file_alarms = ()

    summary = _column("summary")
    description = _column("description")
    url = _column("url")

    def __init__(self, app: CalendarApp, pk: int, uid: str) -> None:
        self.store, self.pk, self.uid = app.store, pk, uid

    def read(self, column: str) -> Any:
        return self.store.sql(f"SELECT {column} FROM CalendarItem WHERE ROWID = ?", self.pk)[0][0]

    def write(self, **columns: object) -> None:
        self.store.update("CalendarItem", self.pk, last_modified=to_apple_time(datetime.now(UTC)), **columns)

    @property
    def recurrence(self) -> str | None:
        """The scripts ask only whether there is a rule."""
        return "FREQ=WEEKLY" if self.read("has_recurrences") else None

    @property
    def attendees(self) -> list[Attendee]:
        sql = "SELECT 1 FROM Participant WHERE owner_id = ? AND entity_type = ?"
        return [Attendee() for _ in self._related("Participant", sql, ATTENDEE_ENTITY)]

    @property
    def display_alarms(self) -> list[DisplayAlarm]:
        sql = "SELECT trigger_interval FROM Alarm WHERE calendaritem_owner_id = ?"
        return [DisplayAlarm(*row) for row in self._related("Alarm", sql)]

    @property
    def location(self) -> Any:
        sql = "SELECT title FROM CalendarItem e JOIN Location ON Location.ROWID = location_id WHERE e.ROWID = ?"
        return next((title or None for (title,) in self._related("Location", sql)), None)

    @location.setter
    def location(self, text: str) -> None:
        self.write(location_id=self.store.insert("Location", title=text, item_owner_id=self.pk))

    @property
    def start_date(self) -> datetime:
        return self._moment("start_date")

    @start_date.setter
    def start_date(self, start: datetime) -> None:
        self._save(start, self.end_date, self.allday_event)

    @property
    def end_date(self) -> datetime:
        return self._moment("end_date")

    @end_date.setter
    def end_date(self, end: datetime) -> None:
        self._save(self.start_date, end, self.allday_event)

    @property
    def allday_event(self) -> bool:
        return bool(self.read("all_day"))

    @allday_event.setter
    def allday_event(self, all_day: bool) -> None:
        self._save(self.start_date, self.end_date, all_day)

    def _related(self, table: str, sql: str, *more: object) -> list[Any]:
        return self.store.sql(sql, self.pk, *more) if self.store.find_row("sqlite_master", name=table) else []

    def _moment(self, column: str) -> datetime:
        moment = clock.moment(self.read(column))
        return moment.replace(tzinfo=None).astimezone() if self.read("start_tz") == clock.FLOATING else moment

    def _save(self, start: datetime, end: datetime, all_day: bool) -> None:
        if start > end:
            raise ScriptError(CANNOT_SAVE, "The start date must be before the end date.")
        if all_day:  # reshaped to whole days of this machine's zone
            last = max(start, end - timedelta(seconds=1))
            self.write(**time_columns(start.astimezone().date(), last.astimezone().date()))
        else:
            self.write(**time_columns(start, end))


class Calendar(ScriptObject):
    term = "calendar"
    read_only = ("name", "writable")
    elements: ClassVar = {"events": "event"}

    def __init__(self, app: CalendarApp, pk: int, title: str, writable: bool) -> None:
        self._app, self._pk, self.name = app, pk, UNTRANSLATED_TITLES.get(title, title)
        vars(self)["writable"] = writable  # the class's attribute of that name lists terms

    @property
    def events(self) -> list[Event]:
        """Series are listed once, and their changed occurrences not at all."""
        uid = "unique_identifier" if self._app.memory.get("reports_ical_uid") else "UUID"
        sql = f"SELECT ROWID, {uid} FROM CalendarItem WHERE calendar_id = ? AND IFNULL(orig_item_id, 0) <= 0"
        return [Event(self._app, *row) for row in self._app.store.sql(sql, self._pk)]

    def make(self, term: str, properties: dict[str, Any], data: Any = None) -> Event:
        if not self.writable:
            raise ScriptError(NOT_ALLOWED)
        store = self._app.store
        times = (properties["start_date"], properties["end_date"])
        ref = store.add_event(properties["summary"], *times, calendar=self._pk, hidden="lags" in self._app.memory)
        return next(event for event in reversed(self.events) if event.pk == store.pk(ref))


class CalendarApp(StoreApp[CalendarBuilder]):
    app = APP
    builder = CalendarBuilder
    classes = (Calendar, Event, Attendee, DisplayAlarm)
    elements: ClassVar = {"calendars": "calendar"}
    commands: ClassVar = {"delete": ()}

    @property
    def calendars(self) -> list[Calendar]:
        rows = self.store.sql(
            f"""SELECT ROWID, title, NOT IFNULL(flags, 0) & {READ_ONLY_FLAG} AND subcal_url IS NULL FROM Calendar
                WHERE IFNULL(supported_entity_types, {HOLDS_EVENTS}) & {HOLDS_EVENTS}"""
        )
        return [Calendar(self, pk, title, bool(writable)) for pk, title, writable in rows]

    def delete(self, event: Event, _: dict[str, Any]) -> None:
        """For a repeating event it neither fails nor deletes."""
        if not event.recurrence and not self.memory.get("keeps_events"):
            self.store.delete(make_ref(SURFACE, event.read("UUID")))
