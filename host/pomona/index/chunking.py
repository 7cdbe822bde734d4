"""A document becomes chunks: the passages that are scored, embedded and quoted."""

from __future__ import annotations

import hashlib
import math
import struct
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import filterfalse
from typing import Any, NamedTuple

from pomona.api import HIDDEN_TEXT, Booking, BookingKind, Document, one_line, redact, redact_url, without_tag_characters
from pomona.api.tokens import is_unspaced, terms

CHUNK_BYTES = 1500
MAX_INDEXED_CHARS = 2_000_000
MAX_TITLE_CHARS = 300
MAX_CONTEXT_CHARS = 1000
MAX_SEARCHABLE_PEOPLE = 6
MAX_BOOKINGS = 24

# BM25's usual constants. The typical length is fixed, so that a chunk's weights never depend on other chunks.
BM25_K1 = 1.2
BM25_B = 0.75
TYPICAL_CHUNK_TERMS = 50
CONTEXT_WEIGHT = 0.5
# A Chinese character gives two terms, and three characters say about as much as one English word that is no stop word.
UNSPACED_TERM_LENGTH = 1 / 6

_BREAKS = ("\n\n", "\n", ". ", "。", "? ", "! ", "？", "！", "; ", "，", " ")


class Chunk(NamedTuple):
    start: int
    end: int
    digest: int
    """Of all that its vectors are made from. While it stays the same, the embedding is kept."""
    terms: list[str]
    weights: bytes
    """A float16 for each term."""
    tags_only: bool = False


def cleaned(document: Document) -> Document:
    """The document as it may be stored: redacted, bounded and encodable."""
    title, text = without_tag_characters(document.title), without_tag_characters(document.text)
    if len(title) + len(text) < len(document.title) + len(document.text):
        document = replace(document, title=title, text=text, details={**document.details, **HIDDEN_TEXT})
    problem = document.problem
    url = document.url  # an app's own link stays whole: a Message-ID in one looks like a password
    if len(document.text) > MAX_INDEXED_CHARS:
        problem = f"Only the first {MAX_INDEXED_CHARS:,} characters are searchable."
    fields: dict[str, Any] = {
        "title": one_line(storable(document.title[: MAX_TITLE_CHARS * 2]))[:MAX_TITLE_CHARS],
        "text": storable(document.text[:MAX_INDEXED_CHARS]).strip(),
        "context": document.context and storable(document.context[: MAX_CONTEXT_CHARS * 2])[:MAX_CONTEXT_CHARS],
        "url": redact_url(url) if url and url.lower().startswith(("http:", "https:")) else url,
        "problem": problem,
        "bookings": tuple(map(_cleaned_booking, document.bookings[:MAX_BOOKINGS])),
    }
    # Most are clean, and for a short one the copy costs more than the cleaning.
    is_clean = not document.bookings and fields.items() <= vars(document).items()
    return document if is_clean else replace(document, **fields)


def _cleaned_booking(booking: Booking) -> Booking:
    title, code = (one_line(storable(text[:MAX_TITLE_CHARS])) for text in (booking.title, booking.code))
    uid = booking.uid and hashlib.blake2b(ascii(booking.uid).encode(), digest_size=8).hexdigest()
    return replace(booking, kind=BookingKind(booking.kind), title=title, code=code, uid=uid)


def chunks(document: Document, text: str, sections: Iterable[tuple[int, int]]) -> Iterator[Chunk]:
    """No chunk spans two of the text's `sections`."""
    people = document.people[:MAX_SEARCHABLE_PEOPLE]
    heading = " ".join([document.title, *(person.name or person.handle.partition("@")[0] for person in people)])
    context = Counter(terms(document.context)) if document.context else {}
    for offset, section_end in sections:
        for start, end in spans(text[offset:section_end]):
            passage = text[offset + start : offset + end]
            source = f"{heading}\0{document.context}\0{passage}".encode(errors="replace")
            source += b"\0tags" if document.tags_only else b""
            digest = int.from_bytes(hashlib.blake2b(source, digest_size=8).digest(), signed=True)
            found, weights = _bm25(Counter(terms(f"{heading} {passage}")), context)
            yield Chunk(offset + start, offset + end, digest, found, weights, document.tags_only)


def embedding_text(title: str, passage: str, context: str) -> str:
    return "\n".join(filter(None, (title if not passage.startswith(title) else "", passage, context)))


def spans(text: str) -> list[tuple[int, int]]:
    """Where to cut: into parts of even size, at the strongest break near each cut."""
    size = len(text.encode())
    if size <= CHUNK_BYTES:
        return [(0, len(text))]
    longest = CHUNK_BYTES * len(text) // size
    found = []
    start = 0
    while (left := len(text) - start) > longest:
        even = left // math.ceil(left / longest)
        low, high = start + even * 3 // 4, start + min(longest, even * 5 // 4)
        end = next((at + len(mark) for mark in _BREAKS if (at := text.rfind(mark, low, high)) >= 0), start + even)
        found.append((start, end))
        start = end
    return [*found, (start, len(text))]


def storable(text: str) -> str:
    return redact(without_tag_characters(text).replace("\0", " ").encode(errors="replace").decode())


def _bm25(counts: Counter[str], context: Mapping[str, int]) -> tuple[list[str], bytes]:
    length = _length(counts) + (CONTEXT_WEIGHT * _length(context) if context else 0)
    damping = BM25_K1 * (1 - BM25_B + BM25_B * length / TYPICAL_CHUNK_TERMS)
    frequencies: dict[str, float] = dict(counts)
    for term, count in context.items():
        frequencies[term] = frequencies.get(term, 0) + CONTEXT_WEIGHT * count
    scale = BM25_K1 + 1
    weights = [count * scale / (count + damping) for count in frequencies.values()]
    return list(frequencies), struct.pack(f"<{len(weights)}e", *weights)


def _length(counts: Mapping[str, int]) -> float:
    unspaced = sum(counts[term] for term in filterfalse(str.isascii, counts) if is_unspaced(term))
    return sum(counts.values()) - (1 - UNSPACED_TERM_LENGTH) * unspaced
