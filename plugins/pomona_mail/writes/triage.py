"""The write tools that flag, move and delete messages."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from pomona.api import JournalEntry, Name, Refs, Tool, ToolError, batch_result, quoted
from pomona_mail import scripting
from pomona_mail.lookup import MailContext, find_message, target_of
from pomona_mail.models import Mailbox, Message, Role
from pomona_mail.showing import short_subject
from pomona_mail.source import MailSource

# Mail's store follows a change within about two seconds; a move on Exchange takes longer.
VERIFY_SECONDS = 9.0
POLL_SECONDS = 0.25
FLAG_NAMES = {"readStatus": "read", "flaggedStatus": "flagged", "flagIndex": "flag_index", "junkMailStatus": "junk"}

Outcome = Mapping[str, Any] | ToolError


class Batch:
    """The messages that a call names. One that cannot be found or used fails alone."""

    def __init__(self, ctx: MailContext, refs: Sequence[str], check: Callable[[Message], object] | None = None) -> None:
        self._ctx = ctx
        self.messages: dict[str, Message] = {}
        self.outcomes: dict[str, Outcome] = {}
        self._refs = list(dict.fromkeys(refs))
        for ref in self._refs:
            try:
                message = find_message(ctx, ref)
                if check:
                    check(message)
                self.messages[ref] = message
            except ToolError as error:
                self.outcomes[ref] = error
        if not self.messages:
            self.result()  # raises, since all have failed

    def begin(self, action: str, **details: object) -> None:
        named = [
            {"ref": ref, "title": short_subject(message), "mailbox": self.place(message).path}
            for ref, message in self.messages.items()
        ]
        skipped = [{"ref": ref, "error": str(error)} for ref, error in self.outcomes.items()]
        self._ctx.actions.begin({action: named, **details, "skipped": skipped or None})

    def place(self, message: Message) -> Mailbox:
        return next(box for box in message.mailboxes if box.id in self._ctx.scope.containers)

    def journal(self, verb: str, *others: Mailbox) -> JournalEntry:
        messages = list(self.messages.values())
        what = quoted(messages[0].subject) if len(messages) == 1 else f"{len(messages)} messages"
        places = {box.id for box in (*map(self.place, messages), *others)}
        handles = {handle for message in messages for handle in message.handles}
        return self._ctx.actions.journal(f"{verb} {what}", {"refs": list(self.messages)}, places, handles)

    def result(self) -> dict[str, object]:
        return batch_result(({"ref": ref}, self.outcomes[ref]) for ref in self._refs)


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
    watched = [*{*values, *(("flaggedStatus", "flagIndex") if values.keys() & {"flaggedStatus", "flagIndex"} else ())}]
    batch = Batch(ctx, refs)
    batch.begin("change", set=_named(values))
    entry = batch.journal("Changed the flags of")
    changed = _set_flags(ctx, batch, {ref: {"values": values, "watched": watched} for ref in batch.messages})
    if changed:
        entry.done({"changed": changed})
    return batch.result()


def undo_flags(ctx: MailContext, state: dict[str, Any]) -> Mapping[str, object]:
    batch = Batch(ctx, list(state["changed"]))
    batch.begin("restore_flags")
    requests = {}
    for ref in batch.messages:
        before, after = state["changed"][ref]["before"], state["changed"][ref]["after"]
        values = {name: before[name] for name in FLAG_NAMES if name in before}
        if values.get("flagIndex") == -1:
            del values["flagIndex"]
        requests[ref] = {"values": values, "watched": list(after), "expected": after}
    _set_flags(ctx, batch, requests)
    return batch.result()


def move_messages(
    ctx: MailContext, refs: Refs, destination_mailbox: Name, destination_account: Name | None = None
) -> dict[str, object]:
    """Move messages to a mailbox (a path, or a role such as archive), by default in each one's own account."""
    chosen = ctx.scope.account(destination_account).id if destination_account else None

    def destination(message: Message) -> Mailbox:
        return _mailbox(ctx, chosen or message.home.account.id, destination_mailbox)

    batch = Batch(ctx, refs, destination)
    moves = {ref: _Move(message, batch.place(message), destination(message)) for ref, message in batch.messages.items()}
    batch.begin("move", to=sorted({f"{move.to.account.name}/{move.to.path}" for move in moves.values() if move.to}))
    entry = batch.journal("Moved", *(move.to for move in moves.values() if move.to))
    if moved := _move(ctx, batch, moves):
        entry.done({"moved": moved})
    return batch.result()


def delete_messages(ctx: MailContext, refs: Refs, permanently: bool = False) -> dict[str, object]:
    """Move messages to the Trash. Where Mail would erase one instead, that needs `permanently`."""

    def check(message: Message) -> None:
        if message.is_in(Role.TRASH) and not permanently:
            raise ToolError("The message is in the Trash already.", "To erase it for good, pass permanently=true.")

    batch = Batch(ctx, refs, check)
    batch.begin("delete", permanently=permanently or None)
    entry = batch.journal("Deleted")
    moves = {ref: _Move(message, batch.place(message), None) for ref, message in batch.messages.items()}
    items = [{"target": move.start(ctx), "inTrash": move.message.is_in(Role.TRASH)} for move in moves.values()]
    answers = ctx.actions.run_each(scripting.DELETE, {"items": items, "permanently": permanently})
    if moved := _verify(ctx, batch, moves, answers):
        entry.done({"moved": moved})
    return batch.result()


