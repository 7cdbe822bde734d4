"""The write tools that flag, move and delete messages."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from pomona.api import Batch, BatchWrite, Name, NotMadeError, Refs, Subject, Tool, ToolError, quoted, require_untouched
from pomona_mail import scripting
from pomona_mail.lookup import MailContext, find_message, target_of
from pomona_mail.models import Mailbox, Message, Role
from pomona_mail.showing import short_subject
from pomona_mail.source import MailSource

# Mail's store follows a change within about two seconds; a move on Exchange takes longer.
VERIFY_SECONDS = 9.0
FLAG_NAMES = {"readStatus": "read", "flaggedStatus": "flagged", "flagIndex": "flag_index", "junkMailStatus": "junk"}
COUPLED = frozenset({"flaggedStatus", "flagIndex"})
"""Setting either changes the other."""

Record = Mapping[str, Any]
"""What the journal keeps of one message."""


@dataclass
class Item:
    """A message in a batch, with all that its script needs: the store may be busy once the first has run."""

    ref: str
    message: Message
    origin: Mailbox
    target: Mapping[str, object]
    to: Mailbox | None
    """Where it is to go. A deletion names none, since Mail chooses the Trash."""
    bystanders: frozenset[int]
    """The message's other copies, whose being in the right place proves nothing."""

    @property
    def subject(self) -> Subject:
        places = [box.id for box in (self.origin, self.to) if box]
        title = short_subject(self.message) or ""
        return Subject(title, places, self.message.handles, self.ref, {"mailbox": self.origin.path})

    def record(self, **fields: object) -> Record:
        return {"ref": self.ref, "title": self.subject.title, **fields}


def set_message_flags(
    ctx: MailContext,
    refs: Refs,
    read: bool | None = None,
    flagged: bool | None = None,
    flag_index: Annotated[
        int | None, Field(ge=-1, le=6, description="-1 none, then red, orange, yellow, green, blue, purple, grey.")
    ] = None,
    junk: bool | None = None,
) -> dict[str, object]:
    """Mark messages as read or unread, flag them, or mark them as junk."""
    given = zip(FLAG_NAMES, (read, flagged, flag_index, junk), strict=True)
    values = {name: value for name, value in given if value is not None}
    if not values:
        raise ToolError("No change was asked for.", "Pass `read`, `flagged`, `flag_index` or `junk`.")
    if flagged is not None and flag_index is not None and flagged != (flag_index >= 0):
        raise ToolError("`flagged` and `flag_index` contradict each other.", "Pass only one.")
    batch = _batch(refs, lambda ref: _item(ctx, ref))
    with ctx.write_batch(_plan("change", batch, set=_named(values)), "Changed the flags of", batch) as write:
        place = {} if junk is None else {"mailbox": None}  # Mail refiles junk itself
        write.each(lambda item: {**_set_flags(ctx, write, item, values, {}), **place})
    return batch.result()


def undo_flags(ctx: MailContext, state: dict[str, Any]) -> Mapping[str, object]:
    records = _records(state, "changed")

    def find(record: Record) -> Item:
        item = _item(ctx, record["ref"])
        if record.get("containers") and isinstance(ctx.source, MailSource):
            require_untouched("message", {"mailbox": record["containers"]}, {"mailbox": list(item.message.containers)})
        return item

    def restore(item: Item) -> Record:
        before, after = records[item.ref]["before"], records[item.ref]["after"]
        values = {name: value for name, value in before.items() if after.get(name) != value}
        if values.get("flagIndex") == -1 and "flaggedStatus" in values:
            del values["flagIndex"]
        return _set_flags(ctx, write, item, values, after) if values else {"status": "unchanged"}

    batch = Batch.undoing(records.values(), find, lambda item: item.subject)
    with ctx.write_batch(_plan("restore_flags", batch), "Restored the flags of", batch) as write:
        write.each(restore)
    return batch.result()


def move_messages(
    ctx: MailContext, refs: Refs, destination_mailbox: Name, destination_account: Name | None = None
) -> dict[str, object]:
    """Move messages to a mailbox (a path, or a role such as archive), by default in each one's own account."""
    chosen = ctx.scope.account(destination_account).id if destination_account else None

    def find(ref: str) -> Item:
        item = _item(ctx, ref)
        item.to = _mailbox(ctx, chosen or item.message.home.account.id, destination_mailbox)
        return item

    batch = _batch(refs, find)
    places = sorted({f"{item.to.account.name}/{item.to.path}" for item in batch.items if item.to})
    return _move(ctx, _plan("move", batch, to=places), "Moved", batch)


