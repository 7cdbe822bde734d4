"""The tools that list, count and search. Only `query` and `body` in a search use the index."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from pomona.api import (
    Categories,
    Cursor,
    Date,
    Hit,
    Limit,
    Name,
    Page,
    Query,
    QueryText,
    Selection,
    Tool,
    ToolError,
    UnknownNameError,
    fold,
)
from pomona_mail.fallback import AppSource
from pomona_mail.lookup import MailContext, party
from pomona_mail.models import Counts, Criteria, Mailbox, Message, Role
from pomona_mail.showing import categories, known_names, previews, shown, summary
from pomona_mail.store.mailboxes import GMAIL_ROOTS, display_order
from pomona_mail.tools.grouping import GroupBy, groups
from pomona_mail.tools.links import with_unsubscribe

MAILBOXES_LIMIT = 100
CUPERTINO_NAMES = {"date_from": "after", "date_to": "before"}
SELECTABLE = ("ref", "subject", "sender", "date_received", "date_sent", "read", "flagged", "size", "category")


def list_accounts(ctx: MailContext) -> Page:
    """List the Mail accounts and their addresses."""
    mailboxes = Counter(mailbox.account for mailbox in _mailboxes(ctx, None))
    return Page(
        [
            {"id": account.id, "name": account.name, "addresses": account.aliases or None, "mailboxes": count}
            for account, count in mailboxes.items()
        ]
    )


def list_mailboxes(
    ctx: MailContext,
    account: Name | None = None,
    with_counts: bool = True,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """List mailboxes and Gmail labels, with their roles and counts."""
    mailboxes = _mailboxes(ctx, account)
    with_counts = with_counts and not isinstance(ctx.source, AppSource)
    counts = ctx.source.store.counts_by_mailbox(Criteria(selection=ctx.scope.visible)) if with_counts else {}

    def show(mailbox: Mailbox) -> dict[str, object]:
        numbers = counts.get(mailbox.id, Counts(0, 0))._asdict() if with_counts else {}
        return {"mailbox": mailbox.path, "account": mailbox.account.name, "role": mailbox.role, **numbers}

    return ctx.paging(limit, cursor, MAILBOXES_LIMIT).slice(mailboxes, show, total=len(mailboxes))


def list_messages(
    ctx: MailContext,
    account: Name | None = None,
    mailbox: Name | None = None,
    unread_only: bool = False,
    category: Categories | None = None,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """List messages, newest first. `mailbox` is a path or a role (inbox, sent); without it, all but Junk and Trash."""
    criteria = Criteria(
        selection=ctx.scope.select(account, mailbox).only(category), dates=ctx.dates(after, before), unread=unread_only
    )
    if isinstance(ctx.source, AppSource) and not (unread_only or category or criteria.dates):
        return _newest(ctx, ctx.source, _askable(ctx, ctx.source, account, mailbox), limit, cursor)
    return _listed(ctx, criteria, limit, cursor)


def count_messages(
    ctx: MailContext,
    account: Name | None = None,
    mailbox: Name | None = None,
    category: Categories | None = None,
    after: Date | None = None,
    before: Date | None = None,
) -> dict[str, object]:
    """The total and unread counts. Without `mailbox`, of all but Junk and Trash."""
    if isinstance(ctx.source, AppSource) and not (ctx.scope.visible.exclude_people or category or after or before):
        return {"total": ctx.source.heads(_askable(ctx, ctx.source, account, mailbox), 0)[1]}
    criteria = Criteria(selection=ctx.scope.select(account, mailbox).only(category), dates=ctx.dates(after, before))
    store = ctx.source.store
    return {"total": store.count(criteria), "unread": store.count(replace(criteria, unread=True))}


def search_messages(
    ctx: MailContext,
    query: QueryText | None = None,
    body: QueryText | None = None,
    sender: Name | None = None,
    recipient: Name | None = None,
    person: Name | None = None,
    subject: Name | None = None,
    account: Name | None = None,
    mailbox: Name | None = None,
    unread_only: bool = False,
    flagged_only: bool = False,
    has_attachment: bool | None = None,
    category: Categories | None = None,
    after: Date | None = None,
    before: Date | None = None,
    rerank: bool | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Search all mail. `query` ranks by meaning and keywords; `body` is exact text; the rest are filters."""
    criteria = Criteria(
        selection=ctx.scope.select(account, mailbox).only(category),
        dates=ctx.dates(after, before),
        **_matching(ctx, sender, recipient, person, subject),
        unread=unread_only,
        flagged=flagged_only,
        has_attachment=has_attachment,
    )
    if not query and not body:
        return _listed(ctx, criteria, limit, cursor)
    labels, live = _as_labels(criteria)
    search = Query(
        text=query or "",
        literal=body or "",
        literal_in="text",
        surfaces=[ctx.surface],
        account=account,
        folder=mailbox,
        person=None if live.person else person,
        dates=criteria.dates,
        labels=labels,
        categories=category or (),
        rerank=rerank,
        ids=None if live == Criteria(selection=live.selection, dates=live.dates) else ctx.source.store.ids(criteria),
    )
    page = ctx.search_page(search, limit, cursor)
    return replace(page, items=_with_live_state(ctx, page.items))


