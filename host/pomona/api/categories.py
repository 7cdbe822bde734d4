"""Who is speaking: a person, or a machine of some kind."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Annotated

from pydantic import BeforeValidator, WithJsonSchema

from pomona.api.errors import quoted
from pomona.api.lists import split_list


class Category(StrEnum):
    """Who wrote an item. Every mail and message has one; other apps' items have none, unless a plugin gives it."""

    PERSON = "person"
    """The user, someone they have written to, or someone they have a card for."""
    STRANGER = "stranger"
    """A human whom the user has never written to and has no card for."""
    LIST = "list"
    """People on a discussion list."""
    NEWSLETTER = "newsletter"
    """Offers too."""
    TRANSACTION = "transaction"
    """Receipts, bills, bookings and deliveries."""
    NOTIFICATION = "notification"
    CODE = "code"
    """A one-time code or a sign-in link."""

    @property
    def is_machine(self) -> bool:
        return self in MACHINES


MACHINES = frozenset({Category.NEWSLETTER, Category.TRANSACTION, Category.NOTIFICATION, Category.CODE})
"""The categories that programs write."""
HUMANS = frozenset(Category) - MACHINES
"""The categories that people write."""

MAX_FIRST_LOOK = 2000

_SPELLINGS: dict[str, Collection[Category]] = {
    **{name: [each] for each in Category for name in (each.value, f"{each}s")},
    "people": [Category.PERSON],
    **dict.fromkeys(("machine", "machines"), MACHINES),
    **dict.fromkeys(("human", "humans"), HUMANS),
}


def _read_categories(value: object) -> object:
    entries = [value] if isinstance(value, str) else value
    if not isinstance(entries, list | tuple | set | frozenset):
        return value
    found: set[Category] = set()
    for name in (word for entry in entries for part in split_list(str(entry)) for word in part.lower().split()):
        if name not in _SPELLINGS:
            raise ValueError(f"{quoted(name)} is no category; these are {', '.join(Category)}")
        found.update(_SPELLINGS[name])
    return tuple(each for each in Category if each in found)


Categories = Annotated[
    tuple[Category, ...],
    BeforeValidator(_read_categories),
    WithJsonSchema({"type": "array", "items": {"type": "string", "enum": [each.value for each in Category]}}),
]
"""One category or several: a list, or one string with commas. `machines` and `humans` stand for those sets."""

Rows = Sequence[tuple[str, int]]
"""Items' ids, each with its row number in the store, in the order of a list."""


class Sorter(ABC):
    """Tells the categories of one app's items as the index and every plugin's `Labeller` have them."""

    overruled: bool
    """Whether another plugin may give an item another category than its source does."""

    @abstractmethod
    def categories(self, ids: Sequence[str]) -> Mapping[str, Category]:
        """An item whose category cannot be told is left out, and the result then says so. Treat it as hidden."""

    @abstractmethod
    def rows(self, key: Hashable, read: Callable[[], Rows]) -> Mapping[Category, Sequence[int]]:
        """The row numbers of each category. The answer is kept under `key` until the store changes."""

    def first(self, count: int, besides: Collection[Category], read: Callable[[int], Rows]) -> list[int] | None:
        """At least the first `count` rows that are in none of these categories, where `read` gives a list's start.

        None if they are too far apart to be found in this way: use `rows`.
        """
        for size in (size for size in (2 * count, 8 * count) if size <= MAX_FIRST_LOOK):
            rows = read(size)
            kept = _besides(besides, rows, self.categories([key for key, _ in rows]))
            if len(kept) >= count or len(rows) < size:
                return kept
        return None


def _besides(unwanted: Collection[Category], rows: Iterable[tuple[str, int]], of: Mapping[str, Category]) -> list[int]:
    return [row for key, row in rows if key in of and of[key] not in unwanted]