def delete_messages(ctx: MailContext, refs: Refs, permanently: bool = False) -> dict[str, object]:
    """Move messages to the Trash. Where Mail would erase one instead, that needs `permanently`."""

    def find(ref: str) -> Item:
        item = _item(ctx, ref)
        if item.message.is_in(Role.TRASH) and not permanently:
            raise ToolError("The message is in the Trash already.", "To erase it for good, pass permanently=true.")
        return item

    batch = _batch(refs, find)
    return _move(ctx, _plan("delete", batch, permanently=permanently or None), "Deleted", batch, permanently)


def undo_move(ctx: MailContext, state: dict[str, Any]) -> Mapping[str, object]:
    boxes = {box.id: box for box in ctx.source.containers() if box.id in ctx.scope.containers}

    def find(record: Record) -> Item:
        message, origin = find_message(ctx, record["ref"]), boxes.get(record["from"])
        now = origin and _arrived_in(message, origin, record["to"])
        if not origin or not now or now.id not in boxes or _refiled(message, now, record):
            raise ToolError("The message or its mailbox has changed since.", "Move it explicitly.")
        require_untouched("message", record.get("flags", {}), _flags(message))
        return _item(ctx, record["ref"], now, origin)

    batch = Batch.undoing(_records(state, "moved").values(), find, lambda item: item.subject)
    return _move(ctx, _plan("move_back", batch), "Moved back", batch)


TOOLS = (
    Tool(set_message_flags, writes=True, undo=undo_flags),
    Tool(move_messages, writes=True, needs_confirm=True, undo=undo_move),
    Tool(delete_messages, writes=True, needs_confirm=True, undo=undo_move),
)


def _item(ctx: MailContext, ref: str, origin: Mailbox | None = None, to: Mailbox | None = None) -> Item:
    message = find_message(ctx, ref)
    origin = origin or next(box for box in message.mailboxes if box.id in ctx.scope.containers)
    copies = ctx.source.store.copies(message) if isinstance(ctx.source, MailSource) else ()
    bystanders = frozenset(each.rowid for each in copies) - {message.rowid}
    return Item(ref, message, origin, target_of(ctx, message, origin), to, bystanders)


def _batch(refs: Refs, find: Callable[[str], Item]) -> Batch[Item]:
    return Batch(refs, find, lambda item: item.subject)


def _plan(action: str, batch: Batch[Item], **details: object) -> dict[str, object]:
    named, skipped = ([each for each in batch.plan if ("error" in each) == failed] for failed in (False, True))
    return {action: named, **details, "skipped": skipped or None}


def _records(state: Mapping[str, Any], old_key: str) -> dict[str, Record]:
    """By ref. The first release kept them as a mapping under `old_key`."""
    listed = state.get("items") or [{"ref": ref, **record} for ref, record in state[old_key].items()]
    return {record["ref"]: record for record in listed}


def _named(values: Record) -> dict[str, object]:
    return {name: values[term] for term, name in FLAG_NAMES.items() if term in values}


def _set_flags(ctx: MailContext, write: BatchWrite[Item], item: Item, values: Record, expected: Record) -> Record:
    answer = write.run(scripting.FLAGS, {"target": item.target, "values": values, "expected": expected})
    before, after = answer["before"], answer["after"]
    affected = {*values, *(COUPLED if values.keys() & COUPLED else ())}
    if after != before:
        likely = {name: value for name, value in before.items() if name not in affected} | dict(values)
        stays = isinstance(ctx.source, MailSource) and "junkMailStatus" not in values  # Mail refiles junk itself
        write.undoable(item.record(before=before, after=after or likely, containers=stays and item.message.containers))
    if after is None:
        return {
            "status": "unverified",
            "note": "It could not be read back. Mail may have moved it, if it is junk.",
        }
    shown = _named({name: after[name] for name in affected})
    # Exchange has one colour, so only the flag itself is insisted on.
    if all(after[name] == value for name, value in values.items() if name != "flagIndex"):
        return {"status": "unchanged" if after == before else "changed", **shown}
    if after == before:
        raise NotMadeError("Mail did not keep the change.", "Try it in Mail.", **shown)
    return {"status": "partial", "note": "Mail kept only a part of the change.", **shown}