def query(
    ctx: MailContext,
    group_by: GroupBy | None = None,
    select: Annotated[list[Name] | None, Field(max_length=20)] = None,
    query: Name | None = None,
    sender: Name | None = None,
    recipient: Name | None = None,
    person: Name | None = None,
    subject: Name | None = None,
    account: Name | None = None,
    mailbox: Name | None = None,
    unread_only: bool = False,
    flagged_only: bool = False,
    has_attachment: bool | None = None,
    category: Categories | None = None,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Count mail in groups, or list only the fields in `select`. Here `query` is a part of the subject or sender."""
    criteria = Criteria(
        selection=ctx.scope.select(account, mailbox).only(category),
        dates=ctx.dates(after, before),
        text=(query or "").strip(),
        **_matching(ctx, sender, recipient, person, subject),
        unread=unread_only,
        flagged=flagged_only,
        has_attachment=has_attachment,
    )
    total = ctx.source.store.count(criteria)
    paging = ctx.paging(limit, cursor)
    if group_by:
        if select:
            raise ToolError("`select` chooses the fields of messages, and `group_by` gives groups.", "Pass only one.")
        found = groups(ctx, criteria, group_by)
        show = partial(with_unsubscribe, ctx, criteria) if group_by == "sender" else None
        return paging.slice(found, show, total_rows=total, total_groups=len(found))
    fields = [_field_name(name) for name in select or ("ref", "subject", "sender", "date_received")]
    messages = ctx.source.store.select(criteria, paging.limit + 1, paging.offset)
    kinds = categories(ctx, messages) if "category" in fields else {}
    return paging.page(messages, lambda each: _selected(ctx, each, fields) | kinds.get(each.id, {}), total_rows=total)


TOOLS = (
    Tool(search_messages, synonyms=CUPERTINO_NAMES),
    Tool(list_messages),
    Tool(count_messages),
    Tool(query, synonyms=CUPERTINO_NAMES),
    Tool(list_mailboxes),
    Tool(list_accounts),
)


def _matching(
    ctx: MailContext, sender: str | None, recipient: str | None, person: str | None, subject: str | None
) -> dict[str, Any]:
    """The criteria that a call's texts stand for."""
    return {
        "sender": party(ctx, sender),
        "recipient": party(ctx, recipient),
        "person": ctx.person(person) if person else None,
        "subject": (subject or "").strip(),
    }


def _listed(ctx: MailContext, criteria: Criteria, limit: int | None, cursor: str | None) -> Page:
    paging = ctx.paging(limit, cursor)
    messages = ctx.source.store.select(criteria, paging.limit + 1, paging.offset)
    names = known_names(ctx, messages)
    snippets = previews(ctx, messages[: paging.limit])
    kinds = categories(ctx, messages)
    return paging.page(messages, lambda each: summary(ctx, each, names) | kinds[each.id] | snippets.get(each.id, {}))


def _askable(ctx: MailContext, source: AppSource, account: str | None, mailbox: str | None) -> Selection:
    """Asking Mail about every mailbox would take minutes, so without one it is asked about the inboxes."""
    source.check_scope(ctx.scope.visible)
    if not mailbox:
        ctx.echo(mailbox=Role.INBOX)
    return ctx.scope.select(account, mailbox or Role.INBOX)


def _newest(ctx: MailContext, source: AppSource, selection: Selection, limit: int | None, cursor: str | None) -> Page:
    paging = ctx.paging(limit, cursor)
    count = min(paging.offset + paging.limit + 1, ctx.settings.degraded_max_messages)
    messages, total = source.heads(selection, count)
    names = known_names(ctx, messages)
    page = paging.slice(messages[:count], lambda message: summary(ctx, message, names))
    return replace(page, truncated=page.truncated or total > count)


def _mailboxes(ctx: MailContext, account: str | None) -> list[Mailbox]:
    selection = ctx.scope.select(account, include_hidden=True)
    visible = [mailbox for mailbox in ctx.source.containers() if selection.allows([mailbox.id])]
    visible.sort(key=lambda box: (box.is_local, fold(box.account.name), box.account.id, display_order(box)))
    return [mailbox for mailbox in visible if mailbox.path not in GMAIL_ROOTS]


def _as_labels(criteria: Criteria) -> tuple[list[str], Criteria]:
    """The filters that the index can apply itself, and the criteria that are left for the store."""
    labels = []
    if criteria.has_attachment:
        labels.append("attachment")
        criteria = replace(criteria, has_attachment=None)
    if criteria.sender and (address := criteria.sender.only_address):
        labels.append(f"from:{address}")
        criteria = replace(criteria, sender=None)
    if criteria.recipient and (address := criteria.recipient.only_address):
        labels.append(f"to:{address}")
        criteria = replace(criteria, recipient=None)
    if criteria.person and criteria.person.handles:
        criteria = replace(criteria, person=None)
    return labels, criteria


def _with_live_state(ctx: MailContext, hits: Sequence[object]) -> list[object]:
    """The index knows neither what is unread nor what is flagged."""
    found = [hit for hit in hits if isinstance(hit, Hit)]
    messages = ctx.source.store.by_ids([hit.id for hit in found])
    names = known_names(ctx, messages)
    live = {message.id: summary(ctx, message, names) for message in messages}
    return [
        {**hit.shown, **live.get(hit.id, {}), **{key: hit.shown.get(key) for key in ("ref", "snippet", "url")}}
        for hit in found
    ]


def _field_name(name: str) -> str:
    """Cupertino spells them `dateReceived`."""
    for field in SELECTABLE:
        if field.replace("_", "") == name.lower().replace("_", ""):
            return field
    raise UnknownNameError("field", name, SELECTABLE)


def _selected(ctx: MailContext, message: Message, fields: Sequence[str]) -> dict[str, object]:
    sender = shown(message.sender, {}) if message.sender else None
    values = (ctx.ref(message.id), message.subject, sender, message.received, message.sent)
    every = dict(zip(SELECTABLE, (*values, message.read, message.flagged, message.size, None), strict=True))
    return {name: every[name] for name in fields}
