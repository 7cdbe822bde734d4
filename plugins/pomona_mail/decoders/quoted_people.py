"""Whose mail a message forwards or quotes, so that excluding a person hides it too."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from pomona.api import addresses_in, name_handle
from pomona_mail.decoders.attributions import MAX_ATTRIBUTION_CHARS, ending, is_certain
from pomona_mail.decoders.header_blocks import FROM_WORDS, header_blocks
from pomona_mail.decoders.mime import PEOPLE_HEADERS, Mime, parse
from pomona_mail.decoders.tree import MAILS

MAX_ATTACHED_DEPTH = 5
MAX_ATTACHED_BYTES = 16_000_000
MAX_NAME_WORDS = 4

_RECIPIENT_WORDS = "To|Cc|Bcc|Reply-To|An|Kopie|À|Pour|Para|A|Aan|Till|Кому|收件人|收件者|抄送|宛先|받는 사람"
_FIELD = re.compile(rf"\*{{0,2}}(?:({FROM_WORDS}|Expéditeur)|{_RECIPIENT_WORDS})\*{{0,2}}\s?[:：](.*)", re.IGNORECASE)
_VERB = re.compile(
    r"\b(?:wrote|writes|a écrit|escribió|escreveu|ha scritto|schrieb|schreef|skrev|napisał|написал|kirjoitti)"
    r"|写道|寫道|書きました|のメール|작성|كتب|^Quoting\b|^Forwarded by\b"
)
_NAME = re.compile(r"[^<\[(@]*")
_QUOTE_MARKS = re.compile(r"\n>[> ]*")


def quoted_people(mime: Mime, attached: list[Path | bytes]) -> tuple[str, ...]:
    """The handles in quoted headers, in attributions, and in the `attached` mails."""
    return tuple(sorted({*_in_body(mime), *(each for data in attached for each in _in_mail(data, 1))}))


def is_mail(name: str, mime_type: str | None) -> bool:
    return mime_type in MAILS or name.lower().endswith(".eml")


def _in_mail(data: Path | bytes, depth: int) -> Iterator[str]:
    if isinstance(data, Path):
        try:
            with data.open("rb") as file:
                data = file.read(MAX_ATTACHED_BYTES)
        except OSError:  # then it cannot be served either
            return
    mime = parse(data)
    yield from (address for name in PEOPLE_HEADERS for address in addresses_in(mime.header(name)))
    yield from _in_body(mime)
    for part in mime.parts if depth < MAX_ATTACHED_DEPTH else ():
        if is_mail(part.name, part.mime_type) and (inner := part.content()):
            yield from _in_mail(inner, depth + 1)


def _in_body(mime: Mime) -> Iterator[str]:
    yield from (address for header in mime.enclosed_people for address in addresses_in(header))
    yield from _in_text(mime.text)
    for block in header_blocks(_QUOTE_MARKS.sub("\n", f"\n{mime.text}"), mime.header("subject")):
        yield from addresses_in(" ".join(block.values))
        if name := _NAME.match(block.values[0]):
            yield from _names(name[0], whole=True)


def _in_text(text: str) -> Iterator[str]:
    lines = [stripped for line in text.split("\n") if (stripped := line.strip("> \t\r\xa0"))]
    for at, line in enumerate(lines):
        if ":" not in line and "：" not in line and not line.startswith("-"):
            continue
        if field := _FIELD.match(line):
            value, end = field[2].strip("* "), at + 1
            # A long field is wrapped, and a table puts the value on a line of its own.
            while end < len(lines) and (not value or value.endswith((",", ";", "<")) or lines[end].startswith("<")):
                value, end = f"{value[-MAX_ATTRIBUTION_CHARS:]} {lines[end]}".strip(), end + 1
                yield from addresses_in(lines[end - 1])
            yield from addresses_in(field[2])
            if field[1] and (name := _NAME.match(value)):
                yield from _names(name[0], whole=True)
        elif line.endswith((":", "：", "--")):
            yield from _in_attribution(lines[max(0, at - 2) : at + 1])


def _in_attribution(lines: list[str]) -> Iterator[str]:
    """As in "On Monday, Ann Lee <ann@post.example> wrote:", which may be wrapped over these lines."""
    last, whole = lines[-1].strip("- ")[-MAX_ATTRIBUTION_CHARS:], " ".join(lines)[-MAX_ATTRIBUTION_CHARS:]
    has_verb = _VERB.search(last) or ("@" in last and _VERB.search(whole))
    if not (has_verb or last.rstrip(":： ").endswith(">") or is_certain(ending(lines)[1])):
        return
    yield from addresses_in(last) or addresses_in(whole)[-1:]
    if "@" not in last:
        yield from (name for side in _VERB.split(last) for name in _names(side, whole=False))


def _names(text: str, *, whole: bool) -> Iterator[str]:
    """Nothing marks where a date ends and a name begins, so each ending of the text is taken for one."""
    words = text.replace(",", " ").strip("\"' *:：").split()[-MAX_NAME_WORDS:]
    endings = [words] if whole else [words[start:] for start in range(max(1, len(words) - 1))]
    return (name_handle(" ".join(each)) for each in endings if each)
