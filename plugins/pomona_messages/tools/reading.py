"""The read tools. The search asks the index; all others read the live store."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal, cast

from pydantic import Field

from pomona.api import (
    Categories,
    Cursor,
    Date,
    Hit,
    Limit,
    Name,
    NotFoundError,
    Page,
    Query,
    QueryText,
    Ref,
    Tool,
    ToolError,
    excerpt,
    page_text,
)
from pomona_messages.lookup import (
    CHAT_REF,
    MessagesContext,
    brief_chats,
    chat_ref,
    find_chat,
    find_message,
    finder,
    handles_of,
    names_of,
    visible_messages,
)
from pomona_messages.models import Chat, Message, stored_time
from pomona_messages.showing import MAX_LISTED_MEMBERS, ME, Presenter, Shown, show_chat
from pomona_messages.store import links
from pomona_messages.store.database import Neighbours
from pomona_messages.store.finding import Criteria
from pomona_messages.tools.chats import chat_categories, last_messages
from pomona_messages.tools.counting import GroupBy, tally

MAX_AROUND = 25
MAX_REPLIES = 20
MAX_EDIT_CHARS = 1000
GROUPS_LIMIT = 50
CHATS_LIMIT = 15
CUPERTINO_NAMES = {"chat_ref": "chat", "handle": "person"}

Direction = Literal["sent", "received"]


def list_chats(
    ctx: MessagesContext,
    person: Name | None = None,
    unread: bool = False,
    category: Categories | None = None,
    include_filtered: bool = False,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """List conversations, most recently active first. include_filtered adds spam and promotions."""
    selection = ctx.scope.select(include_hidden=include_filtered or bool(person) or _asks_for_machines(category))
    wanted = handles_of(ctx, person) if person else None
    counts = tally(ctx, finder(ctx, Criteria(selection=ctx.scope.visible, unread=True)), "chat").counts
    chats = [
        (chat, last)
        for chat, last in last_messages(ctx, selection)
        if (wanted is None or not wanted.isdisjoint(chat.people)) and (counts[chat.id] or not unread)
    ]
    if category:
        of_all = chat_categories(ctx, chats)
        chats = [each for each in chats if of_all.get(each[0].id) in category]
    paging = ctx.paging(limit, cursor, CHATS_LIMIT)
    shown = chats[paging.offset : paging.offset + paging.limit]
    newest = {message.pk: message for message in visible_messages(ctx, [last for _, last in shown])}
    members = [handle for chat, _ in shown for handle in chat.people[:MAX_LISTED_MEMBERS]]
    names = names_of(ctx, [*members, *(message.handle for message in newest.values())])
    kinds = chat_categories(ctx, shown)
    items = [
        show_chat(chat, newest.get(last), counts[chat.id], names) | {"category": kinds.get(chat.id)}
        for chat, last in shown
    ]
    return replace(paging.slice(chats, None, total=len(chats)), items=items)


def list_messages(
    ctx: MessagesContext,
    chat: Name | None = None,
    person: Name | None = None,
    sender: Name | None = None,
    after: Date | None = None,
    before: Date | None = None,
    unread: bool | None = None,
    include_reactions: bool = False,
    category: Categories | None = None,
    include_filtered: bool = False,
    oldest_first: bool = False,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """List messages, newest first. chat: a ref or name. person: every chat with them. sender: who wrote it, or "me"."""
    criteria, _ = _criteria(ctx, chat, person, sender, after, before, category, include_filtered)
    criteria = replace(criteria, unread=unread, reactions=include_reactions, events=True)
    paging = ctx.paging(limit, cursor)
    pks = finder(ctx, criteria).pks(paging.limit + 1, paging.offset, oldest_first=oldest_first)
    messages = links.merged(ctx.source.store, visible_messages(ctx, pks[: paging.limit]))
    return replace(paging.page(pks), items=Presenter(ctx, messages).listed(with_chat=not chat))


def search_messages(
    ctx: MessagesContext,
    query: QueryText | None = None,
    contains: QueryText | None = None,
    chat: Name | None = None,
    person: Name | None = None,
    sender: Name | None = None,
    after: Date | None = None,
    before: Date | None = None,
    category: Categories | None = None,
    include_filtered: bool = False,
    rerank: bool | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Search all messages. query ranks by meaning and keywords; contains is exact text (alone: newest first)."""
    if not query and not contains:
        raise ToolError("There is nothing to search for.", "Pass `query` or `contains`, or use list_messages.")
    criteria, found = _criteria(ctx, chat, person, sender, after, before, category, include_filtered)
    search = Query(
        text=query or "",
        literal=contains or "",
        surfaces=[ctx.surface],
        folder=found.id if found else None,
        dates=criteria.dates,
        labels=["sent"] if criteria.from_me else [],
        categories=category or (),
        include_hidden=include_filtered or bool(person or criteria.sender) or _asks_for_machines(category),
        rerank=rerank,
    )
    if criteria.sender or (person and criteria.person != ctx.person(person).handles):
        search = replace(search, ids=finder(ctx, criteria).guids())  # the index does not know these
    else:
        search = replace(search, person=person)
    page = ctx.search_page(search, limit, cursor)
    hits = cast("Sequence[Hit]", page.items)
    live = {each.id: each for each in visible_messages(ctx, ctx.source.store.pks([hit.id for hit in hits]))}
    presenter = Presenter(ctx, list(live.values()))
    return replace(page, items=[_show_hit(hit, presenter.heading(live[hit.id])) for hit in hits if hit.id in live])


