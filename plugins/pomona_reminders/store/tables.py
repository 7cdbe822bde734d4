"""Reading one store's accounts, lists and reminders. Row numbers mean nothing outside their file, and stay here."""

from __future__ import annotations

import sqlite3
from collections.abc import Mapping

from pomona.api import Account, Store, Table, from_apple_time, lineage
from pomona_reminders import decoders
from pomona_reminders.decoders import identifier, text
from pomona_reminders.models import NO_EXTRAS, Reminder, ReminderList, Snapshot, priority_name
from pomona_reminders.store.extras import read_extras
from pomona_reminders.store.layout import OBJECTS, Layout

SUGGESTIONS_LIST = "SiriFoundInApps"
IDS = {"id": "ZCKIDENTIFIER", "binary_id": "ZIDENTIFIER"}


def read_store(store: Store, region: str) -> Snapshot:
    if not Table(store, "Z_PRIMARYKEY"):  # a file that Reminders made and never used
        return Snapshot()
    layout = Layout(store)
    needed = {"ZLIST", "ZCOMPLETED", "ZDUEDATE", "ZTITLE"}
    if missing := needed - store.columns(layout.reminders):
        raise store.unknown_schema(f"{layout.reminders} lacks {', '.join(sorted(missing))}")
    if layout.reminders == OBJECTS and not {"REMCDReminder", "REMCDList"} <= layout.entities.keys():
        raise store.unknown_schema("it names no entities for reminders and lists")
    lists = _lists(layout)
    return Snapshot(lists.values(), _reminders(layout, lists, region))


def _id(row: sqlite3.Row) -> str:
    return identifier(row["id"], row["binary_id"])


def _lists(layout: Layout) -> dict[int, ReminderList]:
    accounts = {
        row["pk"]: Account(_id(row) or text(row["name"]), text(row["name"]) or "Unnamed account")
        for row in layout.rows(OBJECTS, "REMCDAccount", name="ZNAME*", **IDS)
    }
    found = layout.rows(
        layout.lists,
        *(("REMCDList", "REMCDSmartList") if layout.lists == OBJECTS else ()),
        entity="Z_ENT",
        name="ZNAME*",
        account="ZACCOUNT|ZPARENTACCOUNT*",
        parent="ZPARENTLIST*",
        group="ZISGROUP",
        smart="ZSMARTLISTTYPE",
        read_only="ZDAISREADONLY",
        shared="ZSHARINGSTATUS",
        **IDS,
    )
    rows = {row["pk"]: row for row in found if _id(row) and text(row["name"]) not in ("", SUGGESTIONS_LIST)}
    lists = {}
    for pk, row in rows.items():
        chain = lineage(pk, rows, lambda each: each["parent"])
        smart = row["smart"] or row["entity"] == layout.entities.get("REMCDSmartList", -1)
        lists[pk] = ReminderList(
            id=_id(row),
            name=text(row["name"]),
            path="/".join(text(rows[each]["name"]) for each in reversed(chain)),
            account=accounts.get(row["account"]),
            parent=_id(rows[chain[1]]) if chain[1:] else None,
            kind="smart" if smart else "group" if row["group"] else "list",
            depth=len(chain) - 1,
            shared=bool(row["shared"]),
            read_only=bool(row["read_only"]),
        )
    return lists


def _reminders(layout: Layout, lists: Mapping[int, ReminderList], region: str) -> list[Reminder]:
    rows = layout.rows(
        layout.reminders,
        *(("REMCDReminder",) if layout.reminders == OBJECTS else ()),
        list="ZLIST*",
        parent="ZPARENTREMINDER",
        title="ZTITLE*",
        notes="ZNOTES",
        due="ZDUEDATE",
        all_day="ZALLDAY",
        zone="ZTIMEZONE",
        shown="ZDISPLAYDATEDATE",
        completed="ZCOMPLETED",
        completed_at="ZCOMPLETIONDATE",
        created="ZCREATIONDATE*",
        modified="ZLASTMODIFIEDDATE",
        priority="ZPRIORITY",
        flagged="ZFLAGGED",
        urgent="ZISURGENTSTATEENABLEDFORCURRENTUSER",
        early="ZDUEDATEDELTAALERTSDATA",
        **IDS,
    )
    ids = {row["pk"]: key for row in rows if row["list"] in lists and (key := _id(row))}
    rows = [row for row in rows if row["pk"] in ids]
    extras = read_extras(layout, ids, region)
    for row in rows:
        if row["early"]:
            extras[row["pk"]].alarms += decoders.early_alerts(row["early"])
    return [
        Reminder(
            id=ids[row["pk"]],
            list=lists[row["list"]],
            title=text(row["title"]),
            notes=text(row["notes"]),
            due=decoders.due(row["due"], all_day=bool(row["all_day"]), zoned=bool(row["zone"]), shown=row["shown"]),
            completed=bool(row["completed"]),
            completed_at=from_apple_time(row["completed_at"]) if row["completed"] else None,
            created=from_apple_time(row["created"]),
            modified=from_apple_time(row["modified"]),
            priority=priority_name(row["priority"]),
            flagged=bool(row["flagged"]),
            urgent=bool(row["urgent"]),
            parent=ids.get(row["parent"]) if row["parent"] != row["pk"] else None,
            extras=extras.get(row["pk"], NO_EXTRAS),
        )
        for row in rows
    ]
