"""People, as the apps know them: by addresses and numbers."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from pomona.api.phones import handle_forms
from pomona.api.scope import Scope
from pomona.api.text import fold

MAX_SHORT_CODE_DIGITS = 6

_WRAPPING = re.compile(r"^(?:mailto|tel|sms|imessage):|\(sms\w*\)$")
_ADDRESS = re.compile(r"(?<![\w.+'-])\w[\w.+'=-]{0,63}@[\w-]+(?:\.[\w-]+)+")
_BRACKETED_ADDRESS = re.compile(r"<([^<>]+@[^<>]+)>")
_NUMBER = re.compile(r"(\+?[\d ()./+-]*\d\)?)(?: ?(?:,|;|#|x|ext)[a-z.= ,]*\d+#?)?")
_WORD = re.compile(r"\w+")

HandleKind = Literal["email", "phone", "shortcode", "other"]


class Participant(NamedTuple):
    """Someone that an item involves. `handle` is normalised; `name` is the one that the app's store gives."""

    handle: str
    name: str = ""
    role: str = ""
    """`from` marks the author. Others, such as `to` or `attendee`, are the app's own words."""


@dataclass(frozen=True)
class Person:
    """A person with all of their normalised handles. `ref` is their card, if they have one."""

    name: str
    handles: frozenset[str]
    ref: str | None = None

    def is_called(self, name: str) -> bool:
        """Whether a name in an app's store has all the words of theirs, in any order: "Lee, Ann (Sales)"."""
        return bool(self._words) and self._words <= set(_WORD.findall(fold(name)))

    def matches(self, handle: str, name: str) -> bool:
        """Whether that is them: by handle, or by name if none of their handles is known."""
        return handle in self._forms if self.handles else self.is_called(name)

    @cached_property
    def _forms(self) -> frozenset[str]:
        return handle_forms(self.handles)

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(_WORD.findall(fold(self.name)))


class Directory(ABC):
    """Names for handles. One plugin supplies it through `pomona_directory`; all reach it through `Context`."""

    @abstractmethod
    def identify(self, handles: Collection[str], scope: Scope) -> Mapping[str, Sequence[Person]]:
        """Everyone in scope who has each of these normalised handles. Unknown handles may be left out."""

    @abstractmethod
    def find(self, name: str, scope: Scope) -> Sequence[Person]:
        """Everyone in scope who goes by that name."""

    @abstractmethod
    def me(self, scope: Scope) -> Person | None:
        """The user."""

    def handles(self, scope: Scope) -> Collection[str]:
        """The normalised handles of everyone in scope, in all their `handle_forms`. These are then no strangers."""
        return ()


def name_handle(name: str) -> str:
    """For `Document.quoted`, where a quotation gives only a name. Excluding a card by that name then hides it."""
    return "name:" + " ".join(sorted(_WORD.findall(fold(name))))


def addresses_in(text: str) -> list[str]:
    """The email addresses that stand in a text, in order and as normalised handles."""
    return _ADDRESS.findall(text.lower()) if "@" in text else []


def handle_kind(handle: str) -> HandleKind:
    """What sort of handle a normalised one is."""
    if "@" in handle:
        return "email"
    if not handle.removeprefix("+").isdecimal():
        return "other"
    return "phone" if len(handle) > MAX_SHORT_CODE_DIGITS else "shortcode"


@lru_cache(maxsize=65536)
def normalise_handle(handle: str, region: str) -> str:
    """The form in which handles are compared: a lower-case address, or E.164 with `region` for national numbers."""
    if "@" in handle:
        bracketed = _BRACKETED_ADDRESS.search(handle)
        return _WRAPPING.sub("", (bracketed[1] if bracketed else handle).strip().lower())
    text = _WRAPPING.sub("", fold(handle))
    number = _NUMBER.fullmatch(text)
    if not number:
        return text
    digits = re.sub(r"\D", "", number[1])
    if len(digits) <= MAX_SHORT_CODE_DIGITS:
        return digits

    import phonenumbers

    try:
        return phonenumbers.format_number(phonenumbers.parse(number[1], region), phonenumbers.PhoneNumberFormat.E164)
    except phonenumbers.NumberParseException:
        return digits
