"""Outlook's RTF bodies as HTML, so that they meet the same rules for hidden text as any other body."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

MAX_UNREADABLE_HALF_POINTS = 4

# Unicode reserves these two for a program's own use.
_HIDE, _SHOW = "\ufdd2", "\ufdd3"
_HIDDEN = re.compile(f"{_HIDE}([^{_SHOW}]*)")
_TOKEN = re.compile(r"(?:\\\*(?=\\htmltag))?\\([a-z]{1,32})(-?\d{1,10})? ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL)
_COLOURS = re.compile(r"\\colortbl([^{}]*)")
_WHITE = re.compile(r"\\red2[45]\d\s*\\green2[45]\d\s*\\blue2[45]\d")
_SHADING = re.compile(r"\\(?:highlight|cb|chcbpat|cbpat|clcbpat)([1-9]\d{0,4})")


class _State(NamedTuple):
    """What a group hands down to those inside it."""

    stand_in: bool = False
    """It only imitates the HTML, for programs that cannot show that."""
    vanished: bool = False
    tiny: bool = False
    white: bool = False

    @property
    def hidden(self) -> bool:
        return self.vanished or self.tiny or self.white


def as_html(data: bytes) -> str:
    """The HTML that it was made from, if it still holds that; else its text."""
    from striprtf.striprtf import rtf_to_text

    rtf = data.decode("cp1252", "replace")
    from_html = "\\fromhtml" in rtf[:200]
    text: str = rtf_to_text("".join(_marked(rtf, from_html)), errors="replace")  # type: ignore[no-untyped-call]
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # an emoji is spelt as two halves
    if from_html:
        return text
    marked = _HIDDEN.sub(r"<span hidden>\1</span>", escape(text))
    return f"<pre>{marked.replace(_HIDE, '').replace(_SHOW, '')}</pre>"


def _marked(rtf: str, from_html: bool) -> Iterator[str]:
    """The library knows neither hidden text nor enclosed HTML. This marks the one, and lays the other bare."""
    whites = _unseen_colours(rtf)
    state, outer = _State(), list[_State]()
    for token in _TOKEN.finditer(rtf):
        was_hidden, word, number = state.hidden, token[1], int(token[2] or 1)
        if token[0] == "{":
            outer.append(state)
        elif token[0] == "}":
            state = outer.pop() if outer else state
        elif word in ("htmlrtf", "htmltag"):
            state = state._replace(stand_in=from_html and word == "htmlrtf" and bool(number))
            continue
        elif state.stand_in and word != "f":  # a font names the charset of what follows
            continue
        elif word == "v":
            state = state._replace(vanished=bool(number))
        elif word == "fs":
            state = state._replace(tiny=number <= MAX_UNREADABLE_HALF_POINTS)
        elif word == "cf":
            state = state._replace(white=number in whites)
        elif word == "plain":
            state = _State()
        yield f"\\{word}{token[2] or ''} " if word else token[0]
        if state.hidden != was_hidden and not from_html:
            yield _HIDE if state.hidden else _SHOW


def _unseen_colours(rtf: str) -> set[int]:
    """White, unless something is shaded, where it may be seen."""
    table = _COLOURS.search(rtf)
    whites = {at for at, colour in enumerate(table[1].split(";") if table else ()) if _WHITE.search(colour)}
    return whites if whites.issuperset(map(int, _SHADING.findall(rtf))) else set()
