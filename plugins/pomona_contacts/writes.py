"""Making and changing cards. Each write is saved, then read back from the app, which the store may lag."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from pomona.api import Body, Date, Name, Ref, Tool, ToolError, excerpt, fold, handle_kind, normalise_handle, quoted
from pomona_contacts.decoders import NO_YEAR, full_name, read_label, stored_label, written_day
from pomona_contacts.lookup import ContactsContext, find_card
from pomona_contacts.models import ID_SUFFIX, AllContacts
from pomona_contacts.scripting import READ_CARD, UNMAKE_CARD, WRITE_CARD, script_name

MAX_NEW_HANDLES = 50
DEFAULT_LABELS = {"phones": "mobile", "emails": "home"}
FIELDS = (
    "first_name",
    "last_name",
    "nickname",
    "organization",
    "job_title",
    "department",
    "note",
    "company",
    "birthday",
)

_BIRTHDAY = re.compile(r"(?:(\d{4})[-/.]|--)?(\d{1,2})[-/.](\d{1,2})")


class NewHandle(BaseModel):
    model_config = ConfigDict(extra="forbid")

    value: Name
    label: Name | None = None


def _as_handles(given: object) -> object:
    """A bare number or address will do, alone or in a list."""
    return [
        {"value": each} if isinstance(each, str) else each for each in (given if isinstance(given, list) else [given])
    ]


NewHandles = Annotated[list[NewHandle], Field(max_length=MAX_NEW_HANDLES), BeforeValidator(_as_handles)]
Additions = dict[str, dict[str, dict[str, str]]]
"""`phones` and `emails` as the script takes them, by their normalised handles."""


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
    fields = {name: value for name, value in _checked_fields(values).items() if value}
    name = full_name(fields.get("first_name", ""), "", fields.get("last_name", ""), "") or fields.get("organization")
    if not name:
        raise ToolError("A card needs a name.", "Give first_name, last_name or organization.")
    if company is None and not fields.keys() & {"first_name", "last_name"}:
        fields["company"] = True
    additions = _checked_additions(ctx, phones, emails)
    handles = {handle for each in additions.values() for handle in each}
    accounts = _every_account(ctx)
    if not allow_duplicate:
        _refuse_duplicate(ctx, name, handles)
    ctx.actions.begin({"create": name, **_show_request(fields, additions)})
    entry = ctx.actions.journal(f"Created the contact {excerpt(name)}", {}, accounts, handles)
    written = ctx.actions.run(WRITE_CARD, _script_input(None, fields, additions))
    entry.done({"after": written["card"]})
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
    card, _ = find_card(ctx, ref)
    fields = _checked_fields(
        (first_name, last_name, nickname, organization, job_title, department, note, company, birthday)
    )
    additions = _checked_additions(ctx, phones, emails)
    if not fields and not any(additions.values()):
        raise ToolError("Nothing to change was given.", 'Pass a field. To clear one, pass "".')
    replaced = {name: excerpt(card.fields[name]) for name in fields if name in card.fields}
    ctx.actions.begin({"update": card.name, **_show_request(fields, additions), "replaces": replaced or None})

    before = ctx.actions.run(READ_CARD, {"id": card.unique_id})
    fields = {name: value for name, value in fields.items() if before["fields"][script_name(name)] != value}
    for kind, wanted in additions.items():
        for each in before[kind]:
            wanted.pop(normalise_handle(each["value"], ctx.mac.region), None)
    if not fields and not any(additions.values()):
        return {"status": "unchanged", **_show_card(ctx, before)}
    places = [key for key in card.containers if key in ctx.scope.containers]
    entry = ctx.actions.journal(f"Changed the contact {excerpt(card.name)}", {"before": before}, places, card.handles)
    written = ctx.actions.run(WRITE_CARD, _script_input(card.unique_id, fields, additions))
    if written["card"] == before:
        raise ToolError("Contacts did not take the change.", "The card may be read-only, as a company directory's are.")
    entry.done({"before": before, "after": written["card"]})
    return _result(ctx, "updated", written, fields, additions)


def undo_create(ctx: ContactsContext, state: dict[str, Any]) -> dict[str, object]:
    after = _still_as_written(ctx, state)
    ctx.actions.begin({"delete": after["name"]})
    return _warning(ctx.actions.run(UNMAKE_CARD, {"id": after["id"]}))


def undo_update(ctx: ContactsContext, state: dict[str, Any]) -> dict[str, object]:
    before, after = state["before"], _still_as_written(ctx, state)
    ctx.actions.begin({"restore": before["name"]})
    fields = {name: value for name, value in before["fields"].items() if after["fields"][name] != value}
    remove = {kind: [each["id"] for each in after[kind] if each not in before[kind]] for kind in DEFAULT_LABELS}
    written = ctx.actions.run(WRITE_CARD, {"id": after["id"], "fields": fields, "remove": remove})
    status = "undone" if written["card"] == before else "partial"
    return {"status": status, **_show_card(ctx, written["card"]), **_warning(written)}


WRITE_TOOLS = (
    Tool(
        create_contact,
        writes=True,
        only_adds=True,
        undo=undo_create,
        trial={"first_name": "Pomona", "last_name": "Trial"},
    ),
    Tool(update_contact, writes=True, undo=undo_update),
)


def _checked_fields(values: Sequence[str | bool | None]) -> dict[str, Any]:
    """Those of `FIELDS` that were given, with values as the script takes them."""
    fields: dict[str, Any] = {name: value for name, value in zip(FIELDS, values, strict=True) if value is not None}
    if "birthday" in fields:
        fields["birthday"] = _read_birthday(fields["birthday"].strip())
    return {
        name: value.strip() if isinstance(value, str) and name != "note" else value for name, value in fields.items()
    }


def _read_birthday(text: str) -> list[int] | None:
    if not text:
        return None
    hint = "Write it as 1990-06-14, or as --06-14 without a year."
    parts = _BIRTHDAY.fullmatch(text)
    if not parts or not (parts[1] or text.startswith("--")):  # 05/06 is May in one country and June in the next
        raise ToolError(f"Could not read {quoted(text)} as a birthday.", hint)
    try:
        day = date(max(int(parts[1] or 0), NO_YEAR), int(parts[2]), int(parts[3]))
    except ValueError:
        raise ToolError(f"There is no such day as {quoted(text)}.", hint) from None
    return [day.year, day.month, day.day]


def _checked_additions(
    ctx: ContactsContext, phones: list[NewHandle] | None, emails: list[NewHandle] | None
) -> Additions:
    additions: Additions = {"phones": {}, "emails": {}}
    for kind, given in (("phones", phones), ("emails", emails)):
        for each in given or ():
            value = each.value.strip()
            handle = normalise_handle(value, ctx.mac.region)
            is_email = handle_kind(handle) == "email"
            if is_email != (kind == "emails") or not (is_email or any(map(str.isdigit, value))):
                noun = "an email address" if kind == "emails" else "a phone number"
                raise ToolError(f"{quoted(value)} is not {noun}.", "Correct it, or put it in `note`.")
            if handle in ctx.scope.visible.exclude_people:
                raise ToolError(f"{quoted(value)} is outside what this client may use.", "Add it in Contacts.")
            additions[kind].setdefault(
                handle, {"label": stored_label(each.label or DEFAULT_LABELS[kind]), "value": value}
            )
    return additions


def _every_account(ctx: ContactsContext) -> list[str]:
    """A script cannot choose where a new card goes, so the client must be allowed everywhere that it might."""
    accounts = [each.id for each in ctx.source.containers() if isinstance(each, AllContacts)]
    if not all(ctx.scope.allows([key]) for key in accounts) or (ctx.scope.unmatched and any(ctx.source.gaps())):
        raise ToolError(
            "This client is limited to some accounts or groups, and a script cannot choose where a new card goes.",
            "Make the card in Contacts, or from a client without that limit.",
        )
    return accounts


def _refuse_duplicate(ctx: ContactsContext, name: str, handles: Collection[str]) -> None:
    """A namesake with other numbers and addresses is someone else."""
    for contact in ctx.source.book(ctx.scope.visible).called(name):
        known = contact.person.handles
        if fold(contact.name) == fold(name) and not (handles and known and known.isdisjoint(handles)):
            hint = "Change it with apple_contacts_update_contact. If this is someone else, pass allow_duplicate=true."
            raise ToolError(f"There is a card for {quoted(name)} already.", hint, ref=contact.ref)


def _still_as_written(ctx: ContactsContext, state: Mapping[str, Any]) -> dict[str, Any]:
    now: dict[str, Any] = ctx.actions.run(READ_CARD, {"id": state["after"]["id"]})
    if now != state["after"]:
        raise ToolError("The card has changed since, so the write was not undone.", "Change it in Contacts.")
    return now


def _script_input(unique_id: str | None, fields: Mapping[str, object], additions: Additions) -> dict[str, object]:
    return {
        "id": unique_id,
        "fields": {script_name(name): value for name, value in fields.items()},
        **{kind: list(each.values()) for kind, each in additions.items()},
    }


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
