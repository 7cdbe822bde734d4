"""Who an outgoing message is from, and whom it may go to."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from email.utils import getaddresses, parseaddr
from typing import NamedTuple

from pomona.api import Account, AppleEventError, ToolError, quoted
from pomona_mail import scripting
from pomona_mail.lookup import MailContext
from pomona_mail.models import LOCAL_ACCOUNT
from pomona_mail.store.content import Content

MAX_RECIPIENTS = 100
NOT_RUNNING = -600

_ADDRESS = re.compile(r"""[^@\s<>,;"()\[\]\\]+@[^@\s<>,;"()\[\]\\]+\.\w[\w-]*""")


class Identity(NamedTuple):
    account: Account
    address: str
    name: str
    preferred: bool
    """Mail's default address."""

    @property
    def header(self) -> str:
        return f"{self.name} <{self.address}>" if self.name and "," not in self.name else self.address


def identities(ctx: MailContext) -> list[Identity]:
    """The addresses that this client may send from. Only Mail knows an account's aliases."""
    visible = {account.id.upper(): account for account in ctx.scope.accounts}
    try:
        library = ctx.actions.run(scripting.LIBRARY)
    except AppleEventError as error:
        if error.number != NOT_RUNNING:
            raise
        # A dry run does not open Mail.
        return [Identity(each, alias, "", False) for each in visible.values() for alias in each.aliases if "@" in alias]
    primary = parseaddr(library["primary"] or "")[1].lower()
    return [
        Identity(visible[each["id"].upper()], address.lower(), each["fullName"] or "", address.lower() == primary)
        for each in library["accounts"]
        if each["id"].upper() in visible
        for address in each["addresses"]
    ]


def choose_sender(
    known: Sequence[Identity], account: Account | None, sender: str | None, likely: Iterable[str] = ()
) -> Identity:
    """The one asked for, or else one in `likely`, or else Mail's default. Never simply the first."""
    candidates = [each for each in known if account is None or account.name == LOCAL_ACCOUNT or each.account == account]
    if sender:
        found = [each for each in candidates if each.address == parseaddr(sender)[1].lower()]
    else:
        used = set(likely)
        found = [each for each in candidates if each.address in used][:1] or [
            each for each in candidates if each.preferred
        ]
        found = found or [each for each in candidates if each.address in each.account.aliases[:1]] or candidates
    if len(found) != 1:
        problem = (
            f"{quoted(sender)} is not an address to send from."
            if sender and not found
            else "It is not clear which address to send from."
        )
        choices = ", ".join(f"{each.address} ({each.account.name})" for each in candidates) or "none"
        raise ToolError(problem, f"Pass `sender` or `account`. Valid: {choices}.")
    return found[0]


def addresses(given: Iterable[str]) -> list[str]:
    """Bare addresses, from however people write them. A name alone is never turned into an address here."""
    found = []
    for text in given:
        pieces = text.removeprefix("mailto:").replace(";", ",").strip(" ,\n").splitlines()
        parsed = [address for _, address in getaddresses(pieces)]
        if len(pieces) != 1 or not all(_ADDRESS.fullmatch(address) and address.isprintable() for address in parsed):
            raise ToolError(
                f"{quoted(text)} is not a mail address.", "Look the person up in Contacts or in their mail."
            )
        found += parsed
    return list({address.lower(): address for address in found}.values())


def check_recipients(ctx: MailContext, recipients: Sequence[str]) -> None:
    if len(recipients) > MAX_RECIPIENTS:
        raise ToolError(f"A message can have at most {MAX_RECIPIENTS} recipients here.", "Write it in Mail.")
    if not ctx.scope.visible.exclude_people.isdisjoint(map(str.lower, recipients)):
        raise ToolError("One of the recipients is outside what this client may see.", "Write to them in Mail.")


def reply_recipients(original: Content, mine: Iterable[str], *, to_all: bool) -> tuple[list[str], list[str]]:
    """The To and Cc that Mail is expected to give a reply."""
    message, own = original.message, set(mine)
    listed = {role: [each.handle for each in message.people if each.role == role] for role in ("from", "to", "cc")}
    reply_to = [address.lower() for _, address in getaddresses([original.mime.header("reply-to")]) if "@" in address]
    to = listed["to"] if own.intersection(listed["from"]) else reply_to or listed["from"]
    others = [address for address in listed["to"] + listed["cc"] if address not in own and address not in to]
    return to, list(dict.fromkeys(others)) if to_all else []
