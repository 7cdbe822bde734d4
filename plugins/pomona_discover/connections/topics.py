"""Labelled clusters, and a map of them."""

from __future__ import annotations

import math
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pomona.api import IndexedItem, Page, Paging, ToolError, excerpt, stem
from pomona_discover.connections.cache import Cache
from pomona_discover.connections.layout import clusters, natural_clusters, positions
from pomona_discover.connections.shelf import MAX_TOPICS, Json, Shelf, Survey, shown
from pomona_discover.connections.space import Space, spaces
from pomona_discover.connections.words import spread, subject_words

KEYWORDS = 6
LABEL_WORDS = 3
LABEL_SAMPLE_TEXTS = 200
EXAMPLES = 3
MAP_NEIGHBOURS = 8


@dataclass(frozen=True)
class Point:
    item: IndexedItem
    x: float
    y: float
    neighbours: list[IndexedItem]


@dataclass(frozen=True)
class Topic:
    id: int
    """Made from the ref of one typical item, so that any host can tell which topic an earlier one meant."""
    keywords: list[str]
    points: list[Point]
    """The most typical first."""


_cache: Cache[Survey[list[Topic]]] = Cache()


def topics(shelf: Shelf, count: int | None, topic: int | None, as_map: bool, paging: Paging) -> Page:
    def find(items: list[IndexedItem], previous: list[Topic] | None) -> list[Topic]:
        return find_topics(spaces(shelf.library, items)[0], count, previous or [])

    served = shelf.survey(_cache, find, key=count)
    found = served.found
    if found is None:
        return Page([], extra=served.fields)
    if topic is None and not as_map:
        page = paging.slice(found, total=len(found), **served.fields)
        page.items = _legend(shelf, found[paging.offset : paging.offset + paging.limit])
        return page
    listed = found if topic is None else [_topic_with(found, topic)]
    points = [point for each in listed for point in each.points]
    ids = {point.item.ref: each.id for each in listed for point in each.points}
    on_page = points[paging.offset : paging.offset + paging.limit]
    sound = shelf.unchanged(each for point in on_page for each in point.neighbours) if as_map else set()

    def show(point: Point) -> Json:
        fields = shown(point.item, topic=ids[point.item.ref], snippet=_snippet(shelf, point.item))
        if as_map:
            neighbours = [each.ref for each in point.neighbours if each.ref in sound]
            fields |= {"x": point.x, "y": point.y, "neighbours": neighbours}
        return fields

    return shelf.page(paging, points, lambda point: [point.item], show, **served.fields)


def _topic_with(found: Sequence[Topic], number: int) -> Topic:
    """The topic that has this id, or now holds the item that it is from. A small number is a place in the list."""
    if number < min(len(found), MAX_TOPICS):
        return found[number]
    holding = (each for each in found if any(_id_from(point.item) == number for point in each.points))
    if topic := next((each for each in found if each.id == number), None) or next(holding, None):
        return topic
    raise ToolError(f"There is no topic {number}.", "List them first, with the same arguments but no `topic`.")


def _id_from(item: IndexedItem) -> int:
    return MAX_TOPICS + zlib.crc32(item.ref.encode()) // 4


