"""The read tools. All read the live store; a search also asks the index for what is merely related."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

from pydantic import BeforeValidator

from pomona.api import (
    Cursor,
    Date,
    Limit,
    Name,
    Page,
    Query,
    QueryText,
    Ranking,
    Ref,
    Selection,
    Tool,
    ToolError,
    attachment_ref,
    fold,
    page_text,
    quoted,
)
from pomona_reminders.lookup import RemindersContext, find_reminder, selected
from pomona_reminders.models import Due, Priority, Reminder, ReminderList
from pomona_reminders.showing import TITLE_CHARS, heading, in_families, parentage, soonest_first, summary

REMINDERS_LIMIT = 25
SEARCH_LIMIT = 10
LISTS_LIMIT = 50
CUPERTINO_NAMES = {"due_after": "after", "due_before": "before"}
MAX_SHOWN_SUBTASKS = 50
MAX_SHOWN_TITLE_CHARS = 10 * TITLE_CHARS
WORD_OR_PHRASE = re.compile(r'"([^"]+)"|([^\s"]+)')

TypedPriority = Annotated[Priority, BeforeValidator(lambda value: fold(value) if isinstance(value, str) else value)]


def list_reminders(
    ctx: RemindersContext,
    list: Name | None = None,
    account: Name | None = None,
    after: Date | None = None,
    before: Date | None = None,
    include_completed: bool | None = None,
    overdue: bool | None = None,
    has_due_date: bool | None = None,
    flagged: bool | None = None,
    priority: TypedPriority | None = None,
    tag: Name | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """List open reminders, soonest due first, subtasks after their parent. after/before go by due date."""
    found = ctx.source.snapshot()
    pool = found.reminders.values() if _with_completed(ctx, include_completed) else found.open
    chosen = selected(pool, _selection(ctx, account, list))
    chosen = _filtered(ctx, chosen, after, before, has_due_date, flagged, priority, tag)
    if overdue is not None:
        chosen = [each for each in chosen if each.overdue(ctx.now) == overdue]
    ordered = in_families(soonest_first(chosen, ctx.zone))
    return ctx.paging(limit, cursor, REMINDERS_LIMIT).slice(ordered, partial(summary, ctx, found), total=len(chosen))


def search_reminders(
    ctx: RemindersContext,
    query: QueryText,
    scope: Literal["full", "title"] = "full",
    list: Name | None = None,
    account: Name | None = None,
    after: Date | None = None,
    before: Date | None = None,
    include_completed: bool | None = None,
    has_due_date: bool | None = None,
    flagged: bool | None = None,
    priority: TypedPriority | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Search open reminders: those containing every word, then related ones."""
    words = [phrase or word for phrase, word in WORD_OR_PHRASE.findall(fold(query))]
    if not words:
        raise ToolError("The query has no word in it.", "apple_reminders_list_reminders lists without one.")
    found = ctx.source.snapshot()
    chosen = selected(found.reminders.values(), _selection(ctx, account, list))
    chosen = _filtered(ctx, chosen, after, before, has_due_date, flagged, priority)
    exact = _containing(ctx, chosen, words, titles_only=scope == "title")
    if not _with_completed(ctx, include_completed):
        if hidden := sum(each.completed for each in exact):
            ctx.echo(completed_matches=hidden, hint="Completed reminders are left out without include_completed.")
        chosen, exact = ([each for each in some if not each.completed] for some in (chosen, exact))
    paging = ctx.paging(limit, cursor, SEARCH_LIMIT)

    def show(reminder: Reminder, match: str | None = None) -> dict[str, object]:
        date = reminder.when and reminder.when.shown(ctx.zone)
        return {"surface": ctx.surface, **summary(ctx, found, reminder, words[0]), "date": date, "match": match}

    items = [show(each) for each in exact[paging.offset : paging.offset + paging.limit + 1]]
    others = {each.id for each in chosen} - {each.id for each in exact}
    ranking = Ranking([], "low", words)
    if scope == "full" and others and len(items) <= paging.limit:
        related = Query(text=query, surfaces=[ctx.surface], ids=others)
        ranking = ctx.rank(related, paging.limit + 1 - len(items), max(paging.offset - len(exact), 0), echo=True)
        items += [show(found.reminders[hit.id], "related") for hit in ranking.hits]
    if not limit and not cursor and len(exact) < paging.limit:
        worth = ranking.worth_showing(paging.limit - len(exact)) if ranking.confidence == "high" or not exact else 0
        paging = replace(paging, limit=len(exact) + worth)
    return replace(paging.page(items), extra=(Ranking([], "high") if exact else ranking).shown)


