"""The checks behind `apple_messages_diagnostics`."""

from __future__ import annotations

from collections import Counter

from pomona.api import Finding
from pomona_messages.lookup import MessagesContext, finder, visible_chats, visible_messages
from pomona_messages.store.finding import Criteria, Finder
from pomona_messages.tools.chats import last_messages

CHECKED_MESSAGES = 500
MAX_LISTED_REFS = 10


def store(ctx: MessagesContext) -> Finding:
    """Whether the store can be read, and how much of it this client sees."""
    visible = ctx.scope.visible
    chats = [chat for chat, _ in last_messages(ctx, visible)] if visible.exclude_categories else visible_chats(ctx)
    return Finding(
        f"Read {ctx.source.store.path}.",
        facts={
            "chats": len(chats),
            "filtered_chats": sum(chat.hidden for chat in chats),
            "messages": _finder(ctx).counts()[0].total,
        },
    )


def bodies(ctx: MessagesContext) -> Finding:
    """Whether the newest messages decode. A few failures are their own; if all fail, the format has changed."""
    messages = visible_messages(ctx, _finder(ctx).pks(CHECKED_MESSAGES))
    sources = Counter(message.text_source for message in messages)
    failed = [ctx.ref(message.id) for message in messages if message.problem]
    return Finding(
        f"{len(messages) - len(failed)} of the newest {len(messages)} messages decode.",
        ok=not failed or sources["attributedBody"] > 0,
        hint="Messages still shows the others. Report the output of `pomona doctor --report`." if failed else None,
        facts={"text_sources": dict(sources), "undecodable": failed[:MAX_LISTED_REFS] or None},
    )


def _finder(ctx: MessagesContext) -> Finder:
    return finder(ctx, Criteria(selection=ctx.scope.visible))


PROBES = (store, bodies)
