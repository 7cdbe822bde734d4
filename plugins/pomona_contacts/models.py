"""A card as one account stores it, and a contact as the app shows it: all of one person's cards."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from pomona.api import Container, Person, fold, make_ref, one_line
from pomona_contacts.decoders import full_name

SURFACE = "contacts"
ID_SUFFIX = ":ABPerson"


@dataclass(frozen=True, kw_only=True)
class AllContacts(Container):
    """The container of every card in an account. The others are groups."""

    name: str = "All Contacts"


class Labelled(NamedTuple):
    """One of a card's numbers, addresses, links or relations."""

    label: str
    value: str
    handle: str = ""
    """The normalised form, for numbers and email addresses."""


class StoredDate(NamedTuple):
    """A birthday or anniversary. Which day it is can depend on the reader's time zone: see `decoders.stored_day`."""

    label: str
    seconds: float


@dataclass(frozen=True, kw_only=True)
class Card:
    unique_id: str
    """As the store and Apple Events have it."""
    containers: tuple[str, ...]
    """Its account's container, then its groups."""
    fields: Mapping[str, str]
    """The single texts that are set, such as `first_name` and `note`."""
    lists: Mapping[str, tuple[Labelled, ...]] = field(default_factory=dict)
    """`phones`, `emails`, `addresses` and the like."""
    birthday: float | None = None
    dates: tuple[StoredDate, ...] = ()
    company: bool = False
    link_id: str | None = None
    names_the_link: bool = False
    is_me: bool = False
    created: float | None = None
    modified: float | None = None

    @property
    def id(self) -> str:
        return self.unique_id.removesuffix(ID_SUFFIX)

    @property
    def url(self) -> str:
        return f"addressbook://{self.unique_id}"

    @property
    def reachable_at(self) -> tuple[Labelled, ...]:
        return self.lists.get("emails", ()) + self.lists.get("phones", ())

    @cached_property
    def handles(self) -> frozenset[str]:
        return frozenset(each.handle for each in self.reachable_at if each.handle)

    @cached_property
    def name(self) -> str:
        get = self.fields.get
        return one_line(
            (get("organization") if self.company else None)
            or full_name(get("first_name", ""), get("middle_name", ""), get("last_name", ""), get("suffix", ""))
            or get("nickname")
            or get("organization")
            or next((each.value for each in self.reachable_at), "No Name")
        )

    @cached_property
    def spellings(self) -> frozenset[str]:
        """The whole names that it goes by, folded."""
        get = self.fields.get
        first, last, nickname = get("first_name", ""), get("last_name", ""), get("nickname", "")
        spelt = [self.name, nickname, f"{get('title', '')} {self.name}"]
        for given, family in (
            (first, last),
            (nickname, last),
            (first, get("maiden_name", "")),
            (get("phonetic_first_name", ""), get("phonetic_last_name", "")),
        ):
            if given and family:
                spelt += [f"{given} {family}", f"{family} {given}", f"{family}, {given}"]
                if not (given + family).isascii():
                    spelt += [family + given, given + family]
        return frozenset(filter(None, map(fold, spelt)))


@dataclass(frozen=True)
class Contact:
    cards: tuple[Card, ...]
    """The first supplies the name and the ref."""

    @property
    def name(self) -> str:
        return self.cards[0].name

    @property
    def ref(self) -> str:
        return make_ref(SURFACE, self.cards[0].id)

    @property
    def is_me(self) -> bool:
        return any(card.is_me for card in self.cards)

    @cached_property
    def containers(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(key for card in self.cards for key in card.containers))

    @cached_property
    def fields(self) -> dict[str, str]:
        """Each field from the first card that has it; the notes of all."""
        merged = {key: value for card in reversed(self.cards) for key, value in card.fields.items()}
        if "note" in merged:
            merged["note"] = "\n\n".join(dict.fromkeys(filter(None, (card.fields.get("note") for card in self.cards))))
        return merged

    @cached_property
    def lists(self) -> dict[str, list[Labelled]]:
        kinds = dict.fromkeys(kind for card in self.cards for kind in card.lists)
        return {kind: _distinct(each for card in self.cards for each in card.lists.get(kind, ())) for kind in kinds}

    @cached_property
    def person(self) -> Person:
        return Person(self.name, frozenset().union(*(card.handles for card in self.cards)), self.ref)


def _distinct(values: Iterable[Labelled]) -> list[Labelled]:
    """A number typed in two ways is one number. One name can be two relations, though."""
    kept: dict[object, Labelled] = {}
    for each in values:
        kept.setdefault(each.handle or (each.label, fold(each.value)), each)
    return list(kept.values())
