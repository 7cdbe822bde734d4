"""Robin's contacts on the sample Mac. The cards are in demo.toml."""

from __future__ import annotations

from itertools import groupby
from typing import Any

from pomona.testing import CAST, Demo
from pomona_contacts.testing.builder import ContactsBuilder


def build(demo: Demo) -> list[str]:
    """Write the stores, and return searches that show them off."""
    story = demo.story(__file__)
    for account, cards in groupby(story["cards"], lambda card: card.pop("account", "iCloud")):
        with ContactsBuilder(demo.home, account) as contacts:
            for card in cards:
                contacts.add_contact(**_filled(card, demo))
    return list(story["searches"])


def _filled(card: dict[str, Any], demo: Demo) -> dict[str, Any]:
    if character := CAST.get(card.pop("cast", "")):
        card["name"] = character.name
        card["phones"] = [character.phone, *card.get("phones", ())]
        card["emails"] = [("work" if "organization" in card else "home", character.email), *card.get("emails", ())]
    if "birthday_in_days" in card:
        card["birthday"] = demo.at(card.pop("birthday_in_days")).date().replace(year=card.pop("born"))
    return card
