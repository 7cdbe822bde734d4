"""The planted cases, read from `data/<half>/<kind>s.txt`. Odd numbers are the tune half, even ones are held out.

A paragraph is a story. Its `=` lines say what it is a case of, with the values that `FIELDS` names:

    = debt 1 | me | acknowledged
    with Priya Raman, client
    *-2 m< Questionnaire :: Could you send it by {+3:%A}?
    m> Thanks Priya, on it.

`with` names the other party and how they are known: one of `PEOPLE`, or a machine's category. Every other line is an
item: `*` if it is the case's answer, its day counted from now (or the day of the line before), its kind, and its text.
`t`, `g` and `m` are a text, a group text and a mail, received (`<`) or sent (`>`). A mail without `subject ::` answers
the one before. `{+3:%A}` is a day in a format, and `[[+3 19:30]]` gives a booking's mail its markup or calendar part.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path

DATA = Path(__file__).with_name("data")
HALVES = ("tune", "held_out")
PEOPLE = ("family", "friend", "colleague", "client", "service", "stranger")
FIELDS = {
    "request": ("tag", "query"),
    "absent": ("query",),
    "debt": ("owed_by", "tag"),
    "lookalike": ("tag",),
    "booking": ("type", "state", "how", "when", "code"),
}

_ITEM = re.compile(r"(\*?)(?:([+-]?\d+) )?([tgm][<>]|note|event|todo|web|card) (.+?)(?: \[\[(.+)\]\])?")
_DAY = re.compile(r"\{([+-]\d+):([^}]+)\}")


@dataclass(frozen=True)
class Party:
    name: str
    relation: str

    @classmethod
    def parse(cls, text: str) -> Party:
        return cls(*text.rsplit(", ", 1))


@dataclass(frozen=True)
class Line:
    kind: str
    day: int
    text: str
    party: Party | None
    answer: bool = False
    structured: str | None = None


@dataclass(frozen=True)
class Case:
    kind: str
    number: int
    values: dict[str, str]


@dataclass(frozen=True)
class Story:
    half: str
    cases: list[Case]
    lines: list[Line]


def load(now: datetime) -> list[Story]:
    return [
        _story(half, _DAY.sub(lambda day: format(now + timedelta(int(day[1])), day[2]), paragraph))
        for half in HALVES
        for path in sorted((DATA / half).glob("*.txt"))
        for paragraph in path.read_text(encoding="utf-8").strip().split("\n\n")
        if not paragraph.startswith("#")
    ]


def moment(text: str, now: datetime) -> date | datetime:
    """`+3` is a day, and `+3 19:30` a time in the zone of `now`."""
    days, _, clock = text.partition(" ")
    day = now.date() + timedelta(int(days))
    return datetime.combine(day, time.fromisoformat(clock), now.tzinfo) if clock else day


def _story(half: str, paragraph: str) -> Story:
    story, party, day = Story(half, [], []), None, 0
    for row in paragraph.splitlines():
        if row.startswith("= "):
            name, *values = (each.strip() for each in row[2:].split("|"))
            kind, number = name.split()
            story.cases.append(Case(kind, int(number), dict(zip(FIELDS[kind], values, strict=True))))
        elif row.startswith("with "):
            party = Party.parse(row.removeprefix("with "))
        elif item := _ITEM.fullmatch(row):
            day = int(item[2] or day)
            story.lines.append(Line(item[3], day, item[4].replace(r"\n", "\n"), party, bool(item[1]), item[5]))
        else:
            raise ValueError(f"Not a line of a story: {row}")
    return story
