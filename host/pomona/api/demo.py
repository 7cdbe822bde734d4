"""The sample Mac that `pomona demo` builds: one cast and one clock, so that every app tells the same story."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Character:
    """One of the people of the sample Mac."""

    name: str
    email: str
    phone: str
    role: str


CAST = {
    "me": Character("Robin Hale", "robin@larkspur.example", "+14155550100", "product lead at Larkspur"),
    "maya": Character("Maya Okafor", "maya@larkspur.example", "+14155550111", "engineering lead at Larkspur"),
    "jonas": Character("Jonas Lindqvist", "jonas@larkspur.example", "+14155550122", "designer at Larkspur"),
    "priya": Character("Priya Raman", "priya@harborline.example", "+12125550133", "the client, at Harborline"),
    "wei": Character("Wei Chen", "wei@qingshan.example", "+8613800138000", "a partner in Shanghai; writes Chinese"),
    "sofia": Character("Sofía Álvarez", "sofia@post.example", "+14155550144", "a friend; plans the Kyoto trip"),
    "nora": Character("Nora Hale", "nora@post.example", "+15035550155", "Robin's mother"),
}
"""The people of the sample Mac, by first name in lower case. The user is `me`."""


class Showing(NamedTuple):
    request: str
    tool: str
    arguments: dict[str, object]


@dataclass(frozen=True)
class Demo:
    """Where and when the story is set.

    Robin leads the launch of Atlas, an offline field-mapping app, twelve days from now; Harborline is its pilot
    client. In private Robin bakes sourdough, trains for a half marathon and plans a spring trip to Kyoto.
    """

    home: Path
    now: datetime
    showings: list[Showing] = field(default_factory=list)

    def show(self, request: str, tool: str, /, **arguments: object) -> None:
        """Have the tour make this call, under the words in which a user would ask for it. A write is then undone."""
        self.showings.append(Showing(request, tool, arguments))

    def at(self, days: int, clock: str = "09:00") -> datetime:
        """A time of day, `days` from today."""
        return datetime.combine(self.now.date() + timedelta(days=days), time.fromisoformat(clock), self.now.tzinfo)

    def story(self, beside: str) -> dict[str, Any]:
        """The TOML file that has the same name as the module whose `__file__` this is."""
        return tomllib.loads(Path(beside).with_suffix(".toml").read_text(encoding="utf-8"))

    def recurring(self, entry: Mapping[str, Any]) -> Iterator[tuple[int, datetime, str]]:
        """For a story's `count` items, one `every` so many days back from the `first`: its turn, time and a number."""
        for turn in reversed(range(entry["count"])):
            day = entry["first"] - turn * entry["every"]
            yield turn, self.at(day, "07:00"), str(100_000 + day * 79_193 % 900_000)

    def dated(self, text: str, form: str = "%a %-d %B") -> str:
        """The text with each `{+3}` or `{-1}` written out as the day that is so many from today."""
        return re.sub(r"\{([+-]\d+)\}", lambda days: self.at(int(days[1])).strftime(form), text)
