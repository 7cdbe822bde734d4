"""The write tools that act on an account."""

from __future__ import annotations

from typing import Any
from unicodedata import normalize

from pomona.api import Account, Batch, Name, Subject, Tool, ToolError, fold, quoted
from pomona_mail import scripting
from pomona_mail.lookup import MailContext
from pomona_mail.models import LOCAL_ACCOUNT, Mailbox
from pomona_mail.store.mailboxes import MAX_NESTING, make_mailbox


def create_mailbox(ctx: MailContext, name: Name, account: Name = LOCAL_ACCOUNT) -> dict[str, object]:
    """Create a mailbox. A `/` in the name nests it."""
    segments = tuple(normalize("NFC", part.strip()) for part in name.strip().strip("/").split("/"))
    if len(segments) > MAX_NESTING or any(part in ("", ".", "..") or not part.isprintable() for part in segments):
        raise ToolError(f"{quoted(name)} is no name for a mailbox.", "Give one such as Receipts or Clients/Acme.")
    owner = ctx.scope.account(account)
    mailbox = make_mailbox(owner, segments, {})
    if not _within_scope(ctx, owner, mailbox):
        raise ToolError("That mailbox would be outside what this client may see.", "Put it inside an allowed one.")
    described = {"mailbox": mailbox.path, "account": owner.name}
    values = {"place": scripting.place(mailbox)}
    with ctx.write({"create": described}, "Created the mailbox", _subject(ctx, mailbox.path, owner)) as write:
        # Mail would make a duplicate without a word.
        status = "exists" if write.run(scripting.HAS_MAILBOX, values) else write.run(scripting.CREATE_MAILBOX, values)
    return {"status": status, **described}


def check_for_new_mail(ctx: MailContext, account: Name | None = None) -> dict[str, object]:
    """Ask Mail to fetch new mail. It arrives in the next seconds; this does not wait for it."""
    accounts = [
        each for each in ([ctx.scope.account(account)] if account else ctx.scope.accounts) if each.name != LOCAL_ACCOUNT
    ]
    if not accounts:
        raise ToolError("There is no account to fetch mail for.", "apple_mail_list_accounts shows the accounts.")
    batch = Batch(accounts, lambda each: each, lambda each: _subject(ctx, each.name, each))
    with ctx.write_batch({"check": [each.name for each in accounts]}, "Fetched new mail for", batch) as write:
        write.each(lambda each: write.run(scripting.CHECK, {"account": each.id}) or {"status": "requested"})
    result: dict[str, Any] = batch.result()
    return result | {"items": [{"account": item.pop("title"), **item} for item in result["items"]]}


TOOLS = (
    Tool(create_mailbox, writes=True, needs_confirm=True, only_adds=True),
    Tool(check_for_new_mail, writes=True, only_adds=True),
)


def _subject(ctx: MailContext, title: str, account: Account) -> Subject:
    boxes = (box.id for box in ctx.source.containers() if box.account == account)
    return Subject(title, [key for key in boxes if key in ctx.scope.containers])


def _within_scope(ctx: MailContext, account: Account, mailbox: Mailbox) -> bool:
    """The nearest mailbox that exists on its path decides. At the top, no allow-list of mailboxes may apply."""
    existing = {fold(box.path): box.id for box in ctx.source.containers() if box.account == account}
    for end in range(len(mailbox.segments), 0, -1):
        if nearest := existing.get(fold("/".join(mailbox.segments[:end]))):
            return nearest in ctx.scope.containers
    include = ctx.scope.visible.include
    return not ctx.settings.folders and (include is None or include.issuperset(existing.values()))
