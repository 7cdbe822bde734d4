"""Making and changing cards. Each write is saved, then read back from the app, which the store may lag."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from typing import Any

from pomona.api import (
    Body,
    Date,
    Name,
    NotMadeError,
    Ref,
    Subject,
    Tool,
    ToolError,
    Write,
    excerpt,
    normalise_handle,
)
from pomona_contacts.decoders import full_name, read_label, written_day
from pomona_contacts.lookup import ContactsContext, find_card
from pomona_contacts.models import ID_SUFFIX, Card, Contact
from pomona_contacts.scripting import (
    BLANK,
    HANDLES_PER_SCRIPT,
    READ_CARD,
    UNMAKE_CARD,
    WRITE_CARD,
    ScriptHandles,
    Values,
    script_name,
)
from pomona_contacts.writes.requests import (
    DEFAULT_LABELS,
    FIELDS,
    Additions,
    NewHandles,
    checked_additions,
    checked_fields,
    every_account,
    for_script,
    refuse_duplicate,
)


def create_contact(
    ctx: ContactsContext,
    first_name: Name | None = None,
    last_name: Name | None = None,
    nickname: Name | None = None,
    organization: Name | None = None,
    job_title: Name | None = None,
    department: Name | None = None,
    note: Body | None = None,
    company: bool | None = None,
    birthday: Date | None = None,
    phones: NewHandles | None = None,
    emails: NewHandles | None = None,
    allow_duplicate: bool = False,
) -> dict[str, object]:
    """Make a card in the default account. It needs a name or an organization. A birthday is 1990-06-14 or --06-14."""
    values = (first_name, last_name, nickname, organization, job_title, department, note, company, birthday)
    fields = {name: value for name, value in checked_fields(values).items() if value}
    name = full_name(fields.get("first_name", ""), "", fields.get("last_name", ""), "") or fields.get("organization")
    if not name:
        raise ToolError("A card needs a name.", "Give first_name, last_name or organization.")
    if company is None and not fields.keys() & {"first_name", "last_name"}:
        fields["company"] = True
    additions = checked_additions(ctx, phones, emails)
    handles = {handle for each in additions.values() for handle in each}
    accounts = every_account(ctx)
    if not allow_duplicate:
        refuse_duplicate(ctx, name, handles)
    plan = {"create": name, **_show_request(fields, additions)}
    with ctx.write(plan, "Created the contact", Subject(excerpt(name), accounts, handles)) as write:
        written = _write(write, {"before": BLANK | {"name": name}}, *for_script(fields, additions))
    return _result(ctx, "created", written, fields, additions)


def update_contact(
    ctx: ContactsContext,
    ref: Ref,
    first_name: Name | None = None,
    last_name: Name | None = None,
    nickname: Name | None = None,
    organization: Name | None = None,
    job_title: Name | None = None,
    department: Name | None = None,
    note: Body | None = None,
    company: bool | None = None,
    birthday: Date | None = None,
    phones: NewHandles | None = None,
    emails: NewHandles | None = None,
) -> dict[str, object]:
    """Change a card. What is left out is kept, "" clears, `note` is replaced whole, phones and emails are added."""
    card, contact = find_card(ctx, ref)
    fields = checked_fields(
        (first_name, last_name, nickname, organization, job_title, department, note, company, birthday)
    )
    additions = checked_additions(ctx, phones, emails)
    if not fields and not any(additions.values()):
        raise ToolError("Nothing to change was given.", 'Pass a field. To clear one, pass "".')
    replaced = {name: excerpt(card.fields[name]) for name in fields if name in card.fields}
    plan = {"update": card.name, **_show_request(fields, additions), "replaces": replaced or None}
    places = [key for key in card.containers if key in ctx.scope.containers]
    subject = Subject(excerpt(card.name), places, card.handles, ctx.ref(card.id))
    with ctx.write(plan, "Changed the contact", subject) as write:
        before = write.run(READ_CARD, {"id": card.unique_id})
        fields = {name: value for name, value in fields.items() if before["fields"][script_name(name)] != value}
        for kind, wanted in additions.items():
            for each in before[kind]:
                wanted.pop(normalise_handle(each["value"], ctx.mac.region), None)
        if not fields and not any(additions.values()):
            return {"status": "unchanged", **_show_card(ctx, before)}
        written = _write(write, {"before": before, "extras": _extras(card, contact)}, *for_script(fields, additions))
        if written["card"] == before:
            hint = "The card may be read-only, as a company directory's are."
            raise NotMadeError("Contacts did not take the change.", hint)
    return _result(ctx, "updated", written, fields, additions)


def undo_create(ctx: ContactsContext, state: dict[str, Any]) -> dict[str, object]:
    after = _still_as_written(ctx, state["after"], {})
    with ctx.write({"delete": after["name"]}, "Deleted the contact", Subject(excerpt(after["name"]))) as write:
        return _warning(write.run(UNMAKE_CARD, {"id": after["id"]}))


def undo_update(ctx: ContactsContext, state: dict[str, Any]) -> dict[str, object]:
    before, after = state["before"], _still_as_written(ctx, state["after"], state.get("extras"))
    fields = {name: value for name, value in before["fields"].items() if after["fields"][name] != value}
    added = [(kind, each) for kind in DEFAULT_LABELS for each in after[kind] if each not in before[kind]]
    with ctx.write({"restore": before["name"]}, "Restored the contact", Subject(excerpt(before["name"]))) as write:
        written = _write(write, {"before": after}, fields, added)
    status = "undone" if _matches(written["card"], before) else "partial"
    return {"status": status, **_show_card(ctx, written["card"]), **_warning(written)}


WRITE_TOOLS = (
    Tool(
        create_contact,
        writes=True,
        only_adds=True,
        undo=undo_create,
        trial={"first_name": "Pomona", "last_name": "Trial"},
    ),
    Tool(update_contact, writes=True, undo=undo_update, trial_edit={"job_title": "Edited by Pomona"}),
)


def _write(write: Write, state: Values, fields: Values, handles: ScriptHandles) -> Values:
    """Change the card `state["before"]`, and read it back. Until then, the undo goes by what was asked."""
    card = state["before"] | {"fields": state["before"]["fields"] | fields}
    had_unsaved_edits = False
    for first in range(0, len(handles) or 1, HANDLES_PER_SCRIPT):
        part = handles[first : first + HANDLES_PER_SCRIPT]
        saved = write.run(WRITE_CARD, {"id": card["id"], "fields": {} if first else fields, "handles": part})
        had_unsaved_edits |= saved["hadUnsavedEdits"]
        added = {kind: card[kind] + [each for its, each in part if its == kind] for kind in DEFAULT_LABELS}
        card = card | added | {"id": saved["id"]}
        write.undoable(state | {"after": card})
    card = write.run(READ_CARD, {"id": card["id"]}, undo=lambda after: state | {"after": after})
    return {"card": card, "hadUnsavedEdits": had_unsaved_edits}


def _still_as_written(ctx: ContactsContext, after: Values, extras: Values | None) -> Values:
    now: Values = ctx.actions.run(READ_CARD, {"id": after["id"]})
    stored = ctx.source.book(ctx.scope.visible).get(after["id"])
    if not _matches(now, after) or (stored and extras not in (None, _extras(*stored))):
        raise ToolError("The card has changed since, so the write was not undone.", "Change it in Contacts.")
    return now


def _matches(now: Values, recorded: Values) -> bool:
    """A recorded card may lack its empty values, the ids of its handles, and keys that were added since."""

    def essence(card: Values) -> Values:
        return {key: card[key] for key in ("hasPhoto", "isMe", "details") if key in recorded} | {
            "fields": {name: value for name, value in card["fields"].items() if value},
            "others": {at: count for at, count in enumerate(card["others"]) if count},
            **{kind: sorted((each["label"], each["value"]) for each in card[kind]) for kind in DEFAULT_LABELS},
        }

    return essence(now) == essence(recorded)


def _extras(card: Card, contact: Contact) -> Values:
    """What the store shows of a card and scripts do not."""
    linked = [each.id for each in contact.cards if card.link_id and each.link_id == card.link_id and each is not card]
    extras = {name: card.fields.get(name) for name in ("phonetic_organization", "other_calendar_birthday")}
    return {name: value for name, value in {**extras, "linked": sorted(linked)}.items() if value}


def _result(
    ctx: ContactsContext, status: str, written: Mapping[str, Any], fields: Mapping[str, object], additions: Additions
) -> dict[str, object]:
    card = written["card"]
    missing = [name for name, value in fields.items() if card["fields"][script_name(name)] != value]
    for kind, wanted in additions.items():
        held = {normalise_handle(each["value"], ctx.mac.region) for each in card[kind]}
        missing += [each["value"] for handle, each in wanted.items() if handle not in held]
    return {
        "status": "partial" if missing else status,
        "not_saved": missing or None,
        **_show_card(ctx, card),
        **_warning(written),
    }


def _warning(written: Mapping[str, Any]) -> dict[str, object]:
    return (
        {"warning": "Contacts had unsaved edits, which were saved along with this."}
        if written["hadUnsavedEdits"]
        else {}
    )


def _show_card(ctx: ContactsContext, card: Mapping[str, Any]) -> dict[str, object]:
    fields = {name: value for name in FIELDS if (value := card["fields"][script_name(name)])}
    return {
        "ref": ctx.ref(card["id"].removesuffix(ID_SUFFIX)),
        "name": card["name"],
        **_show_request(fields, {kind: {each["id"]: each for each in card[kind]} for kind in DEFAULT_LABELS}),
        "url": f"addressbook://{card['id']}",
    }


def _show_request(fields: Mapping[str, Any], additions: Additions) -> dict[str, object]:
    shown = dict(fields)
    if "birthday" in fields:
        shown["birthday"] = written_day(date(*fields["birthday"])) if fields["birthday"] else ""
    if "note" in fields:
        shown["note"] = excerpt(fields["note"])
    for kind, each in additions.items():
        shown[kind] = [{"label": read_label(one["label"]), "value": one["value"]} for one in each.values()] or None
    return shown
