"""Robin's chats on the sample Mac. Their text is in demo.toml."""

from __future__ import annotations

from contextlib import closing
from datetime import timedelta

from pomona.testing import CAST, Demo
from pomona_messages.testing.builder import Attached, MessagesBuilder


def build(demo: Demo) -> list[str]:
    """Write the store, and return searches that show it off."""
    story = demo.story(__file__)
    with closing(MessagesBuilder(demo.home)) as builder, builder:
        for each in story["chats"]:
            members = [_handle(who) or "" for who in each.pop("members")]
            messages = each.pop("messages")
            chat = builder.add_chat(*members, **each)
            for message in messages:
                at = demo.at(*message["at"])
                text = demo.dated(message["text"], "%A %-d %B")
                file = message.get("file")
                ref = builder.add_message(
                    chat,
                    message.get("was", text),
                    sender=_handle(message["from"]),
                    at=at,
                    unread=message.get("unread", False),
                    link_title=message.get("link_title"),
                    attachments=[Attached(file["name"], file.get("text", "").encode() or None, file.get("transcript"))]
                    if file
                    else [],
                )
                if "was" in message:
                    builder.edit(ref, text, at + timedelta(minutes=1))
                for who, kind in message.get("reactions", {}).items():
                    builder.react(ref, kind, sender=_handle(who), at=at + timedelta(minutes=2))
        for each in story["noise"]:
            chat = builder.add_chat(each["from"], service="SMS")
            for turn, at, number in demo.recurring(each):
                line = turn % len(each["texts"])
                builder.add_message(chat, each["texts"][line].replace("#", number), sender=each["from"], at=at)
                if "answers" in each:
                    builder.add_message(chat, each["answers"][line], at=at + timedelta(minutes=3))
    return list(story["searches"])


def _handle(who: str) -> str | None:
    return None if who == "me" else CAST[who].phone if who in CAST else who
