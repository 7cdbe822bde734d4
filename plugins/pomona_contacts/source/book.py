"""Cards folded into people, and the look-ups over them: by handle, by name and by id."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from pomona.api import Selection, fold, handle_forms, handle_kind
from pomona_contacts.models import ID_SUFFIX, Card, Contact

MIN_NATIONAL_DIGITS = 7
SELF_WORDS = ("me", "myself", "我")
# What people say for a relation, where that is not its label.
RELATION_WORDS = {
    **dict.fromkeys(("mom", "mum", "妈妈"), ("mother",)),
    **dict.fromkeys(("dad", "爸爸"), ("father",)),
    "wife": ("wife", "spouse"),
    "husband": ("husband", "spouse"),
    "spouse": ("spouse", "wife", "husband"),
    "boss": ("manager",),
}

_WORD = re.compile(r"\w+")
_BEFORE_EXTENSION = re.compile(r"[^,;#xe]*")


class Match(NamedTuple):
    contacts: Sequence[Contact]
    exact: bool = True
    """False if only the end of the number agreed, because the card's has no country code."""


class Book:
    """The people within one selection. It never changes: the source makes a new one when a store does."""

    def __init__(self, cards: Iterable[Card], selection: Selection) -> None:
        everyone = _unify(list(cards))
        if selection != Selection():
            # Excluding a person excludes all of their cards. A card out of scope neither links nor adds to others.
            welcome = (each for each in everyone if selection.exclude_people.isdisjoint(each.person.handles))
            everyone = _unify([card for each in welcome for card in each.cards if selection.allows(card.containers)])
        self.contacts = sorted(everyone, key=lambda contact: (fold(contact.name), contact.ref))
        self.me = next((contact for contact in everyone if contact.is_me), None)
        self._by_id = {card.id.upper(): contact for contact in everyone for card in contact.cards}

    def get(self, card_id: str) -> tuple[Card, Contact] | None:
        """A card, and the person whose card it is."""
        wanted = card_id.removesuffix(ID_SUFFIX).upper()
        contact = self._by_id.get(wanted)
        return (next(card for card in contact.cards if card.id.upper() == wanted), contact) if contact else None

    def with_handle(self, handle: str) -> Match:
        """Everyone who has a normalised handle."""
        if found := self._by_handle.get(handle):
            return Match(found)
        for form in handle_forms([handle]):
            if found := self._by_handle.get(form):
                return Match(found)
        if handle_kind(handle) != "phone":
            return Match(())
        endings = (handle[-length:] for length in range(MIN_NATIONAL_DIGITS, len(handle)))
        near = {
            contact.ref: contact
            for ending in endings
            for own, contact in self._by_national_digits.get(ending, ())
            if not _is_in_service(own)  # a good number at home is that number, whatever foreign one ends like it
        }
        return Match(list(near.values()), exact=False)

    def called(self, name: str) -> Sequence[Contact]:
        """Everyone with that whole name; failing that, the user's relation of that kind; or all with those words."""
        wanted = fold(name)
        if wanted in SELF_WORDS and self.me:
            return [self.me]
        words = _WORD.findall(wanted)
        whole = self._by_spelling.get(wanted, [])
        # A card that says only "Sam" is no likelier to be the Sam that is meant than "Sam Lee" is.
        if whole and len(words) > 1:
            return whole
        holders = [{contact.ref: contact for contact in self._by_word.get(word, ())} for word in words]
        partial = [each for ref, each in holders[0].items() if all(ref in other for other in holders)] if words else []
        if not whole and (related := self._related(wanted)):
            return related
        return list({contact.ref: contact for contact in (*whole, *partial)}.values())

    def matching(self, query: str) -> list[Contact]:
        """Everyone whose card has all the words of `query`, those with them in their name first."""
        words = fold(query).split()
        digits = re.sub(r"[ ()./+-]", "", "".join(words))
        if digits.isdecimal():
            return [each for each, _, text in self._searchable if digits in text or all(word in text for word in words)]
        found = [(each, names) for each, names, text in self._searchable if all(word in text for word in words)]
        found.sort(key=lambda pair: [-sum(start + word in pair[1] for word in words) for start in (" ", "")])
        return [contact for contact, _ in found]

    def _related(self, wanted: str) -> list[Contact]:
        """Whom the user's own card names as "mother", say."""
        word = wanted.removeprefix("my ").removeprefix("我的").removeprefix("我")
        labels = (word, *RELATION_WORDS.get(word, ()))
        relations = self.me.lists.get("related_names", ()) if self.me else ()
        names = [fold(each.value) for each in relations if fold(each.label) in labels]
        return list({each.ref: each for name in names for each in self._by_spelling.get(name, ())}.values())

    @cached_property
    def _by_handle(self) -> Mapping[str, list[Contact]]:
        return _index((contact.person.handles, contact) for contact in self.contacts)

    @cached_property
    def _by_spelling(self) -> Mapping[str, list[Contact]]:
        return _index((_spellings(contact), contact) for contact in self.contacts)

    @cached_property
    def _by_word(self) -> Mapping[str, list[Contact]]:
        return _index((set(_WORD.findall(" ".join(_spellings(each)))), each) for each in self.contacts)

    @cached_property
    def _by_national_digits(self) -> Mapping[str, list[tuple[str, Contact]]]:
        """Numbers typed without a country code, which may belong to another country than the Mac's."""
        index = defaultdict(list)
        for contact in self.contacts:
            for phone in contact.lists.get("phones", ()):
                typed = "".join(_BEFORE_EXTENSION.findall(fold(phone.value))[:1])
                if "+" not in typed:
                    index[re.sub(r"\D", "", typed).lstrip("0")].append((phone.handle, contact))
        return dict(index)

    @cached_property
    def _searchable(self) -> list[tuple[Contact, str, str]]:
        """Each contact with its names, and with all of its text, folded."""
        return [
            (contact, names, " ".join([names, *map(fold, _texts(contact))]))
            for contact in self.contacts
            for names in [" " + " ".join(_spellings(contact))]
        ]


