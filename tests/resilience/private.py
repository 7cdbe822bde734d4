"""A Mac on which every app has open items, and secret ones of each kind that a setting can exclude."""

import json
import re
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from pomona_mail.testing import MailBuilder
from pomona_messages.testing import MessagesBuilder
from pomona_notes.testing import NotesBuilder
from tests.resilience.apps import EVERY_APP, Item, Safari

ACCOUNT, FOLDER, PERSON = "Zqclinic", "Zqdiary", "zqexwife@post.example"
SECRET = re.compile(r"zq[a-z]{3,}", re.IGNORECASE)
"""Every secret word and name begins so, and no id does."""
RARE_CHARACTERS = "龘靐齉"
"""In every secret text: a word short enough to be one trigram."""
TEXT = "Walrus plans with Harbor Trust. Can you send the budget?\n- [ ] Call {0}\n#walrus #{0}\n\n|a|b|\n|{0}|c|"


def items(word, **place):
    """They share words, names, tags and a subject with all the others, so that every tool has cause to show them."""
    now = datetime.now(UTC)
    text = TEXT.format(word) + (f"\n\n{RARE_CHARACTERS} zqbody" if place else "")
    first = Item(f"Walrus {word}", text, file=f"Walrus paper on {word}", date=now - timedelta(days=2))
    second = replace(first, title=f"Harbor Trust {word}", date=now - timedelta(minutes=5), file=None)
    return [replace(each, **place) for each in (first, second)]


def write_open_items(home):
    return [ref for app in EVERY_APP.values() for ref in app(home).add(*items("budget"), *items("travel"))]


def write_secrets(mac):
    """Gives the refs."""
    refs = []
    for app in EVERY_APP.values():
        secrets = items("zqfiled", folder=FOLDER)
        secrets += items("zqaway", account=ACCOUNT) if app.has_accounts else []
        secrets += items("zqwith", person=PERSON) if app.has_people else []
        refs += app(mac.home).add(*secrets)
    refs += _write_codes(mac.home) + _write_bridge(mac.home)
    tab = Item("Walrus zqaway")
    mac.app("safari").open()
    mac.app("safari").remember(windows=[{"tabs": [{"url": Safari.url(tab), "name": tab.title}]}])
    return refs


def _write_codes(home):
    text = "Your walrus verification code is 481516 zqcoded"
    with MailBuilder(home) as mail, closing(MessagesBuilder(home)) as messages:
        return [
            mail.add_message(text, text, sender="Zqbank <no-reply@zqbank.example>", mailbox=Item.folder, read=False),
            messages.add_message(messages.add_chat("22395"), text, sender="22395", unread=True),
        ]


def _write_bridge(home):
    """Two notes with nothing in common, and a third that is half of each."""
    first = "Kelp otters urchins tides harbour seals plankton reefs currents estuary lagoon barnacles zqcoast. " * 3
    last = "Violin sonata tempo rehearsal bowing quartet rosin concerto vibrato cadenza recital zqmusic. " * 3
    with NotesBuilder(home) as notes:
        texts = {"Zqcoast": first, "Zqboth": first + last, "Zqmusic": last}
        return [notes.add_note(title, text, folder=FOLDER, account=Item.account) for title, text in texts.items()]


def _exclusions(app):
    return {f"exclude_{app.folders_word}": [FOLDER]} | ({"exclude_accounts": [ACCOUNT]} if app.has_accounts else {})


def _allow_lists(app):
    if app is Safari:
        return {"accounts": ["Personal"]}
    return {app.folders_word: [Item.folder]} | ({"accounts": [Item.account]} if app.has_accounts else {})


RULES = {"exclusions": _exclusions, "allow-lists": _allow_lists}


def as_environ(rules):
    return {"POMONA_EXCLUDE_PEOPLE": PERSON, "POMONA_EXCLUDE_CATEGORIES": "code"} | {
        f"APPLE_{app.name}_{key}".upper(): ",".join(names)
        for app in EVERY_APP.values()
        for key, names in RULES[rules](app).items()
    }


def as_config(rules):
    lines = [f'exclude_people = ["{PERSON}"]', 'exclude_categories = ["code"]']
    for app in EVERY_APP.values():
        lines += [f"[{app.name}]", *(f"{key} = {json.dumps(names)}" for key, names in RULES[rules](app).items())]
    return "\n".join(lines)
