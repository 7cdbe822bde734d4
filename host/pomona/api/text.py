"""Comparing, shortening and paging people's text."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TypeVar

from pomona.api.errors import ToolError

SNIPPET_CHARS = 160
# Bytes track tokens better than characters do: this is about 3,000 tokens of English or 4,000 of Chinese.
TEXT_PAGE_BYTES = 12_000
"""The size of a page of `page_text`."""
SIMILAR_NAME_SCORE = 80
HIDDEN_TEXT: Mapping[str, str] = MappingProxyType({"hidden_text": "left out"})
"""The field to add to a result, or to a document's `details`, that had text which the user cannot see."""

T = TypeVar("T")

# The marks that writers leave out at will. Those of kana and of Indic scripts change the word, and stay.
_IGNORED = re.compile(
    "[\u0300-\u036f"  # Latin, Greek and Cyrillic accents
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew points
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u08d3-\u08ff"  # Arabic vowels, tatweel, a letter's hamza
    "\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufe0f\ufeff]"  # layout
)
_LATIN_LOOK_ALIKES = dict(zip("øłđıħ‘’ʼ“”‐‑–—\0", "oldih'''\"\"---- ", strict=True)) | {"æ": "ae", "œ": "oe"}
_LOOK_ALIKES = {
    **_LATIN_LOOK_ALIKES,
    **dict.fromkeys("\u0671\u0672\u0673", "\u0627"),  # alef
    **dict.fromkeys("\u0649\u06cc", "\u064a"),  # alef maksura and Persian yeh, as yeh
    **dict.fromkeys("\u06a9\u06aa", "\u0643"),  # kaf
    **dict.fromkeys("\u0629\u06c1\u06c3\u06d5", "\u0647"),  # teh marbuta and the forms of heh
    **dict(zip("\u066b\u066c\u066a\u05be\u05f3\u05f4", ".,%-'\"", strict=True)),  # Arabic and Hebrew punctuation
}
_LOOK_ALIKE = re.compile(f"[{''.join(_LOOK_ALIKES)}]")
_NARROWLY_IGNORED = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufe0f\ufeff]")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
# Tag characters spell ASCII invisibly. Their one honest use is in the flags of England, Scotland and Wales.
_FLAGS = ("".join(chr(0xE0000 + ord(each)) for each in f"gb{land}\x7f") for land in ("eng", "sct", "wls"))
_TAG_CHARACTER = re.compile("[\U000e0000-\U000e007f]")
_FLAG_OR_TAGS = re.compile(f"(\U0001f3f4(?:{'|'.join(_FLAGS)}))|{_TAG_CHARACTER.pattern}+")


def without_tag_characters(text: str) -> str:
    """`text` without Unicode's invisible tag characters. The host does this to every result, and to all it indexes."""
    return text if text.isascii() or not _TAG_CHARACTER.search(text) else _FLAG_OR_TAGS.sub(r"\1", text)


def one_line(text: str) -> str:
    """`text` with every run of white space as one space."""
    return " ".join(text.split())


def as_clock(seconds: float) -> str:
    """A length, or a place in a recording, as a player shows it: `2:05`, `1:02:05`."""
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def fold(text: str) -> str:
    """The form in which texts are compared: without case, accents, vowel marks, width, typographic quotes or layout.

    The digits of every script become 0 to 9.
    """
    # The index holds folded text: see index/versions.py before changing this.
    if text.isascii():
        return one_line(text.lower().replace("\0", " "))
    plain = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    plain = _OTHER_DIGIT.sub(lambda match: str(int(match[0])), plain)
    return one_line(unicodedata.normalize("NFC", _LOOK_ALIKE.sub(lambda match: _LOOK_ALIKES[match[0]], plain)))


def narrow_fold(text: str) -> str:
    """`fold` without its rules for Arabic, Hebrew and digits. It never changes, so that an allow-list never comes to
    allow more, and so that the trigrams of the index's first analysis can be removed."""
    if text.isascii():
        return fold(text)
    plain = _NARROWLY_IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    plain = _LOOK_ALIKE.sub(lambda match: _LATIN_LOOK_ALIKES.get(match[0], match[0]), plain)
    return one_line(unicodedata.normalize("NFC", plain))


def excerpt(text: str, around: str = "", size: int = SNIPPET_CHARS) -> str:
    """About `size` characters on one line: those at the first occurrence of `around`, or else the opening."""
    if not around:
        return excerpt_at(one_line(text[: size * 8]), 0, size)
    line = one_line(text)
    folded = fold(line)
    return excerpt_at(line, unfolded_offset(line, folded, max(folded.find(fold(around)), 0)), size)


def unfolded_offset(line: str, folded: str, offset: int) -> int:
    """Where in `line` the character at `offset` of its folded form came from."""
    if len(line) == len(folded):
        return offset
    return bisect_left(range(len(line)), offset, key=lambda end: len(fold(line[:end])))


def excerpt_at(line: str, offset: int, size: int) -> str:
    """About `size` characters of `line` that start a little before `offset`, cut between words where there are any."""
    start = max(0, min(offset - size // 5, len(line) - size))
    if start:
        start = line.find(" ", start, offset) + 1 or start
    end = start + size
    if end < len(line):
        space = line.rfind(" ", end - size // 5, end)
        end = space if space > 0 else end
    return ("…" if start else "") + line[start:end] + ("…" if end < len(line) else "")


def page_text(
    text: str, cursor: str | None, max_bytes: int = TEXT_PAGE_BYTES, *, raw: bool = False
) -> dict[str, object]:
    """One page of a body: `text`, and `truncated` with `next_cursor` when more follows. `raw` keeps tag characters."""
    if not raw and len(shown := without_tag_characters(text)) < len(text):
        return {**page_text(shown, cursor, max_bytes, raw=True), **HIDDEN_TEXT}
    # The length ties a cursor to its text, so that pages of two versions are not spliced together.
    suffix = f"/{len(text)}"
    start = 0
    if cursor:
        position = cursor.removesuffix(suffix)
        if position == cursor or not position.isdecimal() or len(position) > len(suffix) or int(position) > len(text):
            raise ToolError("That cursor is not for this text, or the text has changed.", "Read it again from the top.")
        start = int(position)
    return cut_page(text, start, len(text), max_bytes)


def cut_page(text: str, start: int, total_chars: int, max_bytes: int) -> dict[str, object]:
    """The page at `start` of a body of `total_chars`, of which `text` is at least the beginning."""
    max_bytes = max(max_bytes, 4)  # room for any one character
    page = text[start : start + max_bytes].encode(errors="replace")[:max_bytes].decode(errors="ignore")
    if start + len(page) >= total_chars:
        return {"text": page}
    page = page[: page.rfind("\n", len(page) * 3 // 4) + 1] or page
    cursor = f"{start + len(page)}/{total_chars}"
    return {"text": page, "truncated": True, "next_cursor": cursor, "total_chars": total_chars}


def similar(name: str, candidates: Iterable[tuple[str, T]]) -> list[T]:
    """The values of the `(name, value)` pairs whose name resembles `name` or holds its words, best first."""
    from rapidfuzz import fuzz

    wanted = fold(name)
    scored = []
    for candidate, value in candidates:
        folded = fold(candidate)
        score = max(fuzz.ratio(wanted, folded), fuzz.token_sort_ratio(wanted, folded))
        if len(wanted) < len(folded):
            score = max(score, 0.9 * fuzz.partial_ratio(wanted, folded))
        if score >= SIMILAR_NAME_SCORE:
            scored.append((score, value))
    return [value for _, value in sorted(scored, key=lambda pair: -pair[0])]
