"""Which kinds of file there are: those of the plugins' `pomona_formats`, and the built-in ones."""

from __future__ import annotations

import hashlib
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import PurePosixPath
from typing import NamedTuple

import structlog

from pomona.api import Attachment, Format, addresses_in
from pomona.system.hooks import Hooks

HOOK = "pomona_formats"
BUILT_IN = "pomona.attachments.readers"
IMAGE = "image"

# A header, or an attribution such as "On Monday, ann@post.example wrote:", however deeply it is quoted.
_NAMES_PEOPLE = re.compile(r"^[> *]*[^\W\d][\w -]{0,15}[*\xa0]*[:：].*|^.*[:：] *$", re.MULTILINE)

log = structlog.get_logger()


class Kind(NamedTuple):
    """A `Format` without its functions, so that it can pass between processes."""

    target: str
    """The module whose hook gave it."""
    name: str
    suffixes: tuple[str, ...]
    mime_types: tuple[str, ...]
    version: int
    draws: bool
    reads_in_parts: bool
    is_mail: bool

    def people_in(self, text: str) -> set[str]:
        """The handles that must not be excluded, if a file with this text is to be seen."""
        lines = _NAMES_PEOPLE.findall(text) if self.is_mail else ()
        return {address for line in lines for address in addresses_in(line)}


@dataclass(frozen=True)
class Formats:
    kinds: tuple[Kind, ...]
    """Of two that claim a file, the first has it."""
    recogniser: str | None = None
    """The module that finds the text in pictures, if there is one."""

    def of(self, attachment: Attachment) -> Kind | None:
        """By the name first: many senders call every file `application/octet-stream`."""
        suffix = PurePosixPath(attachment.name.strip().lower()).suffix
        mime_type = (attachment.mime_type or "").partition(";")[0].strip().lower()
        return self._claims.get(suffix) or self._claims.get(mime_type)

    @cached_property
    def fingerprint(self) -> str:
        """It changes when some file may read differently."""
        return hashlib.blake2b(ascii(self).encode(), digest_size=8).hexdigest()

    @cached_property
    def _claims(self) -> dict[str, Kind]:
        return {claim: kind for kind in reversed(self.kinds) for claim in (*kind.suffixes, *kind.mime_types)}


class FormatRegistry:
    def __init__(self, hooks: Hooks, *, recognise_text: bool) -> None:
        self._hooks = hooks
        self._recognise_text = recognise_text
        self._known: tuple[Mapping[str, str], Formats] | None = None

    def current(self) -> Formats:
        """It asks the plugins again once one of them has joined late."""
        targets = self._hooks.implementers(HOOK)
        if self._known is None or self._known[0] != targets:
            kinds = []
            for plugin, formats in self._hooks.collect(HOOK).answers.items():
                try:
                    kinds += _kinds(targets[plugin], formats)
                except (AttributeError, TypeError, KeyError):
                    log.error("formats refused", plugin=plugin)
            kinds += _kinds(BUILT_IN, formats_in(BUILT_IN))
            self._known = targets, Formats(tuple(kinds), _recogniser() if self._recognise_text else None)
        return self._known[1]


@cache
def formats_in(target: str) -> list[Format]:
    return list(Hooks.of({target: target}).ask(target, HOOK) or ())


def _kinds(target: str, formats: Iterable[Format]) -> list[Kind]:
    return [
        Kind(
            target,
            each.name,
            tuple(f".{suffix.lower().lstrip('.')}" for suffix in each.suffixes),
            tuple(mime_type.lower() for mime_type in each.mime_types if mime_type),
            each.version,
            each.draw is not None,
            each.reads_in_parts,
            each.is_mail,
        )
        for each in formats
    ]


def _recogniser() -> str | None:
    module = "Vision" if sys.platform == "darwin" else "rapidocr"
    return module if find_spec(module) else None
