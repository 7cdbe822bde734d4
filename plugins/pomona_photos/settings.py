"""`APPLE_PHOTOS_*`, or `[photos]` in config.toml."""

from __future__ import annotations

from typing import Annotated, ClassVar

from pydantic import Field

from pomona.api import Authority, OptInSettings, UserPath


class PhotosSettings(OptInSettings):
    offer: ClassVar[str] = "your photos: the pictures, their people and places, and the text in them"
    folders_word: ClassVar[str] = "albums"

    library: Annotated[UserPath | None, Authority.HOST] = Field(
        None, description="The `.photoslibrary` to read, in place of the system's."
    )
