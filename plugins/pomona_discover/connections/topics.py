"""Labelled clusters, and a map of them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pomona.api import IndexedItem, Page, Paging, ToolError, excerpt, stem
from pomona_discover.connections.cache import Cache
from pomona_discover.connections.layout import clusters, positions
from pomona_discover.connections.shelf import Json, Shelf, Survey, shown
from pomona_discover.connections.space import Space, spaces
from pomona_discover.connections.words import spread, subject_words

USUAL_TOPICS = 12
KEYWORDS = 6
LABEL_WORDS = 3
LABEL_SAMPLE_TEXTS = 200
EXAMPLES = 3
MAP_NEIGHBOURS = 8


@dataclass(frozen=True)
class Point:
    item: IndexedItem
    topic: int
    x: float
    y: float
    neighbours: list[IndexedItem]


@dataclass(frozen=True)
class Topic:
    keywords: list[str]
    points: list[Point]
    """The most typical first."""


_cache: Cache[Survey[list[Topic]]] = Cache()


def topics(shelf: Shelf, count: int | None, topic: int | None, as_map: bool, paging: Paging) -> Page:
    served = shelf.survey(_cache, lambda items, _: find_topics(spaces(shelf.library, items)[0], count), key=count)
    found = served.found
    if found is None:
        return Page([], extra=served.fields)
    if topic is None and not as_map:
        page = paging.slice(found, total=len(found), **served.fields)
        page.items = _legend(shelf, found[paging.offset : paging.offset + paging.limit])
        return page
    if topic is not None and topic >= len(found):
        raise ToolError(f"There is no topic {topic}.", "List them first, with the same arguments but no `topic`.")
    points = [point for each in (found if topic is None else [found[topic]]) for point in each.points]
    on_page = points[paging.offset : paging.offset + paging.limit]
    sound = shelf.unchanged(each for point in on_page for each in point.neighbours) if as_map else set()

    def show(point: Point) -> Json:
        fields = shown(point.item, topic=point.topic, snippet=_snippet(shelf, point.item))
        if as_map:
            neighbours = [each.ref for each in point.neighbours if each.ref in sound]
            fields |= {"x": point.x, "y": point.y, "neighbours": neighbours}
        return fields

    return shelf.page(paging, points, lambda point: [point.item], show, **served.fields)


def find_topics(among: Sequence[Space], count: int | None) -> list[Topic]:
    """The largest first. Each space gets its share of the topics."""
    total = sum(len(space.items) for space in among)
    left = count or min(USUAL_TOPICS, round(math.sqrt(total)))
    groups: list[tuple[Space, list[int]]] = []
    for later, space in zip(reversed(range(len(among))), among, strict=True):
        share = max(1, min(round(left * len(space.items) / total), left - later))
        groups += [(space, rows) for rows in clusters(space.vectors, share)]
        left, total = left - share, total - len(space.items)
    groups.sort(key=lambda group: -len(group[1]))
    places = positions([space.vectors[rows] for space, rows in groups])
    labels = _keywords([[space.texts[row] for row in rows] for space, rows in groups])
    found = []
    for number, ((space, rows), place, keywords) in enumerate(zip(groups, places, labels, strict=True)):
        nearest, cosines = (each[rows, :MAP_NEIGHBOURS] for each in space.neighbours)
        points = [
            Point(space.items[row], number, x, y, [space.items[each] for each in near[cosine > 0]])
            for row, (x, y), near, cosine in zip(rows, np.round(place, 4).tolist(), nearest, cosines, strict=True)
        ]
        found.append(Topic(keywords, points))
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
                    "topic": topic.points[0].topic,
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
