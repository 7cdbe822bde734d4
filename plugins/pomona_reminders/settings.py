"""`APPLE_REMINDERS_*`, or `[reminders]` in config.toml."""

from __future__ import annotations

from typing import Annotated, ClassVar

from pydantic import Field

from pomona.api import Authority, Settings, UserPath


class RemindersSettings(Settings):
    folders_word: ClassVar[str] = "lists"

    store: Annotated[UserPath | None, Authority.HOST] = Field(
        None, description="The `Stores` folder, or one file in it, if it is not in its usual place."
    )
    default_list: str | None = Field(None, description="The list for new reminders. Default: the app's own.")
    include_completed: bool = Field(False, description="Whether lists and searches have completed reminders unasked.")
