"""The write tools that act on an account."""

from __future__ import annotations

from unicodedata import normalize

from pomona.api import Account, Name, Tool, ToolError, batch_result, fold, quoted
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
    ctx.actions.begin({"create": described})
    return {"status": ctx.actions.run(scripting.CREATE_MAILBOX, {"place": scripting.place(mailbox)}), **described}


def check_for_new_mail(ctx: MailContext, account: Name | None = None) -> dict[str, object]:
    """Ask Mail to fetch new mail. It arrives in the next seconds; this does not wait for it."""
    accounts = [
        each for each in ([ctx.scope.account(account)] if account else ctx.scope.accounts) if each.name != LOCAL_ACCOUNT
    ]
    if not accounts:
        raise ToolError("There is no account to fetch mail for.", "apple_mail_list_accounts shows the accounts.")
    ctx.actions.begin({"check": [each.name for each in accounts]})
    answers = ctx.actions.run_each(scripting.CHECK, {"accounts": [each.id for each in accounts]})
    return batch_result(
        ({"account": each.name}, answer or {"status": "requested"})
        for each, answer in zip(accounts, answers, strict=True)
    )


TOOLS = (
    Tool(create_mailbox, writes=True, needs_confirm=True, only_adds=True),
    Tool(check_for_new_mail, writes=True, only_adds=True),
)


def _within_scope(ctx: MailContext, account: Account, mailbox: Mailbox) -> bool:
    """The nearest mailbox that exists on its path decides. At the top, no allow-list of mailboxes may apply."""
    existing = {fold(box.path): box.id for box in ctx.source.containers() if box.account == account}
    for end in range(len(mailbox.segments), 0, -1):
        if nearest := existing.get(fold("/".join(mailbox.segments[:end]))):
            return nearest in ctx.scope.containers
    include = ctx.scope.visible.include
    return not ctx.settings.folders and (include is None or include.issuperset(existing.values()))
