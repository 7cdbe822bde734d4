"""`config.toml`, and the settings that belong to the host rather than to a client."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, Field, SecretStr, ValidationError
from pydantic.fields import FieldInfo

from pomona.api import Authority, Categories, Settings, ToolError, UserPath, Variable, decode_plist
from pomona.api.settings import Entries, PassedSettings
from pomona.config.models import DEFAULT_MODEL, DEFAULT_RERANKER
from pomona.relay.location import default_model_cache

FORMAT_VERSION = 1
ALLOW_LISTS = ("surfaces", "accounts", "folders", "roots")
FILE_NAME = "config.toml"

S = TypeVar("S", bound=BaseModel)


class SettingsError(ToolError):
    """A setting cannot be read. What it bounds is refused, since a guess could show more than was meant."""


def is_scope_setting(name: str) -> bool:
    return name in ALLOW_LISTS or "exclu" in name


def config_stamp(path: Path) -> Hashable:
    """Unlike `file_stamp`, it tells a broken link from no file, and notices a change of permissions."""
    stamps = []
    for look in (path.lstat, path.stat):
        with suppress(OSError):
            stat = look()
            stamps.append((stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    return tuple(stamps)


def _vector_store(value: str) -> str:
    if value.lower() in ("edge", "local"):
        return value.lower()
    if not value.startswith(("http://", "https://")):
        raise ValueError("must be edge, local, or the http(s) URL of a Qdrant server")
    return value


class CoreSettings(PassedSettings):
    """`POMONA_<FIELD>`, or the top level of the config file."""

    surfaces: Entries = Field(default=(), description="Only these apps. The config file's list bounds a client's.")
    exclude_people: Entries = Field(
        default=(), description="Never show or index items that involve these addresses, numbers, domains or cards."
    )
    exclude_categories: Categories = Field(
        default=(), description="Never show or index items of these categories, such as `code` or `newsletter`."
    )
    timezone: str | None = Field(default=None, description="An IANA zone. Default: `TZ`, then the Mac's.")
    tools: Literal["all", "compact"] = Field(
        default="all", description="`compact` lists a few tools, which reach the others, for clients with a limit."
    )
    model: Annotated[str, Authority.HOST] = Field(
        default=DEFAULT_MODEL,
        description="The embedding model: a fastembed name, a folder, or `none` for keywords alone.",
    )
    rerank: bool = Field(default=False, description="Whether searches are reranked unless the call says otherwise.")
    rerank_model: Annotated[str, Authority.HOST] = Field(
        default=DEFAULT_RERANKER, description="The cross-encoder for `rerank`: a fastembed name, or a folder."
    )
    recognise_text: Annotated[bool, Authority.HOST] = Field(
        default=True, description="Whether to find the text in screenshots, photos of documents and scanned pages."
    )
    model_cache: Annotated[UserPath | None, Authority.HOST] = Field(
        default=None, description="Where models are kept. Default: the user's cache folder."
    )
    vector_store: Annotated[str, AfterValidator(_vector_store), Authority.HOST] = Field(
        default="edge", description="`edge`, `local`, or a Qdrant server's URL."
    )
    qdrant_api_key: Annotated[SecretStr | None, Authority.HOST] = Field(default=None, description="For that server.")
    osascript: Annotated[UserPath, Authority.HOST] = Field(
        default=Path("/usr/bin/osascript"), description="The program that runs scripts."
    )
    approve_sends: Annotated[bool, Authority.CONFIG] = Field(
        default=True, description="Whether each mail or message needs your approval, in the client or a dialog."
    )
    region: Annotated[str | None, Authority.HOST] = Field(
        default=None,
        pattern="^[A-Za-z]{2}$",
        description="The country of phone numbers that name none. Default: the Mac's.",
    )
    idle_seconds: Annotated[float, Authority.HOST] = Field(
        default=300, gt=0, description="How long the host stays with no client and no work."
    )
    log_level: Annotated[Literal["debug", "info", "warning", "error"], Authority.HOST] = Field(
        default="info", description="The least that is logged."
    )

    @property
    def models_folder(self) -> Path:
        return self.model_cache or default_model_cache()


@dataclass(frozen=True)
class ConfigFile:
    path: Path
    top: Mapping[str, Any] = field(default_factory=dict)
    sections: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> ConfigFile:
        try:
            values = _lower_keys(tomllib.loads(path.read_text(encoding="utf-8-sig")), path)
        except FileNotFoundError:
            if path.is_symlink():
                raise SettingsError(f"{path} is a link to a file that is missing.", "Restore or remove it.") from None
            return cls(path)
        except OSError as error:
            raise SettingsError(f"Could not read {path}: {error.strerror}.", "Make it a file you can read.") from error
        except ValueError as error:
            hint = "Correct it: it is TOML, saved as UTF-8, with text in straight quotes."
            raise SettingsError(f"Could not read {path}: {error}.", hint) from error
        version = values.pop("version", FORMAT_VERSION)
        if version != FORMAT_VERSION:
            message = f"{path} has version {version!r}, and this Pomona reads version {FORMAT_VERSION}."
            raise SettingsError(message, "Upgrade Pomona, or correct the version.")
        sections = {key: _lower_keys(value, path) for key, value in values.items() if isinstance(value, dict)}
        return cls(path, {key: value for key, value in values.items() if key not in sections}, sections)


class Layers:
    """One settings class's values in the config file and in an environment, and the rules that join them."""

    def __init__(
        self, model: type[BaseModel], surface: str | None, config: ConfigFile, environ: Mapping[str, str]
    ) -> None:
        self._model = model
        self._where = f"{config.path}" + (f", [{surface}]" if surface else "")
        self.variables = {name: variable_name(model, surface, name) for name in model.model_fields}
        keys = {config_key(model, name): name for name in model.model_fields}
        written = config.sections.get(surface, {}) if surface else config.top
        for key in written.keys() - keys.keys():
            close = get_close_matches(key, keys, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"Valid: {', '.join(keys)}."
            raise SettingsError(f"Unknown setting {key} in {self._where}.", hint)
        self._from_config = {keys[key]: value for key, value in written.items()}
        # A plugin manifest's option that was left empty arrives as an empty string.
        self._from_environ = {
            name: value for name, variable in self.variables.items() if (value := environ.get(variable, "").strip())
        }
        self._prefix = _prefix(surface)
        self._given = {variable for variable, value in environ.items() if value.strip()}

    def unknown_variables(self, surfaces: Iterable[str]) -> list[str]:
        """Those that have this class's prefix. A misspelt scope is an error: ignored, it would show too much."""
        longer = tuple(
            each for each in map(_prefix, surfaces) if each.startswith(self._prefix) and each != self._prefix
        )
        unknown = sorted(
            variable
            for variable in self._given.difference(self.variables.values())
            if variable.startswith(self._prefix) and not variable.startswith(longer)
        )
        spellings = {
            spelling: variable
            for name, variable in self.variables.items()
            if is_scope_setting(name)
            for spelling in (name.upper(), variable.removeprefix(self._prefix))
        }
        for variable in unknown:
            name = variable.removeprefix(self._prefix).upper()
            if close := get_close_matches(name, spellings, n=1, cutoff=0 if "EXCLU" in name else 0.75):
                raise SettingsError(f"Unknown setting {variable}.", f"Did you mean {spellings[close[0]]}?")
        return unknown

    def configured(self, model: type[S]) -> S:
        return self._validated(model, self._from_config, from_environ=False)

    def requested(self, model: type[S]) -> S:
        """What the environment alone asks for."""
        return self._validated(model, self._from_environ, from_environ=True)

    def for_host(self, model: type[S]) -> S:
        own = {name: value for name, value in self._from_environ.items() if self._authority(name) is Authority.HOST}
        if own.get("index_mode", "").lower() == "off":  # the first client's wish, which the others must not inherit
            del own["index_mode"]
        own = {name: value for name, value in own.items() if not (name in ALLOW_LISTS and self._from_config.get(name))}
        requested = self._validated(model, own, from_environ=True)
        return self.configured(model).model_copy(update={name: getattr(requested, name) for name in own})

    def for_client(self, model: type[S], host: S, *, only_narrow: bool = False) -> tuple[S, list[str]]:
        """The settings in force for a client, and notes on whatever it asked for in vain.

        With `only_narrow`, a ceiling's default binds as if the config file had set it.
        """
        configured, requested = self.configured(model), self.requested(model)
        values = {name: getattr(host, name) for name in self.variables if self._authority(name) is Authority.HOST}
        for name in values.keys() & ALLOW_LISTS:
            self._require_within(name, values[name], getattr(configured, name), f"{name} in {self._where}")
            self._require_within(name, values[name], getattr(requested, name), self.variables[name])
        notes = []
        for name in self._from_environ:
            wish, set_in_config = getattr(requested, name), getattr(configured, name)
            authority, variable = self._authority(name), self.variables[name]
            if name == "index_mode" and wish == "off":
                values[name] = wish
            elif authority is Authority.HOST:
                if wish != values[name]:
                    notes.append(f"{variable} is ignored: the running host has its own. `pomona stop` restarts it.")
            elif authority is Authority.CONFIG:
                notes.append(f"{variable} is ignored: only the config file can set it.")
            elif (
                authority is Authority.CEILING
                and (only_narrow or name in self._from_config)
                and _exceeds(wish, set_in_config)
            ):
                notes.append(f"{variable} is ignored: it goes beyond the config file's {set_in_config}.")
            elif wish != ():  # a list with nothing in it, such as ",", is as good as unset
                values[name] = wish
        return configured.model_copy(update=values), notes

    def _require_within(self, name: str, hosts: Any, wish: Any, place: str) -> None:
        """An allow-list that all clients share. To ignore a narrower one would show more than was meant."""
        if wish and not (hosts and set(hosts) <= set(wish)):
            hint = f"Set `{name}` in the config file alone, and run `pomona stop`. `folders` narrows one client."
            raise SettingsError(f"The running host has other {name} than {place}.", hint)

    def _authority(self, name: str) -> Authority | None:
        return marker(self._model.model_fields[name], Authority)

    def _validated(self, model: type[S], values: Mapping[str, Any], *, from_environ: bool) -> S:
        try:
            return model(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0]) if problem["loc"] else ""
            place = self.variables.get(name) if from_environ else f"{config_key(model, name)} in {self._where}"
            message = f"{place} is not valid: {problem['msg'].removeprefix('Value error, ')}."
            raise SettingsError(message, "Correct or remove it.") from None