def undo_move(ctx: MailContext, state: dict[str, Any]) -> Mapping[str, object]:
    records = state["moved"]
    batch = Batch(ctx, list(records))
    boxes = {box.id: box for box in ctx.source.containers() if box.id in ctx.scope.containers}
    moves = {}
    for ref, message in list(batch.messages.items()):
        origin, now = boxes.get(records[ref]["from"]), boxes.get(records[ref]["to"])
        if origin and now and list(message.containers) == records[ref]["containers"]:
            moves[ref] = _Move(message, now, origin)
        else:
            del batch.messages[ref]
            batch.outcomes[ref] = ToolError("The message or its mailbox has changed since.", "Move it explicitly.")
    if moves:
        batch.begin("move_back")
        _move(ctx, batch, moves)
    return batch.result()


TOOLS = (
    Tool(set_message_flags, writes=True, undo=undo_flags),
    Tool(move_messages, writes=True, needs_confirm=True, undo=undo_move),
    Tool(delete_messages, writes=True, needs_confirm=True, undo=undo_move),
)


def _named(values: Mapping[str, object]) -> dict[str, object]:
    return {name: values[term] for term, name in FLAG_NAMES.items() if term in values}


def _set_flags(ctx: MailContext, batch: Batch, requests: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Returns the flags before and after, for each message that can be changed back."""
    items = [{"target": target_of(ctx, batch.messages[ref]), **request} for ref, request in requests.items()]
    changed = {}
    for ref, answer in zip(requests, ctx.actions.run_each(scripting.FLAGS, {"items": items}), strict=True):
        if isinstance(answer, ToolError):
            batch.outcomes[ref] = answer
        elif answer["after"] is None:
            batch.outcomes[ref] = {"status": "unverified", "note": "Mail moved the message once it was marked."}
        else:
            wanted, after = requests[ref]["values"], answer["after"]
            # Exchange has one colour, so only the flag itself is insisted on.
            if any(after[name] != value for name, value in wanted.items() if name != "flagIndex"):
                batch.outcomes[ref] = ToolError("Mail did not keep the change.", "Try it in Mail.", **_named(after))
            else:
                batch.outcomes[ref] = {
                    "status": "changed" if after != answer["before"] else "unchanged",
                    **_named(after),
                }
            if after != answer["before"]:
                changed[ref] = answer
    return changed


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


@dataclass
class _Move:
    message: Message
    origin: Mailbox
    to: Mailbox | None
    """None is the Trash, which Mail chooses."""
    bystanders: frozenset[int] = frozenset()
    """The message's other copies, whose being in the right place proves nothing."""

    def start(self, ctx: MailContext) -> dict[str, object]:
        """Note what is there now, and name the message to a script."""
        if isinstance(ctx.source, MailSource):
            self.bystanders = frozenset(each.rowid for each in ctx.source.store.copies(self.message)) - {
                self.message.rowid
            }
        return target_of(ctx, self.message, self.origin)

    def arrival(self, source: MailSource) -> tuple[Message, Mailbox] | None:
        for message in source.store.copies(self.message):
            left = self.origin.role is Role.ALL or self.origin.id not in message.containers
            for box in message.mailboxes if left and message.rowid not in self.bystanders else ():
                if box.id == self.to.id if self.to else box.role is Role.TRASH:
                    return message, box
        return None


def _move(ctx: MailContext, batch: Batch, moves: Mapping[str, _Move]) -> dict[str, Any]:
    needed = {ref: move for ref, move in moves.items() if move.to and move.to.id != move.origin.id}
    batch.outcomes |= {ref: {"status": "unchanged"} for ref in moves.keys() - needed}
    items = [{"target": move.start(ctx), "to": scripting.place(move.to)} for move in needed.values() if move.to]
    return _verify(ctx, batch, needed, ctx.actions.run_each(scripting.MOVE, {"items": items}) if items else [])


def _verify(ctx: MailContext, batch: Batch, moves: Mapping[str, _Move], answers: Sequence[Any]) -> dict[str, Any]:
    """Mail can accept a move and not make it, so only its store counts. Returns what undo needs, by new ref."""
    source = ctx.source
    waiting = {}
    for (ref, move), answer in zip(moves.items(), answers, strict=True):
        if isinstance(answer, ToolError):
            batch.outcomes[ref] = answer
        elif answer["gone"] and (answer.get("permanent") or not isinstance(source, MailSource)):
            batch.outcomes[ref] = {"status": "moved" if move.to else "deleted", "permanent": answer.get("permanent")}
        else:
            waiting[ref] = move
    moved = {}
    deadline = time.monotonic() + VERIFY_SECONDS
    while waiting and isinstance(source, MailSource):
        for ref, move in list(waiting.items()):
            if arrival := move.arrival(source):
                message, box = arrival
                new_ref = ctx.ref(message.id)
                status = "moved" if move.to else "deleted"
                batch.outcomes[ref] = {"status": status, "new_ref": new_ref, "mailbox": box.path}
                moved[new_ref] = {"from": move.origin.id, "to": box.id, "containers": message.containers}
                del waiting[ref]
        if not waiting or time.monotonic() >= deadline:
            break
        time.sleep(POLL_SECONDS)
    for ref in waiting:
        batch.outcomes[ref] = ToolError(
            "Mail took the request, but the message could not be seen to move. Gmail often ignores a script's move.",
            "Do not repeat it. Look again in a minute, or move it in Mail.",
            status="unverified",
        )
    return moved
