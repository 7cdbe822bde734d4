"""A plugin's settings: `APPLE_<SURFACE>_<FIELD>` in a client's environment, or `[surface]` in `config.toml`."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from pomona.api.categories import Categories
from pomona.api.lists import as_written, split_list
from pomona.api.store import IndexMode


class Authority(Enum):
    """Who decides a setting. Put one in the field's `Annotated`; without one, a client overrides the config file."""

    HOST = "host"
    """The host's own environment, then the config file. For what all clients share, such as a store's path."""
    CEILING = "ceiling"
    """A client can go below the config file's number, flag or folder, never above."""
    CONFIG = "config"
    """The config file alone."""


@dataclass(frozen=True)
class Variable:
    """In a field's `Annotated`: its environment variable, where that is not the usual one."""

    name: str


def _as_written(value: object) -> object:
    return as_written(value) if isinstance(value, str) else value


def _split_names(value: object) -> object:
    if not isinstance(value, str):
        return value
    return as_written(value) if value.lstrip().startswith('["') else split_list(value)


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], BeforeValidator(_split_names)]
"""A list, or one string with commas, semicolons or line breaks. A name that holds one needs the list, or JSON."""
Entries = Annotated[tuple[str, ...], BeforeValidator(_as_written)]
"""A list that is split further only once the real names are known, since these may hold any punctuation."""
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
"""A path in the settings, which may begin with `~`."""


@dataclass(frozen=True)
class Mac:
    """Facts about the machine that the host runs on."""

    home: Path
    region: str
    """The country that a phone number without a country code belongs to, for `normalise_handle`."""


class PassedSettings(BaseSettings):
    model_config = SettingsConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, protected_namespaces=())

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # The host passes each client's values in. Its own environment is only the first client's.
        return (init_settings,)


class Settings(PassedSettings):
    """What every surface has. Subclass it to add more."""

    folders_word: ClassVar[str] = "folders"
    """What users write for `folders`, here and in `exclude_folders`: `calendars`, say."""

    folders_are_people: ClassVar[bool] = False
    """Whether `exclude_folders` also takes a number, an address or a card's name, for a container with that alias."""

    accounts: Entries = Field(default=(), description="Only these accounts, by name or id.")
    folders: Entries = Field(default=(), description="Only these, with what is inside them.")
    exclude_accounts: Entries = Field(default=(), description="Never these accounts.")
    exclude_folders: Entries = Field(default=(), description="Never these, nor what is inside them.")
    exclude_categories: Categories = Field(default=(), description="Never the items of these categories.")
    max_results: Annotated[int, Authority.CEILING] = Field(
        default=200, ge=1, description="The most items in one result."
    )
    allow_writes: Annotated[bool, Authority.CEILING] = Field(
        default=False, description="Whether the write tools exist."
    )
    attachment_dir: Annotated[UserPath | None, Authority.CEILING] = Field(
        default=None, description="The only folder that attachments are saved in. Default: `~/Downloads`."
    )
    osascript_timeout_ms: int = Field(
        default=30_000, ge=1, le=600_000, description="How long a script may wait for the app."
    )
    index_mode: Annotated[IndexMode, BeforeValidator(_lower), Authority.HOST] = Field(
        default="auto",
        description="How the store is opened: `auto` or `ro`, read-only; `immutable`, which misses recent changes; "
        "`off`, not at all (this one holds for the client that sets it).",
    )


class OptInSettings(Settings):
    """For a plugin that is off until the user switches it on, so that installing it shows no agent anything new.

    The host still imports it and makes its source, and asks nothing more of it for a client that has it off.
    """

    offer: ClassVar[str] = "its items"
    """What agents can read once it is on, in words that follow "Let agents search"."""

    enabled: Annotated[bool, Authority.CEILING] = Field(default=False, description="Whether it is switched on.")
    allow_attaching: Annotated[bool, Authority.CEILING] = Field(
        default=False, description="Whether an agent may attach its files to what it writes or sends."
    )
