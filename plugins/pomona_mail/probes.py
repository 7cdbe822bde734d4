"""The checks behind `apple_mail_diagnostics`."""

from __future__ import annotations

from pomona.api import Finding
from pomona_mail.lookup import MailContext
from pomona_mail.models import Criteria

SAMPLED_MESSAGES = 50


def store(ctx: MailContext) -> Finding:
    """Whether the Envelope Index can be read, and how much of it this client sees."""
    unnamed = sum(account.name == account.id for account in ctx.scope.accounts)
    return Finding(
        f"Read {ctx.source.store.sqlite.path}.",
        hint="Some accounts have no name in Accounts4.sqlite, and go by their ids." if unnamed else None,
        facts={
            "accounts": len(ctx.scope.accounts),
            "mailboxes": len(ctx.scope.containers),
            "messages": ctx.source.store.count(Criteria(selection=ctx.scope.visible)),
        },
    )


def message_files(ctx: MailContext) -> Finding:
    """Whether the newest messages have files. A few may not be downloaded; if none is, the layout may have changed."""
    messages = ctx.source.store.select(Criteria(selection=ctx.scope.visible), SAMPLED_MESSAGES)
    read = sum(content.raw is not None for content in ctx.source.contents(messages))
    return Finding(
        f"{read} of the newest {len(messages)} messages have a readable file.",
        ok=read > 0 or not messages,
        hint="The others are searched by subject, people and preview until Mail downloads them."
        if read < len(messages)
        else None,
    )


PROBES = (store, message_files)
