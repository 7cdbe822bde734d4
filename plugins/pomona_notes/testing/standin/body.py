"""A note's `body` property, with all that Notes is reported to lose on the way in and on the way out."""

from __future__ import annotations

import re
from collections.abc import Sequence
from html.parser import HTMLParser
from itertools import groupby

from pomona_notes.models import OBJECT, Block, Kind, Paragraph, ParagraphStyle, Run, Style

_HEADINGS = {Block.TITLE: "h1", Block.HEADING: "h2", Block.SUBHEADING: "h3"}
_LISTS = {Block.BULLET: "ul", Block.DASH: "ul", Block.CHECKLIST: "ul", Block.NUMBERED: "ol"}
_BARE_ENTITIES = str.maketrans({"&": "&amp", "<": "&lt", ">": "&gt", '"': "&quot", "\u2028": "<br>"})
_LINES = {"div", "p", "li", "ul", "ol", "pre", *_HEADINGS.values()}
_INLINE_IMAGE = f'<img src="data:image/png;base64,{"A" * 4096}">'


def get_body(paragraphs: Sequence[Paragraph]) -> str:
    """Checklists come as plain lists, objects as breaks, links without their URLs, and entities without semicolons."""
    lines = []
    for (kind, indent), group in groupby(paragraphs, lambda each: (_LISTS.get(each.style.block), each.style.indent)):
        texts = [_line(paragraph) for paragraph in group]
        if kind:
            lines += [f"<{kind}>" * (indent + 1), *(f"<li>{text}</li>" for text in texts), f"</{kind}>" * (indent + 1)]
        else:
            lines += [f"<div>{text}</div>" for text in texts]
    return "\n".join(lines) + "\n"


def set_body(html: str) -> list[Run]:
    """Headings become bold text, and white space collapses as in any HTML."""
    reader = _Reader()
    reader.feed(html)
    reader.close()
    reader.end_line()
    return reader.runs


def _line(paragraph: Paragraph) -> str:
    text = "".join(map(_run, paragraph.runs)) or "<br>"
    tag = "tt" if paragraph.style.block is Block.MONOSPACED else _HEADINGS.get(paragraph.style.block)
    return f"<{tag}>{text}</{tag}>" if tag else text


def _run(run: Run) -> str:
    style = run.style
    image = style.embed and Kind.of(style.embed.uti) is Kind.IMAGE
    text = run.text.translate(_BARE_ENTITIES).replace(OBJECT, _INLINE_IMAGE if image else "<br>")
    for tag, on in {"b": style.bold, "i": style.italic, "u": style.underline or style.link, "s": style.strike}.items():
        text = f"<{tag}>{text}</{tag}>" if on else text
    return text


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.runs: list[Run] = []
        self._open: list[tuple[str, dict[str, str | None]]] = []
        self._in_line = False

    def end_line(self) -> None:
        if self._in_line:
            self.runs.append(Run("\n", Style(self.runs[-1].style.paragraph)))
        self._in_line = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "br":
            self.runs.append(Run("\n", Style(self._style().paragraph)))
            self._in_line = False
        elif tag != "img":
            if tag in _LINES:
                self.end_line()
            self._open.append((tag, dict(attrs)))

    def handle_endtag(self, tag: str) -> None:
        if tag in _LINES:
            self.end_line()
        if self._open and self._open[-1][0] == tag:
            self._open.pop()

    def handle_data(self, data: str) -> None:
        span = self._open[-1][1] if self._open else {}
        if span.get("class") == "Apple-converted-space":
            data = data.replace("\xa0", " ")
        elif span.get("style") != "white-space:pre":
            data = re.sub(r"[ \t\r\n]+", " ", data)
            data = data if self._in_line else data.lstrip(" ")
        if data:
            self.runs.append(Run(data, self._style()))
            self._in_line = True

    def _style(self) -> Style:
        tags = [tag for tag, _ in self._open]
        lists = [Block.NUMBERED if tag == "ol" else Block.BULLET for tag in tags if tag in ("ul", "ol")]
        block = Block.MONOSPACED if {"tt", "pre"}.intersection(tags) else Block.BODY
        return Style(
            ParagraphStyle(lists[-1], len(lists) - 1) if lists else ParagraphStyle(block),
            bold=bool({"b", *_HEADINGS.values()}.intersection(tags)),
            italic="i" in tags,
            underline="u" in tags,
            strike="s" in tags,
            baseline=("sup" in tags) - ("sub" in tags),
            link=next((attributes.get("href") or "" for tag, attributes in self._open if tag == "a"), ""),
        )
