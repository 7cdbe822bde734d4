"""Pure functions on the blobs of chat.db. Whatever is wrong with a blob, they raise only `DecodeError`."""

from pomona_messages.decoders.archives import Card, Edit, Summary, decode_card, decode_summary, decode_transcript
from pomona_messages.decoders.typedstream import DecodeError, Run, decode_object, decode_runs, decode_text

__all__ = [
    "Card",
    "DecodeError",
    "Edit",
    "Run",
    "Summary",
    "decode_card",
    "decode_object",
    "decode_runs",
    "decode_summary",
    "decode_text",
    "decode_transcript",
]
