"""The HTML that a note's `body` takes."""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import escape, unescape

from pomona_notes.decoders.render import LINE_BREAK
from pomona_notes.models import OBJECT, Block, Paragraph, Run

_TAGS = {Block.TITLE: "h1", Block.HEADING: "h2", Block.SUBHEADING: "h3", Block.MONOSPACED: "tt"}
_LISTS = {Block.BULLET: "ul", Block.DASH: "ul", Block.CHECKLIST: "ul", Block.NUMBERED: "ol"}
_COLLAPSING = re.compile(r"\t+|^ +| {2,}| \Z")
_TEXT_NODE = re.compile(r"(?<=>)[^<]+")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot)")
_BARE_ENTITY = re.compile(rf"{_ENTITY.pattern}(?!;)")


def to_html(paragraphs: Iterable[Paragraph]) -> str:
    parts = []
    lists: list[str] = []
    for style, runs in paragraphs:
        kind = _LISTS.get(style.block)
        depth = style.indent + 1 if kind else 0
        while len(lists) > depth or (lists and len(lists) == depth and lists[-1] != kind):
            parts.append(f"</{lists.pop()}>")
        while kind and len(lists) < depth:
            lists.append(kind)
            parts.append(f"<{kind}>")
        text = _tagged("".join(map(_run, runs)) or "<br>", _TAGS.get(style.block))
        parts.append(_tagged(text, "li" if kind else "div"))
    return "".join(parts + [f"</{kind}>" for kind in reversed(lists)])


def writable(html: str, text: str) -> str:
    """What `body` gave for a note with that plain text, made fit to assign again."""
    # Notes leaves the semicolon off its entities, so one that follows is the user's. A release may mend that.
    if _BARE_ENTITY.search(html) or re.search('[&<>"];', text):
        html = _ENTITY.sub(r"\g<0>;", html)
    return _TEXT_NODE.sub(lambda node: _spaced(node[0]) if node[0].strip("\n") else "", html)


def marks_in(html: str) -> set[str]:
    """The links and the kinds of raised text in a body, which the app takes but does not give back."""
    links = {unescape(url).partition("://")[2] or unescape(url) for url in re.findall(r'href="([^"]*)"', html)}
    return {link.rstrip("/") for link in links} | set(re.findall("<su[bp]>", html))


def _run(run: Run) -> str:
    style = run.style
    text = _spaced(escape(run.text.replace(OBJECT, ""), quote=False)).replace(LINE_BREAK, "<br>")
    if not text:
        return ""
    tags = {"b": style.bold, "i": style.italic, "u": style.underline, "s": style.strike}
    for tag, on in (tags | {"sup": style.baseline > 0, "sub": style.baseline < 0}).items():
        text = _tagged(text, tag if on else None)
    return f'<a href="{escape(style.link)}">{text}</a>' if style.link else text


def _tagged(html: str, tag: str | None) -> str:
    return f"<{tag}>{html}</{tag}>" if tag else html


def _spaced(text: str) -> str:
    """Keeps the white space that HTML would collapse, in the way that WebKit's own editor writes it."""

    def kept(space: re.Match[str]) -> str:
        if space[0].startswith("\t"):
            return f'<span class="Apple-tab-span" style="white-space:pre">{space[0]}</span>'
        return f'<span class="Apple-converted-space">{"&nbsp;" * len(space[0])}</span>'

    return _COLLAPSING.sub(kept, text)
