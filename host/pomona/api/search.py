"""Asking the index, and what it answers."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from pomona.api.categories import Category
from pomona.api.dates import DateRange
from pomona.api.people import Participant

DEFAULT_SEARCH_LIMIT = 10
MAX_QUERY_CHARS = 2000
DOUBTFUL_HITS = 3
"""How many a default page has when none is good."""
NO_GOOD_MATCH = "Nothing matches well, so what was asked for may not be here. Any items are only the nearest."
DATED_OPENING_CHARS = 2000
"""How much of an item's text `Query.looks_ahead_to` knows the dates of."""


@dataclass(frozen=True, kw_only=True)
class Query:
    """A search. Every filter applies before the list is cut, and the caller's scope always applies."""

    text: str = ""
    """Ranked by keywords and meaning. Without it, whatever passes the filters comes in date order."""
    literal: str = ""
    """The title or text must contain this, apart from case, accents and spacing."""
    literal_in: Literal["all", "title", "text"] = "all"
    surfaces: Sequence[str] = ()
    """All of the caller's, if empty."""
    account: str | None = None
    folder: str | None = None
    person: str | None = None
    sender: str | None = None
    """Named as `person` is, but only what they wrote."""
    has_attachment: bool = False
    dates: DateRange = field(default_factory=DateRange)
    handles: Collection[str] = ()
    """Only items that involve at least one of these normalised handles."""
    looks_ahead_to: DateRange | None = None
    """Only items that name a day in or near this range, which needs both ends: in their `bookings`, or, for a message
    that is no newsletter, as a coming date in its title or opening. It goes by whole weeks, so read them to be sure."""
    thread: str | None = None
    labels: Collection[str] = ()
    """All of these must be among the document's."""
    categories: Collection[Category] = ()
    """Only items of one of these. An item without a category is then left out."""
    without_categories: Collection[Category] = ()
    """No items of these. An item without a category stays."""
    ids: Collection[str] | None = None
    """Only these items: the way to apply a filter that only the live store can answer."""
    include_hidden: bool = False
    recency: bool = True
    """Whether newer items rank higher."""
    oldest_first: bool = False
    """The direction of the date order, when there is no `text`."""
    rerank: bool | None = None
    """Have a cross-encoder put the best hits in order. With None, a search `for_display` follows the setting."""
    explain: bool = False
    similar_to: str | None = None
    """Only the near-copies of the item with this ref."""
    for_display: bool = False
    """Near-copies are one hit, and `shown` has the conversation around each. `Context.search_page` sets it."""


@dataclass(frozen=True, kw_only=True)
class Hit:
    """One item that a search found. Returned from a tool, it shows as `shown`."""

    surface: str
    id: str
    ref: str
    title: str
    date: datetime | None
    passage: str
    """The whole chunk that matched best; `snippet` is its heart."""
    score: float
    containers: tuple[str, ...]
    people: tuple[Participant, ...]
    thread: str | None
    shown: Mapping[str, object]
    """The hit as a result shows it. Pass it on, but take facts from the other fields."""
    snippet: str = ""
    author: str | None = None
    """By the name that the user knows them by."""
    url: str | None = None
    container: str | None = None
    """The folder, mailbox or chat that it is in, as results name it."""
    container_noun: str = "folder"
    """What its app calls a container."""
    problem: str | None = None
    """Why its text is not all there."""
    details: Mapping[str, object] = field(default_factory=dict)
    """The document's, with those of the occurrence that matched."""
    attachment: Mapping[str, str] | None = None
    """The `ref` and `name` of the file that `passage` is from, if it is from one."""
    cosine: float | None = None
    """How close `passage` is to the query in meaning. None where the model had no say."""
    meaning_only: bool = False
    """Whether a ranked search found it without any of the query's words."""
    category: Category | None = None
    good: bool = True
    """Whether it answers a ranked query, rather than merely being the next best. In date order, every hit is good."""
    coverage: float = 1.0
    """Its share of a ranked query's words, from 0 to 1. A rare word counts for more."""


@dataclass(frozen=True)
class Ranking:
    """Hits, and how far they can be trusted."""

    hits: list[Hit]
    confidence: Literal["high", "low"] | None = None
    """Low if no hit is good, on this page or any other. None for a list in date order."""
    missing_words: Sequence[str] = ()
    """The query's words that no hit has, up to the last of `hits`."""

    @property
    def shown(self) -> dict[str, object]:
        """The top-level fields that a result says this with."""
        if self.confidence is None:
            return {}
        note = NO_GOOD_MATCH if self.confidence == "low" else None
        return {"confidence": self.confidence, "missing_words": list(self.missing_words), "note": note}

    def worth_showing(self, limit: int) -> int:
        """How many of the first `limit` hits a page has when the client did not say: up to the last good one."""
        last_good = max((place for place, hit in enumerate(self.hits[:limit], 1) if hit.good), default=0)
        return last_good or min(limit, DOUBTFUL_HITS)
