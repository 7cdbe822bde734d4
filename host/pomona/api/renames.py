"""Following an excluded container through a rename that changes its id, as a mailbox's does."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

from pomona.api.excluded import Recall, digest


class Whereabouts(NamedTuple):
    account: str
    trace: str
    """See `Container.trace`."""


def successors(
    recall: Recall, kind: str, name: str, hidden: Collection[str], containers: Mapping[str, Whereabouts]
) -> tuple[set[str], set[str]]:
    """What the containers that an entry hides have become: those that a trace shows, and those that are a guess.

    Only a container that is new since the last look can be one. If a hidden one is gone and nothing shows which it
    became, it may be any that is new in its account.
    """
    owners = {key: digest(each.account) for key, each in containers.items()}
    places = {key: f"{owner} {digest(key)}" for key, owner in owners.items()}
    traces = {key: digest(f"{each.account} {each.trace}") for key, each in containers.items() if each.trace}

    def remember(what: str, values: Mapping[str, str], keys: Collection[str]) -> frozenset[str]:
        return recall(f"{kind}: {what}", name, {values[key] for key in keys if key in values})

    seen = remember("seen", places, ())
    new = {key for key, place in places.items() if seen and place not in seen}
    its_traces = remember("traces", traces, hidden)
    traced = {key for key in new if traces.get(key) in its_traces}
    gone = remember("places", places, hidden).difference(places.values(), recall(f"{kind}: succeeded", name))
    guessed: set[str] = set()
    succeeded: set[str] = set()
    for place in gone:
        if candidates := {key for key in new if place.startswith(owners[key])}:
            succeeded.add(place)
            guessed |= candidates if candidates.isdisjoint({*hidden, *traced}) else set()
    # In this order, so that a crash between two of them leaves nothing that is both seen and shown.
    recall(kind, name, set(map(digest, traced | guessed)))
    guesses = remember("guessed", places, guessed)
    remember("places", places, traced | guessed)
    remember("traces", traces, traced | guessed)
    recall(f"{kind}: succeeded", name, succeeded)
    remember("seen", places, containers)
    return traced, {key for key, place in places.items() if place in guesses}
