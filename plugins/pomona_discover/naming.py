"""Finding a person's name in text."""

from __future__ import annotations

import re
from dataclasses import dataclass

from pomona.api import Person, fold
from pomona_discover.settings import DiscoverContext

_LETTERS = r"[^\W\d_\u3040-\u9fff]+"  # Chinese and Japanese put no space around a name
_WORD_AND_NEXT = re.compile(rf"({_LETTERS}(?:-{_LETTERS})*)(?=(?: (\w+))?)")


@dataclass(frozen=True)
class Naming:
    full: str
    first: str | None
    """Only if it is nobody else's among the contacts."""

    @classmethod
    def of(cls, ctx: DiscoverContext, who: str) -> tuple[Person, Naming]:
        person = ctx.person(who)
        return person, cls.for_person(ctx, person)

    @classmethod
    def for_person(cls, ctx: DiscoverContext, person: Person) -> Naming:
        first, _, rest = person.name.partition(" ")
        unique = rest and person.ref and len(first) > 1 and [each.ref for each in ctx.people(first)] == [person.ref]
        return cls(person.name, first if unique else None)

    @property
    def shortest(self) -> str:
        return self.first or self.full

    def found_in(self, text: str) -> bool:
        """A first name counts as written ("Will", not "will"), and not before another surname."""
        if re.search(rf"(?<![a-z0-9]){re.escape(fold(self.full))}(?![a-z0-9])", fold(text)):
            return True
        if not self.first:
            return False
        first = fold(self.first)
        return first in fold(text) and any(
            fold(word[1]) == first and not word[1].islower() and not (word[2] and _is_surname(word[2]))
            for word in _WORD_AND_NEXT.finditer(text)
        )


def _is_surname(word: str) -> bool:
    return word.istitle() and len(word) > 1 and not word.endswith("day")
