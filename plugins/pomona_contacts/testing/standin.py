"""A model of Contacts, for running the scripts without a Mac. It reads and writes the sample stores.

As in the app, a change shows at once to the script that made it and reaches the store only with `save`.
`memory["unsaved"]` stands for an edit that the user has half typed.
"""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime, time
from operator import attrgetter
from pathlib import Path
from typing import Any, ClassVar
from uuid import uuid4

from pomona.api import Store, make_ref
from pomona.testing import ScriptApp, ScriptError, ScriptObject
from pomona_contacts.decoders import stored_day, stored_label
from pomona_contacts.models import ID_SUFFIX, SURFACE, Card
from pomona_contacts.scripting import APP
from pomona_contacts.store import FIELD_COLUMNS, FILE_NAME, FOLDER, REQUIRED, Contents, read_contents
from pomona_contacts.testing.builder import ContactsBuilder

NO_SUCH_OBJECT = -1728
TEXT_FIELDS = (*(name for name in FIELD_COLUMNS if name != "phonetic_organization"), "note")


class ContactInfo(ScriptObject):
    read_only: ClassVar[tuple[str, ...]] = ("id", "label", "value")

    def __init__(self, owner: Person, label: str, value: str) -> None:
        self.owner, self.label, self.value = owner, label, value
        self.id = f"{owner.id}/{self.term}/{value}"


class Phone(ContactInfo):
    term = "phone"


class Email(ContactInfo):
    term = "email"


class Url(ContactInfo):
    term = "url"


class RelatedName(ContactInfo):
    term = "related name"


class Address(ContactInfo):
    term = "address"
    read_only = ("id", "label", "formatted address")
    formatted_address = property(attrgetter("value"))


class CustomDate(ContactInfo):
    term = "custom date"


class InstantMessage(ContactInfo):
    term = "instant message"
    read_only: ClassVar[tuple[str, ...]] = ("id", "label", "user name")
    user_name = property(attrgetter("value"))


class SocialProfile(InstantMessage):
    term = "social profile"
    read_only = ("id", "user name", "url")
    url = None


INFO_CLASSES: dict[str, type[ContactInfo]] = {
    "phones": Phone,
    "emails": Email,
    "urls": Url,
    "related_names": RelatedName,
    "addresses": Address,
    "custom_dates": CustomDate,
    "social_profiles": SocialProfile,
    "instant_messages": InstantMessage,
}


class Person(ScriptObject):
    term = "person"
    read_only = ("id", "name", "image")
    writable = (*(name.replace("_", " ") for name in TEXT_FIELDS), "company", "birth date")
    elements: ClassVar = {
        **{kind.replace("_", " "): model.term for kind, model in INFO_CLASSES.items()},
        "groups": "group",
    }

    def __init__(self, card: Card, store: Path | None) -> None:
        self.card, self.store, self.id = card, store, card.unique_id
        self.company, self.image = card.company, None
        day = None if card.birthday is None else stored_day(card.birthday, UTC)
        self.birth_date = datetime.combine(day, time(12)).astimezone() if day else None
        self.groups: list[Group] = []
        for name in TEXT_FIELDS:
            setattr(self, name, card.fields.get(name))
        for kind, model in INFO_CLASSES.items():
            setattr(
                self, kind, [model(self, stored_label(each.label), each.value) for each in card.lists.get(kind, ())]
            )
        self.custom_dates = [CustomDate(self, each.label, str(stored_day(each.seconds, UTC))) for each in card.dates]
        self._saved = self._details()

    @property
    def name(self) -> str:
        fields = {name: value for name in TEXT_FIELDS if (value := getattr(self, name))}
        return Card(unique_id=self.id, containers=(), fields=fields, company=self.company).name

    def make(self, term: str, properties: dict[str, Any], data: Any = None) -> ScriptObject:
        made = INFO_CLASSES[f"{term}s"](self, properties["label"], properties["value"])
        getattr(self, f"{term}s").append(made)
        return made

    def save(self, home: Path) -> None:
        details = self._details()
        changed = {name: value for name, value in details.items() if value != self._saved[name]}
        if self.store is None:
            builder = ContactsBuilder(home)
            builder.add_contact(unique_id=self.id, **changed)
            self.store = builder.path
        elif changed:
            ContactsBuilder.at(self.store).edit(make_ref(SURFACE, self.card.id), **changed)
        self._saved = details

    def _details(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) or None for name in TEXT_FIELDS},
            **{kind: [(each.label, each.value) for each in getattr(self, kind)] for kind in ("phones", "emails")},
            "company": self.company,
            "birthday": self.birth_date and self.birth_date.astimezone().date(),
        }


class Group(ScriptObject):
    term = "group"
    read_only = ("id", "name")
    elements: ClassVar = {"people": "person", "groups": "group"}

    def __init__(self, app: Contacts, key: str, name: str, parent: str | None) -> None:
        self._app, self.id, self.name, self.parent = app, key, name, parent

    @property
    def people(self) -> list[Person]:
        return [person for person in self._app.people if self in person.groups]

    @property
    def groups(self) -> list[Group]:
        return [group for group in self._app.groups if group.parent == self.id]


class Contacts(ScriptApp):
    app = APP
    classes = (Person, Group, *INFO_CLASSES.values())
    read_only = ("unsaved", "my card")
    elements: ClassVar = {"people": "person", "groups": "group"}
    commands: ClassVar = {"save": (), "delete": ()}

    def __init__(self, home: Path, memory: dict[str, Any]) -> None:
        super().__init__(home, memory)
        stores = dict(_stores(home))
        self.people = [Person(card, path) for path, contents in stores.items() for card in contents.cards]
        self.groups: list[Group] = [Group(self, *group) for contents in stores.values() for group in contents.groups]
        for person in self.people:
            person.groups = [group for group in self.groups if group.id in person.card.containers]
        self._deleted: list[Person] = []

    @property
    def unsaved(self) -> bool:
        return bool(self.memory.get("unsaved"))

    @property
    def my_card(self) -> Person | None:
        return next((person for person in self.people if person.card.is_me), None)

    def make(self, term: str, properties: dict[str, Any], data: Any = None) -> ScriptObject:
        person = Person(Card(unique_id=f"{str(uuid4()).upper()}{ID_SUFFIX}", containers=(), fields={}), None)
        for name, value in properties.items():
            setattr(person, name, value)
        self.people.append(person)
        return person

    def delete(self, target: ScriptObject, _: dict[str, Any]) -> None:
        if isinstance(target, Person):
            self.people.remove(target)
            self._deleted.append(target)
        elif isinstance(target, Phone | Email):
            getattr(target.owner, f"{target.term}s").remove(target)
        else:
            raise ScriptError(NO_SUCH_OBJECT, "Can't get object.")

    def save(self, _: dict[str, Any]) -> None:
        for person in self.people:
            person.save(self.home)
        for person in self._deleted:
            if person.store:
                ContactsBuilder.at(person.store).delete(make_ref(SURFACE, person.card.id))
        self._deleted, self.memory["unsaved"] = [], False


def _stores(home: Path) -> Iterator[tuple[Path, Contents]]:
    for path in sorted((home / FOLDER).rglob(FILE_NAME)):
        store = Store(path, "the sample Contacts store", required=REQUIRED)
        try:
            yield path, read_contents(store, path.parent.name, "US")
        finally:
            store.close()