def _mailbox(ctx: MailContext, account_id: str, name: str) -> Mailbox:
    boxes = [box for box in ctx.source.containers() if box.account.id == account_id and box.id in ctx.scope.containers]
    roles = {box.role: box for box in boxes}
    if name.strip().lower() == Role.ARCHIVE and Role.ARCHIVE not in roles and Role.ALL in roles:
        return roles[Role.ALL]  # Gmail's archive
    named = {box.id for box in ctx.scope.find(name, boxes)}
    found = [box for box in boxes if box.id in named]
    found = [box for box in found if box.path.lower() == name.strip().lower()] or found
    if len(found) > 1:
        raise ToolError(f"Several mailboxes go by {quoted(name)}.", f"Use one of: {', '.join(b.path for b in found)}.")
    return found[0]


def _move(
    ctx: MailContext, plan: Record, action: str, batch: Batch[Item], permanently: bool = False
) -> dict[str, object]:
    """Move or delete. Mail can accept a move and not make it, so only its store counts, where there is one."""
    source = ctx.source if isinstance(ctx.source, MailSource) else None
    gone: set[str] = set()
    arrived: list[Message] = []

    def act(item: Item) -> Record:
        message, to = item.message, item.to
        if to and to.id == item.origin.id:
            return {"status": "unchanged"}
        if to:
            answer = write.run(scripting.MOVE, {"target": item.target, "to": scripting.place(to)})
        else:
            values = {"target": item.target, "inTrash": message.is_in(Role.TRASH), "permanently": permanently}
            answer = write.run(scripting.DELETE, values)
        if source and not answer.get("permanent"):
            record = _moved(item, to.id if to else None, flags=_flags(message), containers_before=message.containers)
            write.undoable(record)
        elif answer["gone"]:
            gone.add(item.ref)
        return {"status": "moved" if to else "deleted", "permanent": answer.get("permanent") or None, "mailbox": None}

    def look(item: Item) -> Record | None:
        if item.ref in gone:
            return {}
        for message in source.store.copies(item.message) if source else ():
            box = _arrived_in(message, item.origin, item.to.id if item.to else None)
            if box and message.rowid not in item.bystanders:
                ref = ctx.ref(message.id)
                write.undoable(_moved(item, box.id, ref=ref, flags=_flags(message), containers=message.containers))
                arrived.append(message)
                return {"new_ref": ref, "mailbox": box.path}
        return None

    unseen = ToolError(
        "Mail took the request, but the message could not be seen to move. Gmail often ignores a script's move.",
        "Do not repeat it. Look again in a minute, or move it in Mail.",
        status="unverified",
    )
    with ctx.write_batch(plan, action, batch) as write:
        write.each(act)
        write.settle_each(look, VERIFY_SECONDS if source else 0, otherwise=unseen)
        if source and arrived:  # a file can follow its row, and the host would take its coming for an edit
            write.settle(lambda: all(each.raw for each in source.contents(arrived)) or None)
    return batch.result()


def _moved(item: Item, to: str | None, **fields: object) -> Record:
    return item.record(**{"from": item.origin.id, "to": to}, **fields)


def _flags(message: Message) -> dict[str, bool]:
    return {"read": message.read, "flagged": message.flagged}


def _arrived_in(message: Message, origin: Mailbox, to: str | None) -> Mailbox | None:
    """The mailbox with the id `to`, or else the Trash, if the message is there and has left `origin`."""
    if origin.role is not Role.ALL and origin.id in message.containers:
        return None
    return next((box for box in message.mailboxes if (box.id == to if to else box.role is Role.TRASH)), None)


def _refiled(message: Message, now: Mailbox, record: Record) -> bool:
    """Whether it has been labelled since. Where the store had not shown the move, only a new label tells."""
    if "containers" in record:
        return list(message.containers) != list(record["containers"])
    return not {*record["containers_before"], now.id, message.home.id}.issuperset(message.containers)
