"""What the entries of an exclusion mean among a source's containers, and the set of excluded people."""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from pomona.api.lists import name_key

ANYONE_AT = "*@"
NEAR_NAME_SCORE = 80
MIN_NEAR_CHARS = 4
MAX_NAME_PARTS = 40

_WORD = re.compile(r"[^\W_]+")


class ExcludedPeople(frozenset[str]):
    """Normalised handles. A member `*@post.example` stands for every address at that domain or below it.

    `in` and `isdisjoint` know that; SQL must ask for `domains` as well.
    """

    @cached_property
    def domains(self) -> tuple[str, ...]:
        return tuple(sorted(each.removeprefix(ANYONE_AT) for each in self if each.startswith(ANYONE_AT)))

    @cached_property
    def _endings(self) -> tuple[str, ...]:
        return tuple(mark + domain for domain in self.domains for mark in "@.")

    def __contains__(self, handle: object) -> bool:
        at_domain = isinstance(handle, str) and "@" in handle and handle.endswith(self._endings)
        return at_domain or super().__contains__(handle)

    def isdisjoint(self, handles: Iterable[object]) -> bool:
        return not any(each in self for each in handles) if self.domains else super().isdisjoint(handles)


def digest(name: str) -> str:
    """The form in which names and ids are remembered, so that no file but the config spells out what is excluded."""
    return hashlib.blake2b(name.encode(errors="replace"), digest_size=12).hexdigest()


class Recall(Protocol):
    """One party's record of what its entries have matched."""

    def __call__(self, kind: str, entry: str, matched: Collection[str] = ()) -> frozenset[str]:
        """Add to what an entry has matched, and give all of it."""


class Someone(NamedTuple):
    """An entry, read as the person that a chat is with."""

    entry: str
    handles: frozenset[str]
    certain: bool
    """False for a part of a card's name, which counts only if no container has that name."""


@dataclass(frozen=True)
class Exclusion:
    """One name in `exclude_accounts` or `exclude_folders`."""

    setting: str
    entry: str
    """As it was written, with any other names that the same entry holds."""
    name: str
    ids: frozenset[str]
    by_name: bool
    """Whether something has this name now. If not, `ids` are those that once had it."""
    guessed: bool = False
    """Whether some of `ids` are hidden only because they appeared when one that it named went."""


def resolve(
    setting: str,
    entries: Sequence[str],
    names: Mapping[str, Collection[str]],
    literal: Sequence[Collection[str]],
    people: Iterable[Someone] = (),
) -> Iterator[Exclusion]:
    """`names` has all that each container is called, and `literal` what each entry names as it stands.

    Any other entry is split, and every run of its parts is tried, also across entries: a comma may have cut a name.
    """
    called: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    for key, own in names.items():
        for name in own:
            called[name_key(name)].add(key)
    parts = [(at, part) for at, entry in enumerate(entries) for part in name_key(entry)]
    found: list[set[str]] = [set() for _ in parts]
    readings = {name_key(each.entry): each for each in people}
    whole = [bool(ids) or name_key(entry) in called for entry, ids in zip(entries, literal, strict=True)]
    for start in range(len(parts)):
        for end in range(start + 1, min(len(parts), start + MAX_NAME_PARTS) + 1):
            run, at = tuple(part for _, part in parts[start:end]), parts[start][0]
            if whole[at] and at == parts[end - 1][0] and run != name_key(entries[at]):
                continue
            ids = set(called.get(run, ()))
            if (someone := readings.get(run)) and (someone.certain or not ids):
                ids.update(*(called.get(name_key(handle), ()) for handle in someone.handles))
            for each in found[start:end]:
                each |= ids
    for at, entry in enumerate(entries):
        own_parts = [(part, ids) for (place, part), ids in zip(parts, found, strict=True) if place == at]
        if whole[at] and (own_parts or literal[at]):
            own_parts = [(", ".join(name_key(entry)) or entry, set(literal[at]).union(*(ids for _, ids in own_parts)))]
        yield from (Exclusion(setting, entry, part, frozenset(ids), bool(ids)) for part, ids in own_parts)


def is_near(wanted: str, name: str) -> bool:
    """Whether someone who wrote `wanted` may well have meant `name`. Both are folded."""
    from rapidfuzz import fuzz
    from rapidfuzz.distance import OSA

    if "@" in wanted:  # addresses all look alike, as numbers do
        return OSA.distance(wanted, name, score_cutoff=1) <= 1
    ours, theirs = _WORD.findall(wanted), _WORD.findall(name)
    if not ours or not theirs:
        return False
    if "@" in name or not any(map(str.isalpha, wanted)):
        digits = "".join(ours).lstrip("0")
        return len(digits) > 6 and name.endswith(digits)
    shorter, longer = sorted((wanted, name), key=len)
    return (
        set(ours) <= set(theirs)
        or set(theirs) <= set(ours)
        or (len(shorter) >= (MIN_NEAR_CHARS if shorter.isascii() else 2) and shorter in longer)
        or (len(longer) >= MIN_NEAR_CHARS and OSA.distance(wanted, name) <= 1)
        or fuzz.ratio(wanted, name) >= NEAR_NAME_SCORE
    )
