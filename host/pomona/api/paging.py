"""Lists that say when they are cut, and how to go on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

from pomona.api.errors import ToolError

DEFAULT_LIMIT = 20
MAX_OFFSET_DIGITS = 9

T = TypeVar("T")


@dataclass
class Page:
    """What a listing tool returns. `extra` holds further top-level fields, such as `total`."""

    items: Sequence[object]
    next_cursor: str | None = None
    truncated: bool = False
    extra: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Paging:
    """The slice of a list that one call asked for. Get it from `Context.paging`."""

    limit: int
    offset: int
    request: str
    """A digest of the call's other arguments: a cursor continues only the list that gave it."""

    @classmethod
    def resume(cls, limit: int, cursor: str | None, request: str) -> Paging:
        offset, _, issued_for = (cursor or f"0.{request}").partition(".")
        if issued_for != request or not offset.isdecimal() or len(offset) > MAX_OFFSET_DIGITS:
            raise ToolError(
                "That cursor does not belong to this list.",
                "Repeat the call that gave it with the same arguments and its next_cursor, or leave cursor out.",
            )
        return cls(limit, int(offset), request)

    @property
    def sql(self) -> str:
        """The end of a query for this page, with one row more to show whether the list goes on."""
        return f"LIMIT {self.limit + 1} OFFSET {self.offset}"

    def page(self, rows: Sequence[T], show: Callable[[T], Any] | None = None, **extra: object) -> Page:
        """The page for rows fetched with `sql`."""
        items = [show(row) if show else row for row in rows[: self.limit]]
        more = len(rows) > self.limit
        return Page(items, f"{self.offset + self.limit}.{self.request}" if more else None, more, extra)

    def slice(self, rows: Iterable[T], show: Callable[[T], Any] | None = None, **extra: object) -> Page:
        """The page out of a whole list, which is read no further than needed."""
        return self.page(list(islice(rows, self.offset, self.offset + self.limit + 1)), show, **extra)
