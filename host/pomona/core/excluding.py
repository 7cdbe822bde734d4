"""From the people that the settings name to their handles."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from pomona.api import (
    Directory,
    Person,
    Scope,
    StoreState,
    UnavailableError,
    fold,
    handle_forms,
    name_handle,
    normalise_handle,
)
from pomona.api.excluded import ExcludedPeople, Someone, digest
from pomona.api.lists import name_key
from pomona.config.layers import SettingsError
from pomona.config.matches import CONFIG, Memory
from pomona.config.people import Mention, mentions
from pomona.core.plugins import Plugin
from pomona.index.surface import ANSWER_SECONDS
from pomona.system.faults import blaming

PEOPLE = "exclude_people"
SEE_DOCTOR = "Only the user can correct it. `pomona doctor` shows each exclusion and what it hides."
_ADDRESS = re.compile(r"[^\s<>,;]*@[^\s<>,;]*")


@dataclass(frozen=True)
class Excluded:
    """One person or domain of `exclude_people`."""

    name: str
    handles: ExcludedPeople
    memory: Memory
    is_card: bool


class Cards:
    """The whole directory, whatever a client may see of it: a card that is out of scope still says whom to hide."""

    def __init__(self, plugins: Mapping[str, Plugin]) -> None:
        self._plugin = next((each for each in plugins.values() if each.directory), None)
        self.consulted = False
        self.unreadable = False

    def stamp(self) -> Hashable:
        if self.unreadable:  # it may only have been busy, so ask again each time
            return object()
        try:
            return self._look()[0]
        except UnavailableError:
            return None

    def called(self, name: str) -> Sequence[Person]:
        return self._ask(lambda directory, scope: directory.find(name, scope))

    def having(self, handles: Collection[str]) -> Sequence[Person]:
        return self._ask(lambda directory, scope: list(chain(*directory.identify(handles, scope).values())))

    def _ask(self, question: Callable[[Directory, Scope], Sequence[Person]]) -> Sequence[Person]:
        self.consulted = True
        if not (plugin := self._plugin) or not (directory := plugin.directory):
            return ()
        try:
            scope = self._look()[1]
            find = blaming(plugin.name)(lambda: list(question(directory, scope)))
            return plugin.watch.call("its directory for the settings", find, ANSWER_SECONDS)
        except UnavailableError as error:
            self.unreadable |= error.state is not StoreState.ABSENT
            return ()

    def _look(self) -> tuple[Hashable, Scope]:
        plugin = self._plugin
        if plugin and plugin.surface and plugin.host_settings.index_mode != "off":
            return plugin.surface.scope()
        if plugin and plugin.surface:
            raise UnavailableError(StoreState.DENIED, f"Reading the {plugin.name} store is switched off.", "")
        return None, Scope(())


def names_in(entries: Sequence[str], region: str) -> set[str]:
    """All that these entries can be remembered under."""
    keys = [name_key(entry) for entry in entries]
    mentioned = (each.text for entry in entries for each in mentions(entry, region))
    return {*entries, *mentioned, *map(", ".join, keys), *(part for key in keys for part in key)}


def excluded_people(entries: Sequence[str], cards: Cards, memory: Memory, region: str) -> Iterator[Excluded]:
    for number, entry in enumerate(entries, 1):
        found, whole = mentions(entry, region), ", ".join(name_key(entry))
        if len(found) > 1 and not any(each.handles for each in found) and _is_a_whole_name(whole, cards):
            found = [Mention(whole)]
        if not found and name_key(entry):
            found = [Mention(whole)]
        # Some senders are neither an address nor a number, and are written as the app has them.
        literal = {normalise_handle(entry, region)} if "@" in entry or any(map(str.isdigit, entry)) else set()
        for each in found:
            if each.handles:
                handles = each.handles | literal | _rest_of_card(each, entry, cards, memory)
                yield Excluded(each.text, ExcludedPeople(handles), memory, is_card=False)
            elif each.optional and not _is_a_whole_name(each.text, cards):
                continue
            elif handles := memory("card", each.text, _handles(cards.called(each.text))):
                yield Excluded(each.text, ExcludedPeople(handles | literal), memory, is_card=True)
            elif literal and len(found) == 1 and not {" ", "*"} & set(each.text) and "@" not in each.text[-1]:
                yield Excluded(each.text, ExcludedPeople(literal), memory, is_card=False)
            else:
                why = "the cards cannot be read" if cards.unreadable else "no card of that name has one"
                place = "the config file" if memory.party == CONFIG else "this client's settings"
                message = f"Entry {number} of {PEOPLE} in {place} has a part that is no address or number, and {why}."
                raise SettingsError(message, "Write an address, a number, *@domain, or the name as its card has it.")


def chat_partners(entries: Sequence[str], cards: Cards, memory: Memory, region: str) -> Iterator[Someone]:
    """For containers that are with people: each entry, and each part of one, as the handles that it may mean."""
    for entry in entries:
        key = name_key(entry)
        for name in dict.fromkeys((", ".join(key), *key) if key else ()):
            found = mentions(name, region)
            if found and all(each.handles for each in found):
                if name in key:
                    yield Someone(name, frozenset().union(*(each.handles for each in found)), certain=True)
            elif handles := memory("card", name, _handles(cards.called(name))):
                yield Someone(name, handles, certain=_is_a_whole_name(name, cards))


def _rest_of_card(mention: Mention, entry: str, cards: Cards, memory: Memory) -> frozenset[str]:
    """`Dana Cole <+14155550123>` means Dana wherever she writes from, if that is the name on the number's card."""
    words = _ADDRESS.sub(" ", entry)
    if not any(map(str.isalpha, words)):
        return frozenset()
    named = [each for each in cards.having(mention.handles) if each.is_called(words)]
    return memory(f"card with {digest(mention.text)}", entry, _handles(named))


def _handles(people: Sequence[Person]) -> set[str]:
    """With the card's name, for a quotation that gives no address."""
    reachable = [person for person in people if person.handles]
    return {each for person in reachable for each in (*handle_forms(person.handles), name_handle(person.name))}


def _is_a_whole_name(name: str, cards: Cards) -> bool:
    words = sorted(name.replace(",", " ").split())
    return any(sorted(fold(each.name).replace(",", " ").split()) == words for each in cards.called(name))
