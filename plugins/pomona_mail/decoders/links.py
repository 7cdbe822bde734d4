"""A message's links, and its way to unsubscribe. They are strangers' text: Pomona never opens one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from pomona.api import REDACTED, Link, excerpt, html_links, html_to_text, redact, redact_url
from pomona_mail.decoders.mime import Mime

MAX_LINKS = 20
MAX_URL_CHARS = 600
MAX_TOTAL_CHARS = 2500
MAX_CONSIDERED = 500
TEXT_CHARS = 80

_USABLE = re.compile(r"(?:https?://|mailto:|tel:)[^\s<>]+", re.IGNORECASE)
_IN_TEXT = re.compile(r"""https?://[!#-&(-;=?-_a-~]*[\w/=#&%+~-]""", re.IGNORECASE | re.ASCII)
_BRACKETED = re.compile(r"<([^<>]+)>")
_UNSUBSCRIBE = re.compile(r"unsubscribe|opt[- ]out|退订|取消订阅", re.IGNORECASE)


def links_of(mime: Mime) -> list[Link]:
    """Each address once, with the first words that stand for it, and without its secrets."""
    found: dict[str, str] = {}
    for url, text in _written(mime):
        if len(found) < MAX_CONSIDERED and _is_usable(url):
            found.setdefault(redact_url(url), "" if text == url else excerpt(redact_url(redact(text)), size=TEXT_CHARS))
    return [Link(*each) for each in found.items()]


def shown_links(links: list[Link]) -> dict[str, object]:
    """As many as fit. An address that is too long to show leaves only its site, since a part of one leads nowhere."""
    shown, room = [], MAX_TOTAL_CHARS
    for url, text in links[:MAX_LINKS]:
        where = {"url": url} if len(url) <= min(MAX_URL_CHARS, room) else {"site": _site(url)}
        room -= len(where.get("url", ""))
        shown.append({"text": text or None, **where})
    return {"links": shown or None, "total_links": len(links) if len(links) > len(shown) else None}


def unsubscribe_address(mime: Mime, links: list[Link] | None = None) -> str | None:
    """From the header that lists have for it, or else from a link that says so. One that is whole comes first."""
    listed = ("".join(each.split()) for each in _BRACKETED.findall(mime.header("list-unsubscribe")))
    urls = [redact_url(url) for url in listed if _is_usable(url)]
    if not urls and _UNSUBSCRIBE.search(mime.text):
        urls = [url for url, text in (links_of(mime) if links is None else links) if _UNSUBSCRIBE.search(text or url)]
    fitting = (url for url in urls if len(url) <= MAX_URL_CHARS)
    return min(fitting, key=lambda url: (REDACTED in url, not url.lower().startswith("http")), default=None)


def _written(mime: Mime) -> Iterator[Link]:
    for html in mime.pages:
        yield from html_links(html)
    # Beside HTML, the text may be its plain twin, which also spells out the addresses that the HTML hides.
    urls = _IN_TEXT.findall(mime.text)
    seen = " ".join(map(html_to_text, mime.pages)) if urls else ""
    yield from (Link(url) for url in urls if url in seen or not mime.pages)


def _is_usable(url: str) -> bool:
    return _USABLE.fullmatch(url) is not None and url.isprintable()


def _site(url: str) -> str:
    try:
        return excerpt(urlsplit(url).hostname or url.partition(":")[0])
    except ValueError:
        return ""
