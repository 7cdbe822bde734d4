"""Finding out what differs between a store and the catalogue."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from pomona.api import Entry, Selection

TRY_AGAIN = ""
"""The revision of an item that could not be read. It equals no entry's."""


@dataclass
class Changes:
    added: list[Entry] = field(default_factory=list)
    changed: list[Entry] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    outdated: list[Entry] = field(default_factory=list)
    """The same in the store, but indexed by an earlier version."""
    verdicts: dict[tuple[str, ...], tuple[bool, bool]] = field(default_factory=dict)
    """For the entries' containers: whether the config file allows them, and whether a client wants them."""


def compare(
    entries: Sequence[Entry],
    indexed: Mapping[str, str],
    ceiling: Selection,
    wanted: Collection[Selection],
    outdated: Collection[str] = (),
) -> Changes:
    """What to do. An item enters the index once some client may see it, and stays current from then on."""
    changes = Changes()
    left = dict(indexed)
    seen = set()
    suffix = revision_suffix(ceiling)
    verdicts = changes.verdicts
    for entry in entries:
        containers = tuple(entry.containers)
        if containers not in verdicts:
            verdicts[containers] = ceiling.allows(containers), any(each.allows(containers) for each in wanted)
        allowed, is_wanted = verdicts[containers]
        if entry.id in seen or not allowed:
            continue
        seen.add(entry.id)
        known = left.pop(entry.id, None)
        if known is None:
            if is_wanted:
                changes.added.append(entry)
        elif known != revision(entry, suffix):
            changes.changed.append(entry)
        elif entry.id in outdated:
            changes.outdated.append(entry)
    changes.removed = list(left)
    return changes


def revision(entry: Entry, suffix: str) -> str:
    state = "|".join((str(entry.revision), *entry.containers, suffix))
    return hashlib.blake2b(state.encode(errors="replace"), digest_size=8).hexdigest()


def revision_suffix(ceiling: Selection) -> str:
    """Only its document says whom an item involves and its category, so to exclude either means reading all again."""
    excluded = [*sorted(ceiling.exclude_people), *sorted(map(str, ceiling.exclude_categories))]
    return hashlib.sha256(repr(excluded).encode()).hexdigest()[:8] if excluded else ""


class Listing:
    """A store's entries at one pass, as hashes. With it, the next pass asks the catalogue only about what differs."""

    def __init__(self, entries: Sequence[Entry], basis: Hashable) -> None:
        import numpy as np  # listing tools must not wait for it

        self.basis = basis
        """All else that decides what the catalogue holds. Listings with different bases cannot be compared."""
        self.try_again: set[str] = set()
        self._ids = np.fromiter((hash(entry.id) for entry in entries), np.int64, len(entries))
        states = (hash((entry.id, entry.revision, *entry.containers)) for entry in entries)
        self._states = np.fromiter(states, np.int64, len(entries))

    def since(self, earlier: Listing) -> tuple[list[int], set[int]]:
        """The positions of the entries to look at, and the hashes of the ids that may be gone."""
        import numpy as np

        differs = ~np.isin(self._states, earlier._states, assume_unique=True)
        differs |= np.isin(self._ids, [hash(key) for key in earlier.try_again])
        gone = earlier._ids[~np.isin(earlier._ids, self._ids, assume_unique=True)]
        return np.flatnonzero(differs).tolist(), {*gone.tolist(), *map(hash, earlier.try_again)}