M = TypeVar("M")


def marker(info: FieldInfo, kind: type[M]) -> M | None:
    return next((each for each in info.metadata if isinstance(each, kind)), None)


def config_key(model: type[BaseModel], name: str) -> str:
    is_folders = name in ("folders", "exclude_folders") and issubclass(model, Settings)
    return name.replace("folders", getattr(model, "folders_word", "")) if is_folders else name


def variable_name(model: type[BaseModel], surface: str | None, name: str) -> str:
    if named := marker(model.model_fields[name], Variable):
        return named.name
    return _prefix(surface) + config_key(model, name).upper()


def _prefix(surface: str | None) -> str:
    return f"APPLE_{surface.upper()}_" if surface else "POMONA_"


def mac_locale(home: Path, environ: Mapping[str, str]) -> str:
    """The Mac's Language & Region setting, such as `en_GB`."""
    try:
        return str(decode_plist((home / "Library/Preferences/.GlobalPreferences.plist").read_bytes())["AppleLocale"])
    except (OSError, ValueError, KeyError):
        return environ.get("LANG", "")


def mac_region(home: Path, environ: Mapping[str, str]) -> str:
    locale = mac_locale(home, environ)
    country = re.search(r"@rg=([a-z]{2})", locale) or re.search(r"_([A-Z]{2})\b", locale)
    return country[1].upper() if country else "US"


def _lower_keys(values: Mapping[str, Any], path: Path) -> dict[str, Any]:
    written: dict[str, str] = {}
    for key in values:
        if (first := written.setdefault(key.lower().replace("-", "_"), key)) != key:
            raise SettingsError(f"{path} has both {first} and {key}, which are the same name.", "Join them into one.")
    return {name: values[key] for name, key in written.items()}


def _exceeds(wish: Any, ceiling: Any) -> bool:
    if isinstance(ceiling, Path):
        return not Path(os.path.realpath(wish)).is_relative_to(os.path.realpath(ceiling))
    return ceiling is None or bool(wish > ceiling)
