"""Mail shows a message's HTML. Its plain alternative, which nobody sees, can say anything."""

from __future__ import annotations

import re

_LINK = re.compile(r"(?:https?://|mailto:|cid:)[!#-;=?-~]+")
_WORD = re.compile(r"[^\W_]+")


def says_the_same(plain: str, shown: str) -> bool:
    """Whether they differ only in layout, punctuation and links' addresses."""
    return letters(plain) == letters(shown)


def letters(text: str) -> str:
    return "".join(_words(text))


def says_more(plain: str, shown: str) -> bool:
    return not set(_words(shown)).issuperset(_words(plain))


def has_other_links(plain: str, html: str) -> bool:
    """Whether the plain text has an address that is nowhere in the HTML, not even behind a link."""
    html = html.replace("&amp;", "&")
    return not _links(plain) <= _links(html)


def _links(text: str) -> set[str]:
    return {link.rstrip("/.,;:!?)]'*_") for link in _LINK.findall(text)}


def _words(text: str) -> list[str]:
    return _WORD.findall(_LINK.sub(" ", text).lower())