def _index(keys: Iterable[tuple[Collection[str], Contact]]) -> Mapping[str, list[Contact]]:
    index = defaultdict(list)
    for own, contact in keys:
        for key in own:
            index[key].append(contact)
    return dict(index)


def _spellings(contact: Contact) -> frozenset[str]:
    return frozenset().union(*(card.spellings for card in contact.cards))


def _texts(contact: Contact) -> Iterator[str]:
    for card in contact.cards:
        yield from card.fields.values()
        yield from handle_forms(card.handles)
        yield from (each.value for values in card.lists.values() for each in values)
        yield from (re.sub(r"\D", "", each.value) for each in card.lists.get("phones", ()))


def _is_in_service(handle: str) -> bool:
    import phonenumbers

    return handle.startswith("+") and phonenumbers.is_valid_number(phonenumbers.parse(handle))


def _unify(cards: Sequence[Card]) -> list[Contact]:
    """Cards are one person if the app links them, or if they share a name and a handle. A name alone is not enough."""
    leaders = list(range(len(cards)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    first_with: dict[Hashable, int] = {}
    for index, card in enumerate(cards):
        name = fold(card.name)
        for key in [(name, handle) for handle in handle_forms(card.handles)] + (
            [("", card.link_id)] if card.link_id else []
        ):
            leaders[leader(index)] = leader(first_with.setdefault(key, index))
    members = defaultdict(list)
    for index, card in enumerate(cards):
        members[leader(index)].append(card)
    return [Contact(tuple(sorted(own, key=_precedence))) for own in members.values()]


def _precedence(card: Card) -> tuple[bool, bool, str]:
    return not card.names_the_link, not card.fields.keys() & {"first_name", "last_name"}, card.id
