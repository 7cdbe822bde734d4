"""`APPLE_MAIL_*`, or `[mail]` in config.toml."""

from __future__ import annotations

from typing import Annotated, ClassVar

from pydantic import Field

from pomona.api import TEXT_PAGE_BYTES, Authority, Settings, UserPath


class MailSettings(Settings):
    folders_word: ClassVar[str] = "mailboxes"

    root: Annotated[UserPath | None, Authority.HOST] = Field(
        None, description="Mail's folder, or one `V<n>` folder in it, if it is not `~/Library/Mail`."
    )
    envelope_index: Annotated[UserPath | None, Authority.HOST] = Field(
        None, description="The path of the Envelope Index, if it is not in its usual place."
    )
    body_max_bytes: Annotated[int, Authority.CEILING] = Field(
        TEXT_PAGE_BYTES, ge=1, description="The most text in one result; a cursor leads to the rest."
    )
    degraded_max_messages: Annotated[int, Authority.CEILING] = Field(
        50, ge=1, le=200, description="Without Full Disk Access, how many of a mailbox's newest messages are listed."
    )
