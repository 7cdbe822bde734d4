"""`APPLE_FILES_*`, or `[files]` in config.toml."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from pomona.api import Authority, Names, OptInSettings


class FilesSettings(OptInSettings):
    offer = "your files, by default those in Documents, Desktop and iCloud Drive"

    roots: Annotated[Names, Authority.HOST] = Field(
        (), description="The folders to read, as paths. Default: `~/Documents`, `~/Desktop` and `iCloud Drive`."
    )
