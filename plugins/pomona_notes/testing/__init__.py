"""Sample notes for tests, benchmarks and the demo."""

from pomona_notes.testing.builder import (
    COLUMNS,
    ENTITIES,
    INDEXED,
    LOCAL_ACCOUNT,
    SNIPPET_CHARS,
    TITLE_CHARS,
    TITLE_STYLE,
    Attached,
    NotesBuilder,
)

__all__ = [
    "COLUMNS",
    "ENTITIES",
    "INDEXED",
    "LOCAL_ACCOUNT",
    "SNIPPET_CHARS",
    "TITLE_CHARS",
    "TITLE_STYLE",
    "Attached",
    "NotesBuilder",
]
