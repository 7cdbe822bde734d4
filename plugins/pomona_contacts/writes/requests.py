"""What a call asks to be written, checked before any script runs."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from datetime import date
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from pomona.api import (
    Name,
    ToolError,
    fold,
    handle_kind,
    normalise_handle,
    quoted,
)
from pomona_contacts.decoders import NO_YEAR, stored_label
from pomona_contacts.lookup import ContactsContext
from pomona_contacts.models import AllContacts
from pomona_contacts.scripting import (
    ScriptHandles,
    Values,
    script_name,
)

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


def checked_fields(values: Sequence[str | bool | None]) -> dict[str, Any]:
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


def checked_additions(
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


def every_account(ctx: ContactsContext) -> list[str]:
    """A script cannot choose where a new card goes, so the client must be allowed everywhere that it might."""
    accounts = [each.id for each in ctx.source.containers() if isinstance(each, AllContacts)]
    if not all(ctx.scope.allows([key]) for key in accounts) or (ctx.scope.unmatched and any(ctx.source.gaps())):
        raise ToolError(
            "This client is limited to some accounts or groups, and a script cannot choose where a new card goes.",
            "Make the card in Contacts, or from a client without that limit.",
        )
    return accounts


def refuse_duplicate(ctx: ContactsContext, name: str, handles: Collection[str]) -> None:
    """A namesake with other numbers and addresses is someone else."""
    for contact in ctx.source.book(ctx.scope.visible).called(name):
        known = contact.person.handles
        if fold(contact.name) == fold(name) and not (handles and known and known.isdisjoint(handles)):
            hint = "Change it with apple_contacts_update_contact. If this is someone else, pass allow_duplicate=true."
            raise ToolError(f"There is a card for {quoted(name)} already.", hint, ref=contact.ref)


def for_script(fields: Values, additions: Additions) -> tuple[Values, ScriptHandles]:
    handles = [(kind, each) for kind, wanted in additions.items() for each in wanted.values()]
    return {script_name(name): value for name, value in fields.items()}, handles
