"""Messages and chats as results show them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import cast

from pomona.api import Category, attachment_ref, excerpt
from pomona_messages.lookup import MessagesContext, chat_ref, names_of
from pomona_messages.models import Chat, Message, Reaction
from pomona_messages.store.content import read_reactions

ME = "me"
# Long messages in a list share what the short ones leave of this.
LISTED_TEXT_BYTES = 250
MIN_LIST_TEXT_BYTES = 3000
MAX_LISTED_MEMBERS = 8
MAX_LISTED_PARTS = 5
"""Of a message's attachments, and of its reactions. `get_message` has all."""
SNIPPET_CHARS = 100

Shown = dict[str, object]


class Presenter:
    """Shows some messages. Their reactions and names are read once for all."""

    def __init__(self, ctx: MessagesContext, messages: Sequence[Message]) -> None:
        self._ctx = ctx
        self._messages = messages
        self._categories = ctx.categories([message.id for message in messages])
        self._reactions = {
            guid: [each for each in reactions if _may_show(ctx, each)]
            for guid, reactions in read_reactions(ctx.source.store, [message.id for message in messages]).items()
        }
        reactors = [each.sender for reactions in self._reactions.values() for each in reactions]
        self.names = names_of(ctx, [*reactors, *(handle for message in messages for handle in message.people)])

    def listed(self, *, with_chat: bool = True) -> list[Shown]:
        texts = [message.text.encode() for message in self._messages]
        most = _fair_share([len(text) for text in texts], max(LISTED_TEXT_BYTES * len(texts), MIN_LIST_TEXT_BYTES))
        return [
            self.heading(message, with_chat=with_chat)
            | {"text": text[:most].decode(errors="ignore") or None, "truncated": len(text) > most or None}
            for message, text in zip(self._messages, texts, strict=True)
        ]

    def heading(self, message: Message, *, with_chat: bool = True, most: int | None = MAX_LISTED_PARTS) -> Shown:
        """All but the text."""
        ctx, card, event = self._ctx, message.card, message.event
        ref, reactions = ctx.ref(message.id), self._reactions.get(message.id, [])
        shown: Shown = {
            "ref": ref,
            "date": message.date,
            "from": ME if message.from_me else self.name(message.handle),
            "from_me": message.from_me or None,
            "category": self._categories.get(message.id),
            "handle": message.sender if message.sender in self.names else None,
            "url": message.url,
        }
        if with_chat:
            chat = cast("Chat | None", ctx.scope.place(message.containers))
            shown |= {"chat": chat.shown_as(self.names), "chat_ref": chat_ref(chat)} if chat else {"no_chat": True}
        if event:
            return shown | {"event": {"kind": event.kind, "person": self.name(event.person), "name": event.name}}
        if message.reaction:
            return shown | {"reaction": message.reaction, "target": message.target and ctx.ref(message.target)}
        attachments = [
            {
                "ref": attachment_ref(ref, each.id),
                "name": each.name,
                "mime_type": each.mime_type,
                "size": each.size,
                "downloaded": each.downloaded,
            }
            for each in message.attachments[:most]
        ]
        if card:
            summary = excerpt(card.summary) if card.summary and most else card.summary
            about = {"title": card.title and excerpt(card.title), "summary": summary}
            shown |= (
                {"link": {"url": card.url, **about, "site": card.site}}
                if card.url
                else {"app": {"name": card.app, **about, "options": [excerpt(each) for each in card.options] or None}}
            )
        return shown | {
            "subject": message.subject,
            "text_source": message.text_source,
            "problem": message.problem,
            "unread": message.unread or None,
            "status": message.status if message.status in ("failed", "scheduled") else None,
            "error_code": message.error,
            "edited": bool(message.edited or message.edits) or None,
            "unsent": message.unsent == "all" or None,
            "partly_unsent": message.unsent == "part" or None,
            "reply_to": message.reply_to and ctx.ref(message.reply_to),
            "audio": message.is_audio or None,
            "attachments": attachments or None,
            "total_attachments": len(message.attachments) if len(message.attachments) > len(attachments) else None,
            "reactions": [self._reaction(each) for each in reactions[:most]] or None,
            "total_reactions": len(reactions) if most and len(reactions) > most else None,
        }

    def name(self, handle: str | None) -> str | None:
        return handle and self.names.get(handle, handle)

    def _reaction(self, reaction: Reaction) -> Shown:
        return {"kind": reaction.kind, "from": self.name(reaction.sender) or ME, "part": reaction.part or None}


def _may_show(ctx: MessagesContext, reaction: Reaction) -> bool:
    visible = ctx.scope.visible
    if reaction.sender in visible.exclude_people:
        return False
    if not visible.exclude_categories:
        return True
    known = reaction.sender is None or reaction.sender in ctx.source.standings.known
    return (Category.PERSON if known else Category.STRANGER) not in visible.exclude_categories


def show_chat(
    chat: Chat, last: Message | None, unread: int, names: Mapping[str, str], most: int | None = MAX_LISTED_MEMBERS
) -> Shown:
    members = [{"handle": handle, "name": names.get(handle)} for handle in chat.people[:most]]
    shown: Shown = {
        "ref": chat_ref(chat),
        "title": chat.shown_as(names),
        "group": chat.is_group or None,
        "participants": members,
        "total_participants": len(chat.people) if len(chat.people) > len(members) else None,
        "to_self": chat.to_self or None,
        "filtered": chat.hidden or None,
        "unread": unread or None,
        "url": chat.url,
    }
    if last:
        words = last.text or ", ".join(each.name for each in last.attachments)
        shown |= {
            "date": last.date,
            "last_from": ME if last.from_me else last.handle and names.get(last.handle, last.handle),
            "snippet": excerpt(words, size=SNIPPET_CHARS) or None,
            "service": last.service,  # the chat's own column goes stale
        }
    return shown


def _fair_share(sizes: Sequence[int], budget: int) -> int:
    """The greatest size to which all can be cut and still fit the budget together."""
    for position, size in enumerate(sorted(sizes)):
        share = budget // (len(sizes) - position)
        if size > share:
            return share
        budget -= size
    return max(sizes, default=0)
