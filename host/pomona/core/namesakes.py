"""Who else a `person` argument could have meant."""

from __future__ import annotations

from collections.abc import Iterable

from pomona.api import Participant, Person, fold, handle_forms

MAX_NAMESAKES = 5


def describe(person: Person, named: Iterable[Participant]) -> dict[str, object]:
    """What a result says of the person that it is about. `named` are those in the apps who go by the name given."""
    own = handle_forms(person.handles)
    others = list({each.handle: each for each in named if each.handle not in own}.values())
    note = None
    if not person.handles:
        note = "No address or number is known for this name, so only names are matched."
        if len({frozenset(fold(each.name).replace(",", " ").split()) for each in others}) > 1:
            note += " Several people have it: pass the address of one of `others` to choose."
        else:
            others = []
    elif others:
        note = "This name also fits `others`, who are not included. Pass an address if one of them is meant."
    return {
        "name": person.name,
        "ref": person.ref,
        "handles": person.handles or None,
        "note": note,
        "others": [{"name": each.name, "handle": each.handle} for each in others[:MAX_NAMESAKES]] or None,
        "more_others": max(len(others) - MAX_NAMESAKES, 0) or None,
    }
