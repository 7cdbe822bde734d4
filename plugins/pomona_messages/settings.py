"""`APPLE_MESSAGES_*`, or `[messages]` in config.toml."""

from __future__ import annotations

from typing import Annotated, ClassVar

from pydantic import Field

from pomona.api import Authority, Settings, UserPath


class MessagesSettings(Settings):
    folders_word: ClassVar[str] = "chats"
    folders_are_people: ClassVar[bool] = True

    store: Annotated[UserPath | None, Authority.HOST] = Field(
        None, description="The path of chat.db, if it is not in its usual place."
    )
    resolve_contacts: bool = Field(True, description="Whether the Messages tools show names from Contacts.")
    send_reconcile_ms: int = Field(
        5000, ge=0, le=60_000, description="How long a send waits for its message to appear in the store."
    )
    allow_file_send: Annotated[bool, Authority.CEILING] = Field(
        True, description="Whether a file from the outbox may be sent."
    )
