"""What a page holds besides its text: links, and data for programs."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any, NamedTuple

from pomona.api.decoding import parse_html
from pomona.api.text import one_line, without_tag_characters

MAX_DATA_DEPTH = 12
_VALUE_ATTRIBUTES = ("content", "datetime", "href")


class Link(NamedTuple):
    """An address, and the words that stand for it."""

    url: str
    text: str = ""


def html_links(html: str) -> list[Link]:
    """The links whose words a reader sees, in order and as they are written. Pass them through `redact_url`."""
    from pomona.api.visibility import remove_hidden

    tree, renamed, _ = parse_html(html)
    remove_hidden(tree, renamed)
    for unseen in tree.document.query_selector_all("script, style, template").values():
        unseen.remove()
    anchors = tree.document.query_selector_all("a[href]").values()
    links = (Link(each["href"].strip(), one_line(without_tag_characters(each.text))) for each in anchors)
    return [link for link in links if link.text]


def html_data(html: str) -> list[dict[str, Any]]:
    """A page's schema.org items, from JSON-LD and from microdata, both in the shape of JSON-LD.

    A reader sees none of it, and it can have any shape: check each value before you use it.
    """
    document = parse_html(html)[0].document
    found: list[Any] = []
    for script in document.query_selector_all('script[type="application/ld+json" i]').values():
        with suppress(ValueError, RecursionError):
            data = json.loads(script.text, strict=False)
            data = data.get("@graph", data) if isinstance(data, dict) else data
            found += data if isinstance(data, list) else [data]
    scopes = document.query_selector_all("[itemscope]:not([itemprop])").values()
    found += [_microdata(scope, MAX_DATA_DEPTH) for scope in scopes]
    return [each for each in found if isinstance(each, dict)]


def _microdata(scope: Any, depth: int) -> dict[str, Any]:
    item: dict[str, Any] = {"@type": scope.getattr("itemtype")}
    pending = [scope.first_element_child]
    while pending:
        if (element := pending.pop()) is None:
            continue
        pending.append(element.next_element_sibling)
        name = element.getattr("itemprop")
        if element.hasattr("itemscope"):
            if name and depth:
                item.setdefault(name, _microdata(element, depth - 1))
            continue
        pending.append(element.first_element_child)
        if name and name not in item:
            item[name] = next(filter(None, map(element.getattr, _VALUE_ATTRIBUTES)), None) or element.text.strip()
    return item
