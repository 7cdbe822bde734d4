"""`APPLE_SAFARI_*`, or `[safari]` in config.toml."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from pomona.api import Authority, Settings, UserPath


class SafariSettings(Settings):
    store: Annotated[UserPath | None, Authority.HOST] = Field(
        None, description="One History.db to read, in place of every profile's."
    )
    bookmarks: Annotated[UserPath | None, Authority.HOST] = Field(
        None, description="The path of Bookmarks.plist, if it is not in its usual place."
    )
    default_range_days: int | None = Field(
        None, ge=1, le=36_600, description="How far back a history search without dates looks. Default: all the way."
    )
    live_tabs: Annotated[bool, Authority.CEILING] = Field(
        True, description="Whether Safari may be asked for its open tabs. If not, it is sent no Apple Event."
    )
