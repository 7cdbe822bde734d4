"""Apple Notes for Pomona.

`store` reads rows, `decoders` turn their blobs into runs, tables and transcripts, `content` puts one note together
from those, and `render` writes it out. `source` serves the index and `tools` the client. `writing` has the write
tools, and `fallback` takes the place of `store` without Full Disk Access. See docs/notes.md.
"""
