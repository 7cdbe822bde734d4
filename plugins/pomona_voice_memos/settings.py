"""`APPLE_VOICE_MEMOS_*`, or `[voice_memos]` in config.toml."""

from __future__ import annotations

from typing import Annotated, ClassVar

from pydantic import Field

from pomona.api import Authority, OptInSettings, UserPath


class VoiceMemosSettings(OptInSettings):
    offer: ClassVar[str] = "your voice memos and their transcripts"

    store: Annotated[UserPath | None, Authority.HOST] = Field(
        None, description="The path of CloudRecordings.db, or its folder, if it is not in its usual place."
    )