def get_reminder(ctx: RemindersContext, ref: Ref, cursor: Cursor | None = None) -> dict[str, object]:
    """Read one reminder: notes (`text`), subtasks, links, alarms and attachments."""
    reminder, found = find_reminder(ctx, ref), ctx.source.snapshot()
    extras = reminder.extras
    subtasks = soonest_first(selected(found.subtasks.get(reminder.id, ()), ctx.scope.visible), ctx.zone)
    attachments = [
        {
            "ref": attachment_ref(ctx.ref(reminder.id), each.id),
            "name": each.name,
            "size": each.size,
            "downloaded": each.downloaded,
        }
        for each in ctx.source.attachments(reminder)
    ]
    return {
        **heading(ctx, reminder),
        **parentage(ctx, found, reminder),
        "title": reminder.title[:MAX_SHOWN_TITLE_CHARS],
        "title_truncated": len(reminder.title) > MAX_SHOWN_TITLE_CHARS or None,
        "section": extras.section,
        "created": reminder.created,
        "modified": reminder.modified,
        "links": extras.links or None,
        "alarms": [each.shown(ctx.zone) if isinstance(each, Due) else each for each in extras.alarms] or None,
        "attachments": attachments or None,
        "subtasks": [_subtask(ctx, each) for each in subtasks[:MAX_SHOWN_SUBTASKS]] or None,
        "total_subtasks": len(subtasks) if len(subtasks) > MAX_SHOWN_SUBTASKS else None,
        **page_text(reminder.notes, cursor),
    }


def list_lists(
    ctx: RemindersContext, account: Name | None = None, limit: Limit | None = None, cursor: Cursor | None = None
) -> Page:
    """List the lists, groups and smart lists, with their counts."""
    selection, found = ctx.scope.select(account), ctx.source.snapshot()
    reminders = selected(found.reminders.values(), selection)
    total = Counter(each.list.id for each in reminders)
    still_open = Counter(each.list.id for each in reminders if not each.completed)
    lists = [each for each in found.lists.values() if selection.allows([each.id])]
    lists.sort(key=lambda each: (fold(each.account.name if each.account else ""), fold(each.label).split("/")))

    def show(each: ReminderList) -> dict[str, object]:
        counts = {"reminders": total[each.id], "open": still_open[each.id]}
        return {
            "id": each.id,
            "list": each.label,
            "account": each.account.name if each.account else None,
            "depth": each.depth or None,
            **(counts if each.kind == "list" else {"kind": each.kind}),
            "shared": each.shared or None,
            "writable": each.writable,
        }

    return ctx.paging(limit, cursor, LISTS_LIMIT).slice(lists, show, total=len(lists))


def list_accounts(ctx: RemindersContext) -> Page:
    """List the Reminders accounts, with their counts."""
    found, visible = ctx.source.snapshot(), ctx.scope.visible
    lists = Counter(each.account for each in found.lists.values() if each.kind == "list" and visible.allows([each.id]))
    still_open = Counter(each.list.account for each in selected(found.open, visible))
    accounts = sorted(ctx.scope.accounts, key=lambda each: fold(each.name))
    return Page(
        [{"id": each.id, "name": each.name, "lists": lists[each], "open": still_open[each]} for each in accounts]
    )


def _with_completed(ctx: RemindersContext, asked: bool | None) -> bool:
    return ctx.settings.include_completed if asked is None else asked


def _selection(ctx: RemindersContext, account: str | None, name: str | None) -> Selection:
    selection = ctx.scope.select(account, name)
    kinds = {each.kind for each in ctx.source.containers() if selection.allows([each.id])}
    if name and kinds == {"smart"}:  # it would look empty
        raise ToolError(
            f"{quoted(name)} is a smart list: a saved filter that only Reminders can run.",
            "Leave `list` out and filter by tag, flag, priority or date.",
        )
    return selection


def _filtered(
    ctx: RemindersContext,
    reminders: list[Reminder],
    after: str | None,
    before: str | None,
    has_due_date: bool | None,
    flagged: bool | None,
    priority: Priority | None,
    tag: str | None = None,
) -> list[Reminder]:
    dates = ctx.dates(after, before, past=False)
    wanted_tag = fold(tag or "").lstrip("# ")
    tests: list[tuple[object, Callable[[Reminder], bool]]] = [
        (dates, lambda each: each.due is not None and each.due.within(dates, ctx.zone)),
        (has_due_date is not None, lambda each: (each.due is not None) == has_due_date),
        (flagged is not None, lambda each: each.flagged == flagged),
        (priority, lambda each: each.priority == priority),
        (tag, lambda each: wanted_tag in map(fold, each.extras.tags)),
    ]
    for asked, passes in tests:
        if asked:
            reminders = list(filter(passes, reminders))
    return reminders


def _containing(
    ctx: RemindersContext, reminders: Iterable[Reminder], words: Sequence[str], *, titles_only: bool
) -> list[Reminder]:
    """Those that have all the words: first as whole words of the title, then anywhere in it, then in the rest."""
    for word in words:
        reminders = [each for each in reminders if word in (each.folded_title if titles_only else each.folded_text)]
    whole = [re.compile(rf"(?<!\w){re.escape(word)}(?!\w)") for word in words]

    def distance(each: Reminder) -> tuple[bool, bool, bool]:
        title = each.folded_title
        return not all(word.search(title) for word in whole), not all(word in title for word in words), each.completed

    return sorted(soonest_first(reminders, ctx.zone), key=distance)


def _subtask(ctx: RemindersContext, reminder: Reminder) -> dict[str, object]:
    shown = heading(ctx, reminder)
    return {key: shown[key] for key in ("ref", "title", "due", "overdue", "completed")}


READ_TOOLS = (
    Tool(list_accounts),
    Tool(list_lists),
    Tool(list_reminders, agenda=True, synonyms=CUPERTINO_NAMES),
    Tool(search_reminders, synonyms=CUPERTINO_NAMES),
    Tool(get_reminder, getter=True),
)
