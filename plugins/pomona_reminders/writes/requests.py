"""Checking what a write tool was asked for, before anything is sent to the app."""

from __future__ import annotations

import re
from datetime import date, datetime, timedelta

from pydantic import BaseModel, ConfigDict

from pomona.api import Body, Date, Name, ToolError, excerpt, fold, one_line, parse_when, quoted
from pomona_reminders.lookup import RemindersContext, find_reminder
from pomona_reminders.models import PRIORITY_NUMBERS, Reminder, ReminderList
from pomona_reminders.scripting import DEFAULT_LIST, FIELDS, Fields, date_for_script
from pomona_reminders.showing import TITLE_CHARS
from pomona_reminders.tools import TypedPriority

# When Reminders alerts for a day with no time, unless the user has changed it.
ALERT_HOUR = 9
NO_DATE = ("", "none", "null", "never", "clear")
URL = re.compile(r"(?:[a-z][a-z0-9+.-]*://|(?:mailto|tel|message):)\S+", re.IGNORECASE)


class Wanted(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Body | None = None
    body: Body | None = None
    due: Date | None = None
    remind_me: Date | None = None
    priority: TypedPriority | None = None
    flagged: bool | None = None
    link: Name | None = None


class Request:
    """The fields to set on one reminder, with its dates and its link resolved."""

    def __init__(self, ctx: RemindersContext, wanted: Wanted) -> None:
        if wanted.name is not None and not wanted.name.strip():
            raise ToolError("The reminder's `name` is empty.", "Give it a title.")
        self.wanted = wanted
        self.due = _when(ctx, wanted.due) if wanted.due else None
        alert = _when(ctx, wanted.remind_me) if wanted.remind_me else None
        if alert and not isinstance(alert, datetime):
            alert = datetime(alert.year, alert.month, alert.day, ALERT_HOUR, tzinfo=ctx.zone)
        self.alert = alert
        self.link = _link_text(ctx, wanted.link.strip()) if wanted.link else None

    @property
    def fields(self) -> Fields:
        wanted = self.wanted
        values = {
            "name": wanted.name,
            "body": wanted.body,
            "priority": PRIORITY_NUMBERS[wanted.priority] if wanted.priority else None,
            "flagged": wanted.flagged,
            "remindMeDate": self.alert and date_for_script(self.alert),
            "dueDate": self.due and date_for_script(self.due),
        }
        return {field: values[field] for field in FIELDS if values.get(field) is not None}

    @property
    def plan(self) -> dict[str, object]:
        wanted = self.wanted
        return {
            "title": wanted.name and excerpt(wanted.name, size=TITLE_CHARS),
            "snippet": wanted.body and excerpt(wanted.body),
            "due": self.due,
            "all_day": self.due and not isinstance(self.due, datetime),
            "remind_me": self.alert,
            "priority": wanted.priority,
            "flagged": wanted.flagged,
            "link": self.link,
        }


def changeable(ctx: RemindersContext, ref: str) -> Reminder:
    reminder = find_reminder(ctx, ref)
    _require_writable(reminder.list)
    return reminder


def require_alone(ctx: RemindersContext, reminder: Reminder) -> None:
    if reminder.parent or reminder.id in ctx.source.snapshot().subtasks:
        what = "is a subtask" if reminder.parent else "has subtasks"
        raise ToolError(f"The reminder {what}, and a scripted move could detach them.", "Drag it in Reminders instead.")


def writable_list(ctx: RemindersContext, name: str, account: str | None = None) -> ReminderList:
    lists, selection = ctx.source.snapshot().lists, ctx.scope.select(account)
    among = [each for key, each in ctx.scope.containers.items() if selection.allows([key])]
    named = [lists[each.id] for each in ctx.scope.find(name, among)]
    named = [each for each in named if each.kind == "list"] or named
    if len(named) > 1:
        raise ToolError(
            f"{len(named)} lists are called {quoted(name)}.",
            "Pass `account` too, or the list's id.",
            candidates=[
                {"id": each.id, "list": each.label, "account": each.account and each.account.name} for each in named
            ],
        )
    _require_writable(named[0])
    return named[0]


def default_list(ctx: RemindersContext, account: str | None) -> ReminderList:
    """The one in the settings, the only one there is, or the app's own. Never just the first."""
    if ctx.settings.default_list:
        return writable_list(ctx, ctx.settings.default_list, account)
    selection = ctx.scope.select(account)
    choices = {
        key: each for key, each in ctx.source.snapshot().lists.items() if each.writable and selection.allows([key])
    }
    if len(choices) == 1:
        return next(iter(choices.values()))
    if choices and (found := choices.get(ctx.actions.run(DEFAULT_LIST))):
        return found
    names = ", ".join(sorted({each.label for each in choices.values()})) or "none"
    raise ToolError("The app's default list is not among those to choose from.", f"Pass `list`. Valid: {names}.")


def _require_writable(target: ReminderList) -> None:
    if not target.writable:
        what = {"group": "a group of lists", "smart": "a smart list", "list": "read-only"}[target.kind]
        raise ToolError(f"{quoted(target.label)} is {what}.", "apple_reminders_list_lists shows which are writable.")


def _when(ctx: RemindersContext, text: str) -> date | datetime:
    when = parse_when(text, ctx.now)
    if when.moment:
        return when.moment.replace(second=0, microsecond=0)
    if not when.all_day:
        raise ToolError(f"{quoted(text)} is a stretch of time.", "Name one time, such as `in 2 hours`.")
    if when.end.date() - when.start.date() > timedelta(days=1):
        raise ToolError(f"{quoted(text)} is more than one day.", "Name one day, such as `next friday` or 2026-03-14.")
    return when.start.date()


def refuse_clearing(*dates: str | None) -> None:
    if any(each is not None and fold(each) in NO_DATE for each in dates):
        raise ToolError("Reminders does not let scripts remove a date.", "Give another date, or remove it in the app.")


def _link_text(ctx: RemindersContext, link: str) -> str:
    """Lines for the notes, where Reminders makes a URL clickable. Scripts cannot set a reminder's URL field."""
    if URL.fullmatch(link):
        return link
    found = ctx.call("apple_get", refs=[link])["items"]
    if not found:
        raise ToolError(f"Could not read {quoted(link)} to link to it.", "See `degraded`, or leave `link` out.")
    title = excerpt(one_line(found[0].get("title", "")))
    return "\n".join(filter(None, [title and f"From: {title}", found[0].get("url") or link]))
