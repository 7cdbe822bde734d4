"""The part of the library that one call asked about."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from pomona.api import MACHINES, Category, Context, IndexedItem, NotFoundError, Page, Paging, Query, split_ref
from pomona_discover.connections.cache import Cache, State
from pomona_discover.connections.furniture import is_furniture

MAX_ITEMS = 20_000
MAX_TOPICS = 40

T = TypeVar("T")
Row = TypeVar("Row")
Json = dict[str, Any]


@dataclass(frozen=True)
class Survey(Generic[T]):
    """What was found in the whole of a shelf."""

    found: T
    considered: int
    cut: bool


@dataclass(frozen=True)
class Served(Generic[T]):
    """`found` is None until the first computation ends."""

    found: T | None
    state: State
    fields: Json
    cut: bool = False


class Shelf:
    """Without what machines wrote, unless the call asks for their `categories`, and without a site's furniture."""

    def __init__(
        self,
        ctx: Context[Any, Any],
        surfaces: Sequence[str] | None = None,
        account: str | None = None,
        folder: str | None = None,
        after: str | None = None,
        before: str | None = None,
        *,
        categories: Sequence[Category] | None = None,
        notes_first: bool = False,
    ) -> None:
        if not (surfaces or categories) and notes_first and "notes" in ctx.surfaces:
            surfaces = ["notes"]
        self.ctx = ctx
        self.library = ctx.library
        self.query = Query(
            surfaces=tuple(sorted({name.strip().lower() for name in surfaces or ()})),
            account=account,
            folder=folder,
            categories=tuple(categories or ()),
            without_categories=() if categories else MACHINES,
            dates=ctx.dates(after, before),
            recency=False,
        )
        # As typed, since a bound such as "-3h" is another moment in every call.
        self._bounds = (after, before, ctx.now.date(), str(ctx.zone)) if self.query.dates else None

    def items(self, limit: int | None = None, **narrowing: Any) -> list[IndexedItem]:
        return self.library.items(replace(self.query, **narrowing), limit)

    def newest(self) -> tuple[list[IndexedItem], bool]:
        """As many items as are surveyed at once, and whether there are more. No app crowds out a smaller one."""
        items = self.items(MAX_ITEMS + 1)
        if len(items) <= MAX_ITEMS:
            return items, False
        surfaces = self.query.surfaces or self.ctx.surfaces
        if len(surfaces) == 1 or self.query.account or self.query.folder:  # only some apps may know that name
            return items[:MAX_ITEMS], True
        by_surface = sorted((self.items(MAX_ITEMS, surfaces=[name]) for name in surfaces), key=len)
        items = []
        for left, own in zip(range(len(by_surface), 0, -1), by_surface, strict=True):
            items += own[: (MAX_ITEMS - len(items)) // left]
        return items, True

    def item(self, ref: str) -> IndexedItem:
        """Any item that the client may see, whatever the call's filters."""
        found = self.library.current([ref])
        if not found:
            surface, _ = split_ref(ref)
            if surface in self.ctx.surfaces:  # if its store is denied or not yet indexed, the error then says so
                self.library.version(Query(surfaces=[surface]), vectors=False)
            raise NotFoundError(ref)
        return next(iter(found.values()))

    def among(self, refs: Iterable[str]) -> list[IndexedItem]:
        """Those of `refs` that pass the call's filters."""
        wanted = set(refs)
        found = self.items(ids={split_ref(ref)[1] for ref in wanted}) if wanted else []
        return [item for item in found if item.ref in wanted]

    def unchanged(self, items: Iterable[IndexedItem]) -> set[str]:
        """The refs of those that are still as they were when they were listed."""
        listed = {item.ref: item for item in items}
        current = self.library.current(list(listed))
        same = {ref for ref, item in current.items() if item.revision == listed[ref].revision}
        return {item.ref for item in self.among(same)} if self.query.dates or self.query.categories else same

    def survey(
        self,
        cache: Cache[Survey[T]],
        find: Callable[[list[IndexedItem], T | None], T],
        *,
        key: Hashable = None,
        depends_on: Hashable = None,
        vectors: bool = True,
    ) -> Served[T]:
        """What `find` makes of all the items and of its own previous result, kept until the library changes."""

        def compute(previous: Survey[T] | None) -> Survey[T]:
            items, cut = self.newest()
            items = [item for item in items if not is_furniture(item)]
            return Survey(find(items, previous.found if previous else None), len(items), cut)

        query = self.query
        version = self.library.version(query, vectors=vectors)
        minutes = [bound and bound.replace(second=0, microsecond=0) for bound in (query.dates.start, query.dates.end)]
        edition, state = cache.get(
            (version.scope, query.account, query.folder, tuple(query.categories), self._bounds, key),
            (version.content, depends_on, *minutes),
            compute,
        )
        if edition is None:
            self.ctx.degrade("connections", "The first computation is still under way.", "Repeat the call.")
            return Served(None, state, {"state": state})
        survey = edition.value
        if survey.cut:
            self.say_cut(survey.considered)
        fields = {"state": state, "edition": edition.name, "considered": survey.considered}
        return Served(survey.found, state, fields, survey.cut)

    def say_cut(self, count: int) -> None:
        reason = f"Only the newest {count:,} items were considered."
        self.ctx.degrade("older-items", reason, "Narrow by `surfaces`, `folder` or `before` to reach the others.")

    def page(
        self,
        paging: Paging,
        rows: Sequence[Row],
        items_of: Callable[[Row], Iterable[IndexedItem]],
        show: Callable[[Row], Json],
        **fields: object,
    ) -> Page:
        """A page of kept rows, without those whose items have changed or gone since."""
        page = paging.slice(rows, None, total=len(rows), **fields)
        chosen = rows[paging.offset : paging.offset + paging.limit]
        sound = self.unchanged(item for row in chosen for item in items_of(row))
        page.items = [show(row) for row in chosen if all(item.ref in sound for item in items_of(row))]
        return page


def shown(item: IndexedItem, **fields: object) -> Json:
    return {
        "ref": item.ref,
        "surface": item.surface,
        "title": item.title or None,
        "date": item.shown_date,
        "recurring": item.details.get("recurring"),
        "folder": item.folder,
        "url": item.url,
        **fields,
    }


def labelled(item: IndexedItem, kind: str) -> set[str]:
    """The values of an item's labels of one kind: `tag`, `link` or `wikilink`."""
    return {label.partition(":")[2] for label in item.labels if label.startswith(f"{kind}:")}


def link_label(item: IndexedItem) -> str:
    """The label of the items of its app that link to it."""
    return f"link:{split_ref(item.ref)[1]}"


def whole_text(item: IndexedItem, text: str) -> str:
    return text if text.startswith(item.title) else f"{item.title}\n{text}"
