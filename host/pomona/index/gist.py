"""What the model is given of a passage. Its time goes by the word, so nothing is given twice or for no use."""

from __future__ import annotations

import re
from typing import NamedTuple

from pomona.api import Category, one_line
from pomona.index.chunking import embedding_text
from pomona.index.items import Item

NEWSLETTER_CHARS = 400
NEIGHBOUR_WEIGHT = 0.7
"""Of each, where the line itself has 1."""

_SLOT = re.compile(r"https?://[!-~]+|[a-z]*\d[a-z\d]*", re.IGNORECASE)


class Gist(NamedTuple):
    text: str
    neighbours: tuple[str, ...] = ()
    """The lines around a chat's line. Each has been embedded for its own sake, so its vector is only mixed in."""
    is_template: bool = False


def gist(item: Item, start: int, passage: str, beginning: str, context: str) -> Gist:
    """`beginning` is that of the item's text, and `start` where in it the passage is."""
    if item.is_by_machine and not item.file_at(start):
        text = item.body(beginning) if item.category is Category.NEWSLETTER else passage
        # A machine's next text has nothing to do with this one.
        text = embedding_text(item.title, text, "" if item.is_chat_line else context)
        return Gist(template(text), is_template=True)
    if item.is_chat_line and passage:
        return Gist(one_line(passage), tuple(filter(None, map(one_line, context.split("\n")))))
    return Gist(embedding_text(item.title, passage, context))


def template(text: str) -> str:
    """Without the numbers and links that a machine filled in. Keywords find those, and they mean nothing to a model."""
    return _SLOT.sub("0", text)
