"""The block of header fields above a quoted mail. Outlook and its kin mark their history in no other way.

Its labels are in the sender's language, so it is known by its values: a sender, a date, recipients, a subject.
People write such blocks too (an itinerary, a form), so one sign is never enough, and in doubt the text is their own.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

MIN_FIELDS = 3
MIN_SIGNS = 3
MAX_BLOCK_LINES = 30
MAX_LINES_ABOVE_DATE = 12
MAX_DATES = 200
MAX_NAME_WORDS = 6

FROM_WORDS = "From|Von|De|Da|Van|Från|Fra|Od|Kimden|Lähettäjä|От|发件人|寄件者|寄件人|差出人|보낸 사람"
DATE = re.compile(
    r"(?<![\d.,])(?:19|20|25)\d\d(?!\d)|(?<![\d.])\d\d?([./-])\d\d?\1\d\d(?:\d\d)?(?![\d.]\d)"  # 25xx is Thai
)
TIME = re.compile(r"(?<![\d.:])(?:[01]?\d|2[0-3])[:.h][0-5]\d(?!\d|\.\d\d\d)")
RULE = re.compile(r"[ \t]*(?:[-_=—─]{8,}|-{2,40} ?[^\W\d_][^\n:]{3,40}?-{2,40})\s*")

_LABEL = r"[ \t]{0,8}\*{0,2}([^\s\d:：>*-][^\n\d:：*,]{0,23}?)\*{0,2}[ \xa0\u202f]?[:：]\*{0,2}(?!//)"
_FIELD = re.compile(rf"{_LABEL}(.*)")
_DATED_FIELD = re.compile(rf"\n{_LABEL}(?=[^\n@]{{0,50}}\d)([^\n@]{{4,90}})(?![^\n])")
_FROM_WORD = re.compile(FROM_WORDS)
_MAILBOX = re.compile(r"[<\[(](?:mailto:)? ?[^\s<>@]{1,64}@")
_PREFIXES = re.compile(r"(?:\s*(?:\w{1,12} ?[:：]|\[[^\]]{1,40}\]))*")
_NOT_OF_A_MAIL = {"who", "when", "where", "what", "time", "place", "location", "venue", "room", "phone", "email"}


class Block(NamedTuple):
    start: int
    """The offset of the line break before it."""
    values: list[str]
    """The sender's is the first."""


def header_blocks(text: str, subject: str) -> Iterator[Block]:
    """Those of `text`, which starts with a line break. `subject` is that of the message which quotes them."""
    topic = _topic(subject)
    for dated in islice((each for each in _DATED_FIELD.finditer(text) if DATE.search(each[2])), MAX_DATES):
        best, start = None, dated.start()
        for _ in range(MAX_LINES_ABOVE_DATE):
            if (start := text.rfind("\n", 0, start)) < 0:
                break
            if len(fields := _fields(text, start)) >= MIN_FIELDS and fields[0].end <= dated.start() < fields[-1].end:
                above = text[text.rfind("\n", 0, start) + 1 : start]
                is_ruled = bool(RULE.fullmatch(above))
                rank = _signs(fields, topic, is_ruled), is_ruled or not above.strip()
                if rank[0] >= MIN_SIGNS and (best is None or rank > best[0]):
                    best = rank, Block(start, [each.value for each in fields])
        if best:
            yield best[1]


class _Field(NamedTuple):
    label: str
    value: str
    end: int


def _fields(text: str, start: int) -> list[_Field]:
    """The fields that follow one another from `start`. They may be wrapped, or all be paragraphs of their own."""
    fields: list[_Field] = []
    spaced = after_blank = False
    for number in range(MAX_BLOCK_LINES):
        if start >= len(text):
            break
        end = found if (found := text.find("\n", start + 1)) >= 0 else len(text)
        line, start = text[start + 1 : min(end, start + 2000)].rstrip(), end
        if field := _FIELD.match(line):
            fields.append(_Field(field[1].strip(), field[2].strip(), end))
        elif not fields:
            break
        elif not line:
            spaced = spaced or number == 1
            if not spaced:
                break
        elif not after_blank and (not fields[-1].value or "@" in line or ";" in line + fields[-1].value):
            fields[-1] = _Field(fields[-1].label, f"{fields[-1].value} {line.strip()}".strip(), end)
        else:
            break
        after_blank = not line
    return fields


def _signs(fields: list[_Field], topic: str, is_ruled: bool) -> int:
    sender, *others = values = [each.value for each in fields]
    dates = [at for at, value in enumerate(values) if "@" not in value and DATE.search(value)]
    if not dates or not _is_people(sender) or any(each.label.lower() in _NOT_OF_A_MAIL for each in fields):
        return 0
    # English labels are all known by name, so this "From" heads something else.
    says_from = fields[0].label != "From" and bool(_FROM_WORD.fullmatch(fields[0].label))
    if not (says_from or "@" in sender or TIME.search(values[dates[0]])):
        return 0
    signs = (
        says_from,
        is_ruled,
        bool(_MAILBOX.search(sender)),
        "@" in sender and any("@" in each for each in others),
        dates[0] == 1 and _is_people(values[2]),
        len(values) > MIN_FIELDS and not any(map(str.isdigit, values[-1])),
    )
    return sum(signs) + 2 * bool(topic and topic in map(_topic, others[1:]))


def _is_people(value: str) -> bool:
    if "@" in value:
        return True
    first = value.partition(";")[0].strip("\"' ")
    is_short = 0 < len(first.split()) <= MAX_NAME_WORDS
    return is_short and not first[0].islower() and not any(map(str.isdigit, first))


def _topic(subject: str) -> str:
    return " ".join(_PREFIXES.sub("", subject, count=1).casefold().split())
