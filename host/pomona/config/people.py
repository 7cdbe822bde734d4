"""People in the settings: addresses, numbers, domains and names, however they were typed or pasted."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from pomona.api import fold, handle_forms, normalise_handle
from pomona.api.excluded import ANYONE_AT
from pomona.api.lists import legible, split_list

MAX_NUMBER_DIGITS = 15
MIN_INTERNATIONAL_DIGITS = 11

_SCHEME = re.compile(r"\b(?:mailto|tel|sms|imessage|facetime|callto|https?):/*(?:www\.)?|\?\w+=\S*|\(sms\w*\)")
_EXTENSION = re.compile(r"(?<=\d) ?[,;]? ?(?:ext[.= ]*|x ?|#)\d+#?(?![\w.+-]*@)")
_DISPLAY_NAME = re.compile(r"^[^<>@\d]*(?=<)|(?<=[^\s<])\s+\([^()@\d]*\)?$")
_SURNAME_FIRST = re.compile(r'^\s*(?:"[^"<>@]*"|(?P<surname>[^\W\d]+), [^\W\d]+(?: \w\.?)?)\s*(?=<)')
_DOMAIN = r"(?:[^\W_][\w-]*\.)+[^\W\d_][\w-]+"
_ADDRESS = re.compile(rf"(?<![\w*])\w[\w.!#$%&'+=^~-]*@{_DOMAIN}")
_ANYONE = re.compile(rf"(?<!\S)(?:\*?@)?(?:\*?\.)?({_DOMAIN})/?(?!\S)")
_NUMBER = re.compile(r"(?<![\w*])\+? ?\(?\d[\d ()./-]+\d(?![\w*])")
_FILLER = re.compile(r"[<>()&:]|\b(?:and|or)\b")


class Mention(NamedTuple):
    """One person or domain in an entry. Without `handles` it is a name, which a card must explain."""

    text: str
    handles: frozenset[str] = frozenset()
    optional: bool = False
    """It may be the surname that belongs to the next address, as in `Cole, Dana <dana@post.example>`."""


def mentions(entry: str, region: str) -> list[Mention]:
    """All that an entry holds. Nothing is dropped but a display name beside its address or number."""
    text, found = legible(entry), []
    if display := _SURNAME_FIRST.match(text):
        found += [Mention(fold(display["surname"]), optional=True)] if display["surname"] else []
        text = text[display.end() :]
    for part in split_list(_EXTENSION.sub("", unquote(text) if ":" in text else text)):
        # An address keeps its accents, as `normalise_handle` does.
        rest = _SCHEME.sub(" ", "".join(map(_plain, part.lower())))
        if "<" in rest or "@" in rest or _NUMBER.search(rest):
            rest = _DISPLAY_NAME.sub("", rest)
        found += [Mention(each, _spellings(each)) for each in _ADDRESS.findall(rest)]
        rest = _FILLER.sub(lambda mark: mark[0] if mark[0] in "()" else " ", _ADDRESS.sub(" ", rest))
        found += [Mention(ANYONE_AT + each, _spellings(ANYONE_AT + each)) for each in _ANYONE.findall(rest)]
        rest = _ANYONE.sub(" ", rest)
        if len(re.findall(r"\d", rest)) > 6 or not any(map(str.isalpha, rest)):  # "Studio 2000" is a name
            found += [Mention(each.strip(), _numbers(each, region)) for each in _NUMBER.findall(rest)]
            rest = _NUMBER.sub(" ", rest)
        if re.search(r"[\w*@]", rest):
            found.append(Mention(fold(rest if rest != part.lower() else part).strip("() ")))
    return found


def _plain(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    return "-" if unicodedata.category(character) == "Pd" or character == "−" else character


def _spellings(address: str) -> frozenset[str]:
    """A domain in another script is stored in either of its two forms."""
    local, _, domain = address.rpartition("@")
    domains = {domain}
    with suppress(UnicodeError):
        domains |= {domain.encode("idna").decode(), domain.encode("idna").decode("idna")}
    return frozenset(f"{local}@{each}" for each in domains)


def _numbers(text: str, region: str) -> frozenset[str]:
    digits = re.sub(r"\D", "", text)
    if len(digits.lstrip("0")) > MAX_NUMBER_DIGITS:  # two numbers that ran together
        return frozenset()
    lost_its_plus = len(digits) >= MIN_INTERNATIONAL_DIGITS and "+" not in text and not re.match("0[1-9]", digits)
    readings = [text.strip(), *([f"+{digits.lstrip('0')}"] if lost_its_plus else [])]
    return handle_forms(normalise_handle(each, region) for each in readings)
