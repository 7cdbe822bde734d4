"""The open loops with the people at a meeting."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property, partial

from pomona.api import Participant, Person, Query
from pomona_discover.debts import finding
from pomona_discover.debts.models import Loop
from pomona_discover.naming import Naming
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import name_of


class Company:
    """For all the meetings of one call, so that the loops are found once."""

    def __init__(self, ctx: DiscoverContext, attendees: Sequence[Participant]) -> None:
        self._ctx = ctx
        self._attendees = attendees
        self._name = cache(partial(name_of, ctx))
        self._naming = cache(self._find_naming)

    def loops(self, title: str, attendees: Sequence[Participant]) -> list[Loop]:
        """With those who are invited, and with those whom the title names: "Lunch with Priya" has no attendees."""
        handles, names = {each.handle for each in attendees}, {self._name(each) for each in attendees}

        def is_there(person: Participant) -> bool:
            name = self._name(person)
            may_be_named = name.partition(" ")[0].casefold() in title.casefold()
            return person.handle in handles or name in names or (may_be_named and self._naming(name).found_in(title))

        return [
            loop
            for loop in self._loops
            if any(map(is_there, loop.people))
            or (not loop.people and any(self._naming(name).found_in(loop.wording) for name in names))
        ]

    @cached_property
    def acknowledgements(self) -> set[str]:
        """The refs of replies such as "on it", which say nothing without their request."""
        return {loop.reply.ref for loop in self._loops if loop.reply}

    @cached_property
    def _loops(self) -> list[Loop]:
        namings = [self._naming(name) for name in {self._name(each) for each in self._attendees}]
        found = [*finding.spoken(self._ctx, Query()), *finding.noted(self._ctx, namings)]
        return finding.worth_showing(self._ctx, found)

    def _find_naming(self, name: str) -> Naming:
        cards = self._ctx.people(name)
        return Naming.for_person(self._ctx, cards[0] if len(cards) == 1 else Person(name, frozenset()))