def _ids(groups: Sequence[Sequence[IndexedItem]], previous: Sequence[Topic]) -> list[int]:
    """A topic's id goes to the group that has most of its items. A new id is from the oldest of the typical items."""
    group_of = {item.ref: number for number, items in enumerate(groups) for item in items}
    kept: dict[int, int] = {}
    for topic in previous:
        heirs = Counter(group_of[point.item.ref] for point in topic.points if point.item.ref in group_of)
        for heir, shared in heirs.most_common(1):
            if 2 * shared >= heirs.total():
                kept.setdefault(heir, topic.id)
    taken = {topic.id for topic in previous}
    for number, items in enumerate(groups):
        typical = sorted(items[: len(items) // 2 + 1], key=lambda item: item.date.timestamp() if item.date else 0)
        options = [_id_from(item) for item in (*typical, *items)]
        kept.setdefault(number, next((each for each in options if each not in taken), max(taken, default=0) + 1))
        taken.add(kept[number])
    return [kept[number] for number in range(len(groups))]


def find_topics(among: Sequence[Space], count: int | None, previous: Sequence[Topic] = ()) -> list[Topic]:
    """The largest first. Each space gets its share of `count`, or without one as many as it falls into."""
    total = sum(len(space.items) for space in among)
    left = count or MAX_TOPICS
    groups: list[tuple[Space, list[int]]] = []
    for later, space in zip(reversed(range(len(among))), among, strict=True):
        share = max(1, min(round(left * len(space.items) / total), left - later))
        own = clusters(space.vectors, share) if count else natural_clusters(space, share)
        groups += [(space, rows) for rows in own]
        left, total = left - len(own), total - len(space.items)
    groups.sort(key=lambda group: -len(group[1]))
    places = positions([space.vectors[rows] for space, rows in groups])
    labels = _keywords([[space.texts[row] for row in rows] for space, rows in groups])
    ids = _ids([[space.items[row] for row in rows] for space, rows in groups], previous)
    found = []
    for (space, rows), number, place, keywords in zip(groups, ids, places, labels, strict=True):
        nearest, cosines = (each[rows, :MAP_NEIGHBOURS] for each in space.neighbours)
        points = [
            Point(space.items[row], x, y, [space.items[each] for each in near[cosine > 0]])
            for row, (x, y), near, cosine in zip(rows, np.round(place, 4).tolist(), nearest, cosines, strict=True)
        ]
        found.append(Topic(number, keywords, points))
    return found


def _keywords(groups: Sequence[Sequence[str]]) -> list[list[str]]:
    """For each group of texts, the words that many of them have and few of the others."""
    spellings: Counter[str] = Counter()
    shares, repeats = [], []
    for texts in groups:
        sample = [subject_words(text) for text in spread(texts, LABEL_SAMPLE_TEXTS)]
        spellings.update(word for each in sample for word in each)
        holders = Counter(term for each in sample for term in set(map(stem, each)))
        shares.append({term: count / len(sample) for term, count in holders.items()})
        repeats.append(Counter(stem(word) for each in sample for word in each))
    overall: Counter[str] = Counter()
    for share in shares:
        overall.update(share)
    usual = {stem(word): word for word, _ in reversed(spellings.most_common())}
    found = []
    for share, repeat in zip(shares, repeats, strict=True):
        worth = {term: own * own / overall[term] * math.log(1 + repeat[term]) for term, own in share.items()}
        found.append(
            [usual[term] for term, _ in sorted(worth.items(), key=lambda each: (-each[1], each[0]))[:KEYWORDS]]
        )
    return found


def _legend(shelf: Shelf, listed: Sequence[Topic]) -> list[Json]:
    sound = shelf.unchanged(point.item for topic in listed for point in topic.points[: 2 * EXAMPLES])
    legend = []
    for topic in listed:
        examples = [point.item for point in topic.points if point.item.ref in sound][:EXAMPLES]
        if examples:  # or else its words come from items that are gone
            legend.append(
                {
                    "topic": topic.id,
                    "label": ", ".join(topic.keywords[:LABEL_WORDS]),
                    "keywords": topic.keywords,
                    "size": len(topic.points),
                    "x": round(sum(point.x for point in topic.points) / len(topic.points), 4),
                    "y": round(sum(point.y for point in topic.points) / len(topic.points), 4),
                    "examples": [{"ref": item.ref, "title": item.title or _snippet(shelf, item)} for item in examples],
                }
            )
    return legend


def _snippet(shelf: Shelf, item: IndexedItem) -> str | None:
    return None if item.title else excerpt(shelf.library.texts([item])[0], size=80)
