"""The transcript of an audio recording."""

from __future__ import annotations

import re
from itertools import groupby
from typing import NamedTuple

from pomona_notes.decoders.graph import Graph

SEGMENT_TYPE = "com.apple.notes.ICTTTranscriptSegment"
RECORDING_TYPE = "com.apple.notes.ICTTAudioRecording"

_SPACE_INSIDE_CJK = re.compile(r"(?<=[\u3000-\u9fff]) (?=[\u3000-\u9fff])")


class _Word(NamedTuple):
    seconds: float
    speaker: str
    text: str


def decode_transcript(blob: bytes) -> str:
    """Apple's summary, if it made one, then a line for each speaker's turn. The blob is a bare, uncompressed graph."""
    graph = Graph(blob)
    lines = []
    words = []
    for kind, fields in graph.maps():
        if kind == RECORDING_TYPE:
            lines += [graph.text(fields.get(key)) for key in ("topLineSummary", "summary")]
        elif kind == SEGMENT_TYPE:
            speaker, text = (graph.text(fields.get(key)) for key in ("speaker", "text"))
            words.append(_Word(graph.number(fields.get("timestamp")), speaker, text))
    words.sort(key=lambda word: word.seconds)  # they are stored in no order
    # A call's words bring their own leading spaces; those of imported audio do not.
    joint = "" if any(word.text.startswith(" ") for word in words) else " "
    for speaker, turn in groupby(words, key=lambda word: word.speaker):
        speech = _SPACE_INSIDE_CJK.sub("", joint.join(word.text for word in turn)).strip()
        lines.append(f"{speaker}: {speech}" if speaker else speech)
    return "\n".join(filter(None, lines))
