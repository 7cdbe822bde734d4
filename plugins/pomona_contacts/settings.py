"""`APPLE_CONTACTS_*`, or `[contacts]` in config.toml."""

from __future__ import annotations

from typing import Annotated, ClassVar

from pydantic import Field

from pomona.api import Authority, Settings, UserPath


class ContactsSettings(Settings):
    folders_word: ClassVar[str] = "groups"

    store: Annotated[UserPath | None, Authority.HOST] = Field(
        None, description="One AddressBook-v22.abcddb to read, in place of every account's."
    )
