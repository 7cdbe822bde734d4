"""Reading what hangs on reminders: tags, links, images, alarms, assignees, recurrence and sections."""

from __future__ import annotations

import mimetypes
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping

from pomona.api import Attachment, Participant, normalise_handle
from pomona_reminders import decoders
from pomona_reminders.decoders import identifier, text
from pomona_reminders.models import Due, Extras, File
from pomona_reminders.store.layout import OBJECTS, Layout

ARRIVING, LEAVING = 1, 2
RULE_COLUMNS = {
    "frequency": "ZFREQUENCY",
    "interval": "ZINTERVAL",
    "count": "ZOCCURRENCECOUNT",
    "until": "ZENDDATE",
    "weekdays": "ZDAYSOFTHEWEEK",
    "month_days": "ZDAYSOFTHEMONTH",
    "months": "ZMONTHSOFTHEYEAR",
    "year_days": "ZDAYSOFTHEYEAR",
    "weeks": "ZWEEKSOFTHEYEAR",
    "positions": "ZSETPOSITIONS",
}


def read_extras(layout: Layout, ids: Mapping[int, str], region: str) -> defaultdict[int, Extras]:
    """For the reminders whose `ids` are given by row number."""
    extras: defaultdict[int, Extras] = defaultdict(Extras)

    def owned(*entities: str, **fields: str) -> Iterator[tuple[Extras, sqlite3.Row]]:
        rows = layout.rows(OBJECTS, *entities, owner="ZREMINDER*", **fields)
        return ((extras[row["owner"]], row) for row in rows if row["owner"] in ids)

    labels = {row["pk"]: row["name"] for row in layout.rows("ZREMCDHASHTAGLABEL", name="ZNAME")}
    for owner, row in owned("REMCDHashtag", label="ZHASHTAGLABEL", name="ZNAME*"):
        if (tag := text(labels.get(row["label"]) or row["name"])) and tag not in owner.tags:
            owner.tags.append(tag)
    for owner, row in owned("REMCDURLAttachment", url="ZURL"):
        if row["url"]:
            owner.links.append(text(row["url"]))
    file_columns = {"id": "ZCKIDENTIFIER", "name": "ZFILENAME", "digest": "ZSHA512SUM", "size": "ZFILESIZE"}
    for owner, row in owned("REMCDImageAttachment", "REMCDFileAttachment", **file_columns):
        owner.files.append(_file(row))
    for owner, row in owned("REMCDRecurrenceRule", **RULE_COLUMNS):
        owner.repeats = "; ".join(filter(None, [owner.repeats, decoders.recurrence(dict(row))]))
    triggers = {row["pk"]: (row["alarm"], alarm) for row, alarm in _triggers(layout)}
    by_alarm = dict(triggers.values())
    for owner, row in owned("REMCDAlarm", trigger="ZTRIGGER"):
        alarm = triggers[row["trigger"]][1] if row["trigger"] in triggers else by_alarm.get(row["pk"])
        if alarm and alarm not in owner.alarms:
            owner.alarms.append(alarm)
    sharees = _sharees(layout, region)
    for owner, row in owned("REMCDAssignment", assignee="ZASSIGNEE"):
        if row["assignee"] in sharees:
            owner.assignees.append(sharees[row["assignee"]])
    if sections := _sections(layout):
        for pk, key in ids.items():
            if key in sections:
                extras[pk].section = sections[key]
    return extras


def _file(row: sqlite3.Row) -> File:
    name, digest = text(row["name"]) or "Image", text(row["digest"])
    size = row["size"] if isinstance(row["size"], int) and row["size"] else None
    key = identifier(row["id"])[:8] or digest[:8] or str(row["pk"])
    return File(Attachment(key, name, mimetypes.guess_type(name)[0], size), digest if digest.isalnum() else None)


def _triggers(layout: Layout) -> Iterator[tuple[sqlite3.Row, Due | str | None]]:
    for row in layout.rows(OBJECTS, "REMCDAlarmDateTrigger", alarm="ZALARM", data="ZDATECOMPONENTSDATA"):
        yield row, decoders.alarm_time(row["data"])
    for row in layout.rows(OBJECTS, "REMCDAlarmTimeIntervalTrigger", alarm="ZALARM", seconds="ZTIMEINTERVAL"):
        yield row, decoders.alarm_offset(row["seconds"])
    places = layout.rows(
        OBJECTS, "REMCDAlarmLocationTrigger", alarm="ZALARM", place="ZTITLE|ZADDRESS", way="ZPROXIMITY"
    )
    for row in places:
        way = {ARRIVING: "on arriving at", LEAVING: "on leaving"}.get(row["way"], "at")
        yield row, f"{way} {text(row['place']) or 'a place'}"


def _sharees(layout: Layout, region: str) -> dict[int, Participant]:
    rows = layout.rows(
        OBJECTS, "REMCDSharee", name="ZDISPLAYNAME", first="ZFIRSTNAME", last="ZLASTNAME", at="ZADDRESS*"
    )
    return {
        row["pk"]: Participant(
            normalise_handle(text(row["at"]), region),
            text(row["name"]) or f"{text(row['first'])} {text(row['last'])}".strip(),
            "assignee",
        )
        for row in rows
    }


def _sections(layout: Layout) -> dict[str, str]:
    """The name of each reminder's section."""
    rows = layout.rows("ZREMCDBASESECTION", id="ZCKIDENTIFIER", name="ZDISPLAYNAME", list="ZLIST")
    # Those of smart lists and templates have no ZLIST.
    names = {identifier(row["id"]): text(row["name"]) for row in rows if row["list"]}
    lists = layout.rows(layout.lists, members="ZMEMBERSHIPSOFREMINDERSINSECTIONSASDATA") if names else ()
    members = (pair for row in lists if row["members"] for pair in decoders.section_members(row["members"]).items())
    return {member: names[section] for member, section in members if section in names}