def get_message(
    ctx: MessagesContext,
    ref: Ref,
    around: Annotated[int, Field(ge=0, le=MAX_AROUND)] = 0,
    cursor: Cursor | None = None,
) -> dict[str, object]:
    """Read one message with its reactions, edits, replies and attachments, and `around` messages on each side."""
    if ref.strip().startswith(CHAT_REF):
        return _get_chat(ctx, find_chat(ctx, ref))
    store, message = ctx.source.store, find_message(ctx, ref)
    if message.problem:
        ctx.degrade("content", message.problem, "Its `url` opens it in Messages.")
    presenter = Presenter(ctx, [message])
    shown = presenter.heading(message, most=None) | {"service": message.service, "status": message.status}
    if message.text or cursor:
        shown |= page_text(message.text, cursor)
    if cursor:
        return shown
    edits = [
        {"date": stored_time(edit.seconds), "text": _cut(edit.text), "part": edit.part or None}
        for edit in message.edits
    ]
    replies = visible_messages(ctx, store.replies(message.id))
    root = visible_messages(ctx, store.pks([message.reply_to])) if message.reply_to else []
    _, earlier, later = next(iter(store.neighbours([message.pk], around)), Neighbours(message.pk, [], []))
    return shown | {
        "edited_at": message.edited,
        "edits": edits or None,
        "mentions": [presenter.name(store.normalised(handle)) for handle in message.mentions] or None,
        "reply_to_text": excerpt(root[0].text) or None if root else None,
        "replies": _listed(ctx, replies[:MAX_REPLIES]),
        "total_replies": len(replies) if len(replies) > MAX_REPLIES else None,
        "earlier": _listed(ctx, visible_messages(ctx, earlier[::-1])),
        "later": _listed(ctx, visible_messages(ctx, later)),
    }


