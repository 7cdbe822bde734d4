"""Merges the store's chat rows into the conversations that a person would name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence

from pomona.api import make_ref
from pomona_messages.models import CHAT_PREFIX, SURFACE, Chat, ChatRow


def conversations(
    rows: Sequence[ChatRow], links: Iterable[tuple[int, Hashable]], own_handles: Collection[str]
) -> list[Chat]:
    """Rows that share a key of `links` are one conversation, and so on transitively. `rows` come oldest first."""
    leaders = {row.pk: row.pk for row in rows}

    def leader(pk: int) -> int:
        while leaders[pk] != pk:
            pk = leaders[pk]
        return pk

    first_with: dict[Hashable, int] = {}
    for pk, key in links:
        if pk in leaders:
            leaders[leader(pk)] = leader(first_with.setdefault(key, pk))
    merged = defaultdict(list)
    for row in rows:
        merged[leader(row.pk)].append(row)
    return [_conversation(each, own_handles) for each in merged.values()]


def _conversation(rows: Sequence[ChatRow], own_handles: Collection[str]) -> Chat:
    people = tuple(dict.fromkeys(member for row in rows for member in row.members))
    is_group = any(row.is_group for row in rows)
    given_name = next((row.name for row in reversed(rows) if row.name), "")
    # Any of its rows' GUIDs names it, so a ref outlives the merging of two conversations.
    names = [name for row in rows for name in (row.guid, make_ref(SURFACE, CHAT_PREFIX + row.guid), row.name) if name]
    return Chat(
        id=rows[0].guid,
        name=given_name or ", ".join(people) or rows[0].identifier,
        aliases=(*names, *(() if is_group else people)),
        hidden=all(row.filtered for row in rows),
        people=people,
        rows=tuple(rows),
        given_name=given_name,
        is_group=is_group,
        to_self=not is_group and bool(people) and all(person in own_handles for person in people),
    )
