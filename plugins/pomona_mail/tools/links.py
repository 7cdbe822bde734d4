"""Links and unsubscribe addresses, as results show them."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta
from typing import Any

from pomona.api import DateRange
from pomona_mail.decoders.links import links_of, shown_links, unsubscribe_address
from pomona_mail.lookup import MailContext
from pomona_mail.models import Criteria, Party
from pomona_mail.store.content import Content

SECOND = timedelta(seconds=1)


def link_fields(content: Content) -> dict[str, object]:
    links = links_of(content.mime)
    return {**shown_links(links), "unsubscribe": unsubscribe_address(content.mime, links)}


def with_unsubscribe(ctx: MailContext, criteria: Criteria, group: dict[str, Any]) -> dict[str, Any]:
    """A sender's group, with the address in their newest message of those that were counted."""
    if not group["key"] or not group["last"]:
        return group
    sender, last = Party(addresses=frozenset([group["key"]])), DateRange(group["last"], group["last"] + SECOND)
    for content in ctx.source.contents(ctx.source.store.select(replace(criteria, sender=sender, dates=last), 1)):
        if not content.message.from_me and (address := unsubscribe_address(content.mime)):
            return group | {"unsubscribe": address, "last_ref": ctx.ref(content.message.id)}
    return group
