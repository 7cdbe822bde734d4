"""`APPLE_NOTES_*`, or `[notes]` in config.toml."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from pomona.api import TEXT_PAGE_BYTES, Authority, Settings, UserPath


class NotesSettings(Settings):
    store: Annotated[UserPath | None, Authority.HOST] = Field(
        None, description="The path of NoteStore.sqlite, if it is not in its usual place."
    )
    body_max_bytes: Annotated[int, Authority.CEILING] = Field(
        TEXT_PAGE_BYTES, ge=1, description="The most text in one result; a cursor leads to the rest."
    )
