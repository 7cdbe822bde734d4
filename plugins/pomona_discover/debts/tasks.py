"""Loops that the user wrote down: action items, unticked checklist items and overdue reminders. All are read live."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from pomona.api import DateRange, IndexedItem, Query, ToolError, excerpt, fold, split_ref
from pomona_discover import agenda
from pomona_discover.debts.cues import DO
from pomona_discover.debts.deadlines import deadline
from pomona_discover.debts.models import Loop, loop_id
from pomona_discover.debts.sentences import rule
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import heading, written_surfaces
from pomona_discover.user import User, first_name

MAX_NOTES = 100
MAX_SCANNED = 500
MAX_PAGES_READ = 10
MAX_OVERDUE = 200
QUOTE_CHARS = 300
# "Rain jacket" is a thing to pack. A longer line, or one that starts with a verb, is something to do.
MAX_THING_WORDS, MAX_THING_CHARS = 3, 5
ACTION_ITEM, OVERDUE, UNTICKED, MARKED = 3.0, 2.0, 1.4, 1.0

_ACTION = r"(?:action(?: items?| points?)?s?|to[- ]?dos?|follow[- ]?ups?|next steps?|待办(?:事项)?|行动项|下一步)"
_ACTION_LINE = re.compile(rf"(?im)^[ \t#*•-]*{_ACTION}[ \t*]*(?:[:：][ \t*]*(.*)|$)")
_ITEM = re.compile(r"[ \t]*(?:[-*•]|\d+[.)、])[ \t]*(?:\[(.)\] +)?(\S.*)")
_FINISHED = re.compile(r"(?i)^~~|[✓✔✅]|\bdone\W*$|^(?:none|n/?a|无)\W*$|已完成")
_OWNER = re.compile(
    r"@?([A-Z][\w'-]+(?: [A-Z][\w'-]+)?)(?: (?:to|will|owes|should|needs to) |: | [-–—] )"
    r"|([一-鿿]{2,3}?)(?:负责|：|跟进)"
)
_TASK = rule(rf"(?:{DO}|brief|plan|decide|agree|apply|register)\b")
_THINGS = rule(
    r"""\b(?:shopping|grocer(?:y|ies)|pack(?:ing)?|gear|wish ?list|bucket list|ingredients|recipe|gifts?|movies|films|
    books|reading list|to (?:buy|watch|read|bring|try|visit))\b|购物|买菜|采购|行李|打包|想[看买去读]|书单|片单"""
)


def notes(ctx: DiscoverContext, wanted: Query, recent: DateRange) -> list[IndexedItem]:
    """Those that may hold a task, newest first. Nothing ticks an action item off, so only `recent` ones count.

    A source marks a checklist by a label, or simply has the Markdown in its text.
    """
    library = ctx.library
    chosen = {name.strip().lower() for name in wanted.surfaces or ctx.surfaces}
    library.items(wanted, 1)  # an unknown surface or account is an error, whatever follows
    surfaces = [name for name in written_surfaces(ctx) if name in chosen]
    if not surfaces:
        return []
    anywhere = replace(wanted, surfaces=surfaces, account=None)
    lately = library.items(replace(anywhere, dates=recent), MAX_SCANNED)
    found = [item for item, text in zip(lately, library.texts(lately), strict=True) if _ACTION_LINE.search(text)]
    found += library.items(replace(anywhere, labels=["unticked"])) + library.items(replace(anywhere, literal="- [ ] "))
    if found and wanted.account:  # which may be an account of another app only
        allowed = {item.ref for item in library.items(replace(wanted, ids={split_ref(each.ref)[1] for each in found}))}
        found = [item for item in found if item.ref in allowed]
    return sorted({item.ref: item for item in found}.values(), key=lambda item: item.date or ctx.now, reverse=True)


def in_notes(ctx: DiscoverContext, items: list[IndexedItem], recent: DateRange) -> Iterator[Loop]:
    if len(items) > MAX_NOTES:
        reason = f"Only the newest {MAX_NOTES} of {len(items)} notes with tasks were read."
        ctx.degrade("older-items", reason, "Narrow it by `query` or `before`.")
    user = User.of(ctx) if items else None
    for item in items[:MAX_NOTES]:
        for line, (has_box, is_action) in dict(_tasks(_live_text(ctx, item.ref))).items():
            if user and (has_box or (item.date and item.date in recent)):
                yield _loop(ctx, user, item, line, has_box, is_action)


def _tasks(text: str) -> Iterator[tuple[str, tuple[bool, bool]]]:
    """Each open line, with whether it has a box to tick and whether it is marked as an action."""
    under_heading = False
    for line in filter(str.strip, text.splitlines()):
        if marked := _ACTION_LINE.match(line):
            under_heading = not marked[1]
            if marked[1] and not _FINISHED.search(marked[1]):
                yield marked[1].strip(), (False, True)
        elif item := _ITEM.match(line):
            if item[1] == " " or (under_heading and not item[1] and not _FINISHED.search(item[2])):
                yield item[2].strip(), (bool(item[1]), under_heading)
        elif under_heading and (_OWNER.match(line) or _TASK.match(line.lower())):
            if not _FINISHED.search(line):
                yield line.strip(), (False, True)
        else:
            under_heading = False


def _loop(ctx: DiscoverContext, user: User, item: IndexedItem, line: str, has_box: bool, is_action: bool) -> Loop:
    is_task = _TASK.match(line.lower()) is not None
    named = None if is_task else _OWNER.match(line)
    owner = named and (named[1] or named[2])
    is_user = owner and (first_name(owner) in {*user.first_names, "me", "we"} or owner.startswith("我"))
    if is_user or (owner and not is_action and not ctx.people(owner)):  # "Trip to Rome" names nobody
        owner = None
    brief = len(line.split()) <= MAX_THING_WORDS if line.isascii() else len(line) <= MAX_THING_CHARS
    is_thing = _THINGS.search(item.title.lower()) or (brief and not is_task and not owner)
    return Loop(
        ids=(loop_id(item.ref, fold(line)),),
        kind="unticked" if has_box else "action_item",
        owed_by="them" if owner else "me",
        ref=item.ref,
        quote=excerpt(line, size=QUOTE_CHARS),
        date=item.date,
        weight=ACTION_ITEM if is_action or owner else UNTICKED,
        shown=heading(ctx, item) | {"owner": owner},
        due=deadline(line[:QUOTE_CHARS], item.date, ctx.zone, marked_only=True) if item.date else None,
        minor="list" if is_thing and not is_action else None,
    )


def overdue(ctx: DiscoverContext, wanted: Query) -> Iterator[Loop]:
    surfaces = {name.strip().lower() for name in wanted.surfaces or ctx.surfaces}
    if wanted.categories or surfaces.isdisjoint(ctx.agenda_tools):
        return
    listing = agenda.overdue(ctx, wanted.dates, MAX_OVERDUE)
    if listing.truncated:
        ctx.degrade("overdue", "More is overdue than was read.", "Narrow it by `after` and `before`.")
    in_account = Query(surfaces=wanted.surfaces, account=wanted.account, labels=["open"])
    allowed = {item.ref for item in ctx.library.items(in_account)} if wanted.account else None
    for row in listing.rows:
        if row["surface"] in surfaces and (allowed is None or row["ref"] in allowed):
            shown = {name: row.get(name) for name in ("ref", "surface", "title", "due", "url")}
            yield Loop(
                ids=(loop_id(row["ref"], row.get("due") if row.get("repeats") else None),),
                kind="overdue",
                owed_by="me",
                ref=row["ref"],
                quote=row.get("title", ""),
                date=agenda.moment(ctx, row),
                weight=OVERDUE + MARKED * bool(row.get("flagged") or row.get("priority")),
                shown=shown,
            )


def _live_text(ctx: DiscoverContext, ref: str) -> str:
    pages: list[str] = []
    cursor = None
    try:
        while len(pages) < MAX_PAGES_READ and (cursor or not pages):
            page = ctx.call("apple_get", refs=[ref], cursor=cursor)["items"][0]
            pages.append(page.get("text", ""))
            cursor = page.get("next_cursor")
    except (ToolError, IndexError):  # deleted or locked since it was indexed
        return ""
    if cursor:
        ctx.degrade("unticked", f"{ref} is too long to read to its end here.", "Read it with apple_get.")
    return "".join(pages)
