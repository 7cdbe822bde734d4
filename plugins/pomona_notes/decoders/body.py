"""A note's body (`ZICNOTEDATA.ZDATA`): text, and the runs that style it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pomona_notes.decoders.wire import DecodeError, parse, text_of, unpack
from pomona_notes.models import PLAIN, Block, Embed, ParagraphStyle, Run, Style

MAX_RUNS = 500_000
MAX_LINES = 500_000
MAX_INDENT = 16
BOLD, ITALIC = 1, 2

_BLOCKS = {block.value: block for block in Block}


def decode_body(blob: bytes) -> list[Run]:
    """The runs of a body. Joined, their texts are the note's, with U+FFFC for each embedded object."""
    versions = parse("Body", unpack(blob)).versions
    if not versions or not versions[-1].HasField("string"):
        raise DecodeError("it holds no text")
    return decode_string(versions[-1].string)


def decode_string(string: Any) -> list[Run]:
    """The runs of a `String` message, equal neighbours merged."""
    data = string.text
    if len(string.runs) > MAX_RUNS or data.count(b"\n") > MAX_LINES:
        raise DecodeError(f"it has more than {MAX_RUNS:,} runs or {MAX_LINES:,} lines")
    units = text_of(data).encode("utf-16-le")  # run lengths count UTF-16 units
    runs = []
    start = 0
    for offset, style in _stretches(string):
        end = offset * 2
        if end < len(units) and 0xDC <= units[end + 1] <= 0xDF:  # never part a surrogate pair
            end += 2
        if piece := units[start:end]:
            runs.append(Run(piece.decode("utf-16-le"), style))
            start = end
    if rest := units[start:]:  # runs that fall short cost the styling, not the text
        runs.append(Run(rest.decode("utf-16-le"), PLAIN))
    return runs


def _stretches(string: Any) -> Iterator[tuple[int, Style]]:
    """Where each stretch of one style ends, and that style."""
    offset = 0
    current = PLAIN
    for data in string.runs:
        run = parse("Run", data)
        length = run.length
        # Notes starts a run at every edit. Without their lengths and timestamps, nearly all are the same few bytes.
        run.ClearField("length")
        run.DiscardUnknownFields()
        style = _style(run.SerializeToString())
        if style != current:
            yield offset, current
            current = style
        offset += length
    yield offset, current


@lru_cache(maxsize=256)
def _style(data: bytes) -> Style:
    run = parse("Run", data)
    weight = run.weight | run.font.weight
    return Style(
        paragraph=_paragraph_style(run.paragraph),
        bold=bool(weight & BOLD),
        italic=bool(weight & ITALIC),
        underline=bool(run.underline),
        strike=bool(run.strike),
        highlight=bool(run.highlight),
        baseline=run.baseline,
        link=text_of(run.link),
        embed=Embed(text_of(run.attachment.id), text_of(run.attachment.uti)) if run.HasField("attachment") else None,
    )


def _paragraph_style(paragraph: Any) -> ParagraphStyle:
    # An absent kind is body text, although 0, its default, is the title's.
    block = _BLOCKS.get(paragraph.kind, Block.BODY) if paragraph.HasField("kind") else Block.BODY
    return ParagraphStyle(
        block=block,
        indent=min(max(paragraph.indent, 0), MAX_INDENT),
        done=block is Block.CHECKLIST and bool(paragraph.checklist.done),
        quote=bool(paragraph.quote),
        start=paragraph.start,
    )
