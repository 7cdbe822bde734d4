"""A document becomes chunks: the passages that are scored, embedded and quoted."""

from __future__ import annotations

import hashlib
import math
from collections import Counter
from dataclasses import dataclass, replace

from pomona.api import Document, one_line
from pomona.index.redaction import redact
from pomona.index.terms import terms

CHUNK_BYTES = 1500
MAX_INDEXED_CHARS = 2_000_000
MAX_TITLE_CHARS = 300
MAX_CONTEXT_CHARS = 1000
MAX_SEARCHABLE_PEOPLE = 6

# BM25's usual constants. The typical length is fixed, so that a chunk's weights never depend on other chunks.
BM25_K1 = 1.2
BM25_B = 0.75
TYPICAL_CHUNK_TERMS = 50
CONTEXT_WEIGHT = 0.5

_BREAKS = ("\n\n", "\n", ". ", "。", "? ", "! ", "？", "！", "; ", "，", " ")


@dataclass(frozen=True)
class Chunk:
    start: int
    end: int
    digest: int
    """Of all that its vectors are made from. While it stays the same, the embedding is kept."""
    weights: dict[str, float]


def cleaned(document: Document) -> Document:
    """The document as it may be stored: redacted, bounded and encodable."""
    problem = document.problem
    if len(document.text) > MAX_INDEXED_CHARS:
        problem = f"Only the first {MAX_INDEXED_CHARS:,} characters are searchable."
    return replace(
        document,
        title=one_line(_storable(document.title[: MAX_TITLE_CHARS * 2]))[:MAX_TITLE_CHARS],
        text=_storable(document.text[:MAX_INDEXED_CHARS]).strip(),
        context=_storable(document.context[: MAX_CONTEXT_CHARS * 2])[:MAX_CONTEXT_CHARS],
        problem=problem,
    )


def chunks(document: Document) -> list[Chunk]:
    people = document.people[:MAX_SEARCHABLE_PEOPLE]
    heading = " ".join([document.title, *(person.name or person.handle.partition("@")[0] for person in people)])
    shared = Counter(terms(heading))
    context = Counter(terms(document.context))
    made = []
    for start, end in spans(document.text):
        passage = document.text[start:end]
        counts = shared.copy()
        counts.update(terms(passage))
        source = f"{heading}\0{document.context}\0{passage}".encode(errors="replace")
        digest = int.from_bytes(hashlib.blake2b(source, digest_size=8).digest(), signed=True)
        made.append(Chunk(start, end, digest, _bm25_weights(counts, context)))
    return made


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


def _storable(text: str) -> str:
    return redact(text.replace("\0", " ").encode(errors="replace").decode())


def _bm25_weights(counts: Counter[str], context: Counter[str]) -> dict[str, float]:
    length = counts.total() + CONTEXT_WEIGHT * context.total()
    damping = BM25_K1 * (1 - BM25_B + BM25_B * length / TYPICAL_CHUNK_TERMS)
    frequencies: dict[str, float] = dict(counts)
    for term, count in context.items():
        frequencies[term] = counts[term] + CONTEXT_WEIGHT * count
    return {term: count * (BM25_K1 + 1) / (count + damping) for term, count in frequencies.items()}
