"""Puts messages together from their rows and blobs. A blob that does not decode costs only its own part."""

from __future__ import annotations

import mimetypes
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from sqlite3 import Row

from pomona.api import Attachment
from pomona_messages.decoders import (
    Card,
    DecodeError,
    decode_card,
    decode_runs,
    decode_summary,
    decode_text,
    decode_transcript,
)
from pomona_messages.models import (
    LINK_BALLOON,
    OBJECT,
    PLACED_STICKER,
    POLL_VOTE,
    REMOVAL_OFFSET,
    SCHEDULE_PENDING,
    SEND_LATER,
    TAPBACKS,
    Event,
    Message,
    Reaction,
    stored_time,
)
from pomona_messages.store.database import MessagesStore, Roster, numbers

TRANSCRIPT = "IMAudioTranscription"
ONE_TIME_CODE = "__kIMOneTimeCodeAttributeName"
MENTION = "__kIMMentionConfirmedMention"
LINK_CARD_IMAGE = ".pluginPayloadAttachment"

_WANTED_ATTRIBUTES = tuple(name.encode() for name in (TRANSCRIPT, ONE_TIME_CODE, MENTION))
# `rp` and `ec` as a binary plist spells them. Parsing the plist that every ordinary row has would double the work.
_CHANGE_KEYS = (b"\x52rp", b"\x52ec", b"<?xml")
# By `item_type` and `group_action_type`, or by the first alone.
_EVENTS: dict[object, str] = {
    (1, 0): "added",
    (1, 1): "removed",
    2: "renamed",
    (3, 0): "left",
    (3, 1): "photo_changed",
    (3, 2): "photo_removed",
    4: "location_sharing",
    6: "facetime",
}
_BALLOONS = {"Handwriting": "Handwriting", "DigitalTouch": "Digital Touch", "Polls": "Polls"}


def read_messages(store: MessagesStore, pks: Collection[int]) -> dict[int, Message]:
    """Those of the messages that are not deleted, in the order given."""
    if not pks:
        return {}
    roster, attachments = store.roster(), store.attachments(pks)
    rows = {row["pk"]: row for row in store.rows(pks)}
    return {pk: _message(store, roster, rows[pk], attachments.get(pk, ())) for pk in pks if pk in rows}


def read_reactions(store: MessagesStore, guids: Collection[str]) -> dict[str, list[Reaction]]:
    """The reactions that stand on each message: a person's last one on a part replaces their earlier ones."""
    handles = store.roster().handles
    standing: dict[tuple[object, ...], tuple[str, Reaction]] = {}
    for number, row in enumerate(store.reactions(guids)):
        code, (part, target) = row["associated_message_type"], _target(row)
        sender = None if row["is_from_me"] else handles.get(row["handle_id"], "unknown")
        key = (number,) if code == PLACED_STICKER else (target, part, sender)  # stickers pile up
        if code - REMOVAL_OFFSET in TAPBACKS:
            standing.pop(key, None)
        else:
            standing[key] = (target, Reaction(_reaction_kind(row), sender, part, stored_time(row["date"])))
    reactions = defaultdict(list)
    for target, reaction in standing.values():
        reactions[target].append(reaction)
    return reactions


def _message(store: MessagesStore, roster: Roster, row: Row, files: Sequence[Row]) -> Message:
    chats = {chat.id: chat for pk in numbers(row["chats"]) if (chat := roster.chats.get(pk))}
    message = Message(
        pk=row["pk"],
        id=str(row["guid"]),
        date=stored_time(row["date"]),
        chats=tuple(chats[key] for key in sorted(chats)),
        from_me=bool(row["is_from_me"]),
        handle=roster.handles.get(row["handle_id"]),
        own_handle=store.own_handle(row["destination_caller_id"], row["account"]),
        service=_string(row["service"]),
        text="",
        text_source="none",
        subject=_string(row["subject"]),
        reply_to=_string(row["thread_originator_guid"]),
        is_audio=bool(row["is_audio_message"]),
        unread=bool(row["unread"]),
    )
    if kind := row["item_type"]:
        name = _EVENTS.get((kind, row["group_action_type"] or 0)) or _EVENTS.get(kind, "other")
        person = roster.handles.get(row["other_handle"]) if name in ("added", "removed") else None
        message.event = Event(name, person, _string(row["group_title"]) if name == "renamed" else None)
        return message
    if (row["associated_message_type"] or 0) >= PLACED_STICKER:
        message.reaction, message.target = _reaction_kind(row), _target(row)[1]
        return message  # its text only quotes the target, which may since have been deleted or unsent
    message.attachments = tuple(_attachment(store, file) for file in files if not _is_card_image(file))
    _read_text(message, row, files)
    _read_card(message, row)
    _read_changes(message, row)
    if message.from_me:
        _read_status(message, row)
    return message