def count_messages(
    ctx: MessagesContext,
    chat: Name | None = None,
    person: Name | None = None,
    sender: Name | None = None,
    direction: Direction | None = None,
    after: Date | None = None,
    before: Date | None = None,
    unread: bool | None = None,
    include_reactions: bool = False,
    category: Categories | None = None,
    include_filtered: bool = False,
    group_by: GroupBy | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Count messages, in total or in groups. Filters as in list_messages."""
    criteria, _ = _criteria(ctx, chat, person, sender, after, before, category, include_filtered)
    if criteria.from_me and direction == "received":
        raise ToolError('`sender` is "me", but `direction` is "received".', "Leave one of them out.")
    from_me = direction == "sent" if direction else criteria.from_me
    criteria = replace(criteria, from_me=from_me, unread=unread, reactions=include_reactions)
    counted = tally(ctx, finder(ctx, criteria), group_by)
    keys = sorted(counted.counts, key=lambda key: key or "", reverse=group_by in ("day", "month"))
    if group_by not in ("day", "month"):
        keys.sort(key=lambda key: -counted.counts[key])
    totals = {"total": counted.total, "sent": counted.total_sent, "received": counted.total - counted.total_sent}
    page = ctx.paging(limit, cursor, GROUPS_LIMIT).slice(keys, None, **totals)
    keys = cast("list[str | None]", page.items)
    groups = []
    for key, label in zip(keys, _group_labels(ctx, group_by, keys), strict=True):
        count, sent = counted.counts[key], counted.sent[key]
        groups.append(label | {"count": count, "sent": sent, "received": count - sent})
    return replace(page, items=groups)


READ_TOOLS = (
    Tool(list_chats),
    Tool(list_messages, synonyms=CUPERTINO_NAMES),
    Tool(search_messages, synonyms=CUPERTINO_NAMES),
    Tool(get_message, getter=True),
    Tool(count_messages, synonyms=CUPERTINO_NAMES),
)


def _criteria(
    ctx: MessagesContext,
    chat: str | None,
    person: str | None,
    sender: str | None,
    after: str | None,
    before: str | None,
    category: Categories | None,
    include_filtered: bool,
) -> tuple[Criteria, Chat | None]:
    """The filters that the tools share, and the chat. Naming a chat, a person or a machine's category reaches into
    filtered chats too."""
    found = find_chat(ctx, chat) if chat else None
    from_me = bool(sender) and (sender or "").strip().lower() == ME
    senders = handles_of(ctx, sender) if sender and not from_me else None
    named = bool(found or person or senders) or _asks_for_machines(category)
    selection = ctx.scope.select(include_hidden=include_filtered or named).only(category)
    if found:
        selection = replace(selection, include=frozenset([found.id]))
        ctx.echo(chat=brief_chats(ctx, [found])[0])
    criteria = Criteria(
        selection=selection,
        person=handles_of(ctx, person) if person else None,
        sender=senders,
        from_me=from_me or None,
        dates=ctx.dates(after, before),
    )
    return criteria, found


def _asks_for_machines(category: Categories | None) -> bool:
    """Messages files codes, receipts and offers in filtered chats."""
    return any(each.is_machine for each in category or ())


def _show_hit(hit: Hit, live: Shown) -> Shown:
    """The index knows neither names nor reactions."""
    return {**hit.shown, **{key: value for key, value in live.items() if value is not None}, "ref": hit.ref}


def _get_chat(ctx: MessagesContext, chat: Chat) -> Shown:
    """A chat's ref gives its members and its last messages."""
    selection = replace(ctx.scope.visible, include=frozenset([chat.id]))
    unread = tally(ctx, finder(ctx, Criteria(selection=selection, unread=True)), None).total
    pks = finder(ctx, Criteria(selection=selection)).pks(MAX_REPLIES + 1)
    if selection.exclude_categories and not pks:
        raise NotFoundError(chat_ref(chat))
    messages = links.merged(ctx.source.store, visible_messages(ctx, pks[:MAX_REPLIES]))
    names = names_of(ctx, [*chat.people, *(message.handle for message in messages[:1])])
    return show_chat(chat, next(iter(messages), None), unread, names, None) | {
        "category": chat_categories(ctx, [(chat, pk) for pk in pks[:1]]).get(chat.id),
        "messages": _listed(ctx, messages),
        "more": "apple_messages_list_messages has the earlier ones." if len(pks) > MAX_REPLIES else None,
    }


def _listed(ctx: MessagesContext, messages: Sequence[Message]) -> list[Shown] | None:
    return Presenter(ctx, messages).listed(with_chat=False) if messages else None


def _cut(text: str) -> str:
    return text if len(text) <= MAX_EDIT_CHARS else text[:MAX_EDIT_CHARS] + "…"


def _group_labels(ctx: MessagesContext, group_by: GroupBy | None, keys: Sequence[str | None]) -> list[Shown]:
    if group_by == "chat":
        chats = [cast("Chat | None", ctx.scope.containers.get(key or "")) for key in keys]
        names = names_of(ctx, [handle for chat in chats if chat for handle in chat.people])
        return [{"chat": chat.shown_as(names), "ref": chat_ref(chat)} if chat else {"no_chat": True} for chat in chats]
    if group_by == "handle":
        names = names_of(ctx, keys)
        # What the user writes in a group has no handle.
        return [{"handle": key, "name": names.get(key)} if key else {"no_handle": True} for key in keys]
    if group_by == "category":
        return [{"category": key} if key else {"no_category": True} for key in keys]
    return [{group_by or "": key} if key else {"no_date": True} for key in keys]
