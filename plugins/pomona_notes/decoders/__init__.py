"""Pure functions on Notes' blobs. Each `decode_*` returns its whole result or raises `DecodeError`.

`content` puts one note together from their results, `markup` finds what was typed in it, and `render` makes it text.
"""

from pomona_notes.decoders.body import decode_body
from pomona_notes.decoders.table import decode_table
from pomona_notes.decoders.transcript import decode_transcript
from pomona_notes.decoders.wire import DecodeError

__all__ = ["DecodeError", "decode_body", "decode_table", "decode_transcript"]