def _read_text(message: Message, row: Row, files: Sequence[Row]) -> None:
    blob = _blob(row["attributedBody"])
    if text := _string(row["text"]):
        message.text_source = "text"
    elif blob:
        try:
            text, message.text_source = decode_text(blob), "attributedBody"
        except DecodeError as error:
            message.text_source, message.problem = "undecodable", f"The message's text could not be decoded: {error}."
    if text and OBJECT in text:
        text = "\n".join(part.strip() for part in text.split(OBJECT) if part.strip())
    message.text = text or ""
    transcripts = []
    if any(name in blob for name in _WANTED_ATTRIBUTES):
        with suppress(DecodeError):
            attributes = [run.attributes for run in decode_runs(blob)]
            transcripts = _strings([each.get(TRANSCRIPT) for each in attributes])
            message.mentions = tuple(_strings([each.get(MENTION) for each in attributes]))
            codes = [code for each in attributes if isinstance(code := each.get(ONE_TIME_CODE), dict)]
            message.codes = tuple(_strings([code.get(key) for code in codes for key in ("displayCode", "code")]))
    for file in files if message.is_audio and not transcripts else ():
        with suppress(DecodeError):
            transcripts += _strings([decode_transcript(_blob(file["user_info"]))])
    if transcripts and not message.text:
        message.text, message.text_source = "\n".join(transcripts), "transcript"
    elif not message.text and not message.problem:
        message.text_source = "none"


def _read_card(message: Message, row: Row) -> None:
    if not (balloon := _string(row["balloon_bundle_id"])):
        return
    try:
        message.card = decode_card(_blob(row["payload_data"]))
    except DecodeError:  # a preview may never have been fetched, and drawings are not property lists
        if balloon != LINK_BALLOON:
            known = (name for mark, name in _BALLOONS.items() if mark in balloon)
            message.card = Card(app=next(known, balloon.rpartition(":")[2]))
        elif message.text:
            message.card = Card(url=message.text)


def _read_changes(message: Message, row: Row) -> None:
    """An unsend looks like an edit: only the summary tells them apart, as `date_retracted` often stays 0."""
    blob = _blob(row["message_summary_info"])
    unsent_parts, part_count = 0, 0
    if any(key in blob for key in _CHANGE_KEYS):
        with suppress(DecodeError):
            summary = decode_summary(blob)
            message.edits, unsent_parts, part_count = summary.edits, len(summary.unsent_parts), summary.part_count
    if unsent_parts or row["date_retracted"]:
        survives = 0 < unsent_parts < part_count or (unsent_parts and not part_count)
        message.unsent = "part" if survives and (message.text or message.attachments) else "all"
    if message.unsent == "all":
        message.text, message.text_source, message.problem = "", "none", None
        message.subject, message.card, message.attachments, message.edits = None, None, (), ()
    elif message.edits:
        message.edited = max(filter(None, (stored_time(edit.seconds) for edit in message.edits)), default=None)
    elif not message.unsent:
        message.edited = stored_time(row["date_edited"])


def _read_status(message: Message, row: Row) -> None:
    if row["error"]:
        message.status, message.error = "failed", row["error"]
    elif (row["schedule_type"], row["schedule_state"]) == (SEND_LATER, SCHEDULE_PENDING):
        message.status = "scheduled"
    elif row["is_delivered"]:
        message.status = "read" if row["date_read"] else "delivered"
    else:
        message.status = "sent" if row["is_sent"] else "sending"


def _attachment(store: MessagesStore, row: Row) -> Attachment:
    name = _string(row["transfer_name"]) or PurePosixPath(_string(row["filename"]) or "attachment").name
    extension = (_string(row["uti"]) or "").rpartition(".")[2]
    return Attachment(
        id=file_id(row),
        name=_string(row["emoji_image_short_description"]) or name,
        mime_type=_string(row["mime_type"]) or _guess_type(f"a.{extension}") or _guess_type(name),
        size=row["total_bytes"] or None,
        downloaded=store.file(row["filename"]) is not None,
    )


def file_id(row: Row) -> str:
    return str(row["guid"]).replace("#", "_")


def _guess_type(name: str) -> str | None:
    return mimetypes.types_map.get(PurePosixPath(name).suffix.lower())


def _is_card_image(row: Row) -> bool:
    return any(str(row[column]).endswith(LINK_CARD_IMAGE) for column in ("transfer_name", "filename"))


def _reaction_kind(row: Row) -> str:
    code = row["associated_message_type"]
    if code in (PLACED_STICKER, POLL_VOTE):
        return "sticker" if code == PLACED_STICKER else "poll_vote"
    emoji = _string(row["associated_message_emoji"])
    if code - REMOVAL_OFFSET in TAPBACKS:
        return f"removed {emoji or TAPBACKS[code - REMOVAL_OFFSET]}"
    return emoji or TAPBACKS.get(code, "other")


def _target(row: Row) -> tuple[int, str]:
    """The part and the GUID of the message that a row reacts to."""
    prefix, _, guid = (_string(row["associated_message_guid"]) or "").removeprefix("bp:").rpartition("/")
    part = prefix.removeprefix("p:")
    return int(part) if part.isdecimal() else 0, guid


def _string(value: object) -> str | None:
    """SQLite lets any column hold any type."""
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)) if value else None


def _blob(value: object) -> bytes:
    return value if isinstance(value, bytes) else b""


def _strings(values: Sequence[object]) -> list[str]:
    return list(dict.fromkeys(value for value in values if isinstance(value, str) and value))
