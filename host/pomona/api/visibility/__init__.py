"""Taking out of a parsed page the text that its reader cannot see.

Visiting an element from Python is slow, so only those inside one whose style may hide something are visited.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import unescape
from itertools import chain
from typing import Any

from resiliparse.parse.html import CSSParserException

from pomona.api.visibility import css
from pomona.api.visibility.looks import LINK_BLUE, MAX_UNREADABLE_PX, Look, Page, Palette, look_of

MAX_STYLE_CHARS = 500_000
MAX_RULE_TESTS = 1_000_000
MAX_SUSPECT_SELECTORS = 200

_NO_TEXT = {"head", "script", "style", "template"}
_NEVER_SHOWN = ("title", "noembed", "noframes", "desc", "metadata", "video", "audio", "rp")
_ALWAYS_SUSPECT = ("[hidden]", "dialog", "mark", "body title", *_NEVER_SHOWN[1:])
_ATTRIBUTES = {"style", "hidden", "color", "size", "bgcolor", "background", "text", "href", "open"}
# As the parser writes them out. It looks ahead, so that text which resembles an attribute cannot swallow a real one.
_STYLING = re.compile(r' (style|color|bgcolor|text|link)="(?=([^"]*))')
_TAG_NAME = re.compile(r"[a-z][a-z0-9-]*")
_INK = re.compile(r"[^\s\ufdd0-\ufdef]")  # the range is for a program's own marks, such as Mail's for quotations
_WORD = re.compile(r"[^\W_]")


def remove_hidden(tree: Any, renamed: bool) -> bool:
    """Whether any words went. `renamed` says that formatting tags are spans, with their names in `data-tag`."""
    document = tree.document
    sheets = (
        each.text for each in document.query_selector_all("style").values() if css.applies(each.getattr("media") or "")
    )
    rules: list[css.Rule] = []
    room = MAX_STYLE_CHARS
    for text in sheets:
        rules += css.sheet(text[: max(room, 0)])
        room -= len(text)
    selectors = {*_ALWAYS_SUSPECT, *_suspects(document.document_element.html, rules)}
    suspects = document.query_selector_all(",".join(selectors) if len(selectors) <= MAX_SUSPECT_SELECTORS else "html")
    if not len(suspects):
        return False
    styles = _Styles(tree, rules, renamed)
    gone, unseen, visited = [], [], set()
    for suspect in suspects.values():  # iterating over the library's list itself takes quadratic time
        stack = [] if suspect in visited or (around := styles.around(suspect)) is None else [(suspect, around)]
        while stack:
            element, outer = stack.pop()
            visited.add(element)
            if (look := styles.look(element, outer)) is None:
                if element.tag not in _NO_TEXT:
                    gone.append(element)
                continue
            child = element.first_element_child
            while child is not None:
                stack.append((child, look))
                child = child.next_element_sibling
            if not look.seen:
                nodes = element.child_nodes.values()
                unseen += [(node, look) for node in nodes if node.tag == "#text" and _INK.search(node.text)]
    removed = [*(node for node, _ in unseen), *(each for each in gone if each.tag not in ("title", "rp"))]
    worded = any(_WORD.search(node.text) for node in removed)
    for node, look in unseen:
        node.text = " " if look.size > MAX_UNREADABLE_PX else ""
    for element in gone:
        element.remove()
    return worded


def _suspects(html: str, rules: list[css.Rule]) -> Iterator[str]:
    """Selectors that between them match every element whose style may hide something."""
    styles: dict[tuple[str, str], tuple[css.Declaration, ...]] = {}
    for name, written in set(_STYLING.findall(html)):
        value = unescape(written)
        if name == "style":
            styles[name, value] = css.inline(value)
        else:
            styles[name, value] = (("background-color" if name == "bgcolor" else "color", css.colour(value), False),)
    palette = Palette(chain(*styles.values(), *(rule.declarations for rule in rules)))
    yield from (css.selector(*attribute) for attribute, style in styles.items() if palette.may_hide(style))
    for subject in {rule.subject for rule in rules if palette.may_hide(rule.declarations)}:
        if subject[0] in ".#" and subject.isascii():
            yield css.selector("class" if subject[0] == "." else "id", subject[1:], "~=")
        else:
            yield subject if _TAG_NAME.fullmatch(subject) else "html"


class _Styles:
    """The look of each element of one page."""

    def __init__(self, tree: Any, rules: list[css.Rule], renamed: bool) -> None:
        document, link = tree.document, tree.body is not None and tree.body.getattr("link")
        has_pictures = document.query_selector("img") is not None
        self._page = Page(document.doctype is None, has_pictures, css.colour(link) if link else LINK_BLUE)
        self._renamed = renamed
        self._rules = sorted(rules, key=lambda rule: rule.specificity)
        self._by_subject: dict[str, list[int]] = {}
        for position, rule in enumerate(self._rules):
            self._by_subject.setdefault(rule.subject, []).append(position)
        self._tests_left = MAX_RULE_TESTS
        self._ancestors: dict[Any, Look | None] = {}

    def around(self, element: Any) -> Look | None:
        """The look of its parent."""
        line = []
        while (element := element.parent_element) is not None and element not in self._ancestors:
            line.append(element)
        look = Look() if element is None else self._ancestors[element]
        for ancestor in reversed(line):
            look = self._ancestors[ancestor] = look and self.look(ancestor, look)
        return look

    def look(self, element: Any, outer: Look) -> Look | None:
        """None if nothing inside it is seen."""
        tag, names = element.tag, element.attrs
        if tag in _NO_TEXT or tag in _NEVER_SHOWN:
            return None
        # An address changes nothing, and would defeat the cache.
        attributes = tuple([(name, "" if name == "href" else element[name]) for name in names if name in _ATTRIBUTES])
        ruled = self._ruled(element, tag, names) if self._rules else ()
        return look_of(outer, (self._renamed and element.getattr("data-tag")) or tag, attributes, ruled, self._page)

    def _ruled(self, element: Any, tag: str, names: tuple[str, ...]) -> tuple[css.Declaration, ...]:
        """What the style sheets say of it, the weakest first."""
        own = {"*", tag}
        if "class" in names:
            own.update(f".{name}" for name in element["class"].split())
        if "id" in names:
            own.add(f"#{element['id']}")
        if self._tests_left < 0:
            return ()
        found: list[css.Declaration] = []
        for position in sorted(at for subject in own for at in self._by_subject.get(subject.lower(), ())):
            rule = self._rules[position]
            self._tests_left -= len(rule.declarations)
            if rule.selector in own or _matches(element, rule.selector):
                found += rule.declarations
        return tuple(found)


def _matches(element: Any, selector: str) -> bool:
    try:
        return bool(element.matches(selector))
    except CSSParserException:  # such as ::before, which styles no text of the page's
        return False
