"""The app's objects. Their changes go to the sample store.

Tests call up quirks through `memory`: `unlocked_text` is what a locked note hands out, `listed_twice` repeats every
note, `smart_folders` maps a smart folder's name to the titles that it lists, and `ignores` names the commands that
do nothing.
"""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from pomona.api import from_apple_time
from pomona.testing import ScriptError, ScriptObject, StoreApp
from pomona_notes.decoders import DecodeError, decode_body
from pomona_notes.decoders.content import paragraphs_of
from pomona_notes.models import Run
from pomona_notes.scripting import APP, script_id
from pomona_notes.store import DEFAULT_PREFIX, OBJECTS, TRASH_PREFIX
from pomona_notes.testing.builder import Attached, NotesBuilder
from pomona_notes.testing.standin.body import get_body, set_body

NO_SUCH_OBJECT = -1728
UTIS = {".png": "public.png", ".jpg": "public.jpeg", ".jpeg": "public.jpeg", ".pdf": "com.adobe.pdf"}

RowT = TypeVar("RowT", bound="Row")


class Row(ScriptObject):
    entity: ClassVar[str]

    def __init__(self, app: NotesApp, pk: int) -> None:
        self.notes_app, self.pk = app, pk
        self.id = script_id(app.uuid, self.entity, pk)

    def column(self, name: str) -> Any:
        return self.notes_app.store.sql(f"SELECT {name} FROM {OBJECTS} WHERE Z_PK = ?", self.pk)[0][0]

    @property
    def identifier(self) -> str:
        return str(self.column("ZIDENTIFIER"))

    @property
    def shared(self) -> bool:
        return self.column("ZSERVERSHAREDATA") is not None


class Attachment(Row):
    term, entity = "attachment", "ICAttachment"
    read_only = ("id",)


class Note(Row):
    term, entity = "note", "ICNote"
    read_only = (
        *("id", "name", "container", "plaintext", "creation date", "modification date"),
        *("password protected", "shared"),
    )
    writable = ("body",)

    @property
    def name(self) -> str:
        return str(self.column("ZTITLE1"))

    @property
    def container(self) -> Folder:
        return Folder(self.notes_app, self.column("ZFOLDER"))

    @property
    def password_protected(self) -> bool:
        return bool(self.column("ZISPASSWORDPROTECTED"))

    @property
    def creation_date(self) -> datetime | None:
        return self._date("IFNULL(ZCREATIONDATE3, ZCREATIONDATE1)")

    @property
    def modification_date(self) -> datetime | None:
        return self._date("ZMODIFICATIONDATE1")

    @property
    def plaintext(self) -> str:
        return "".join(run.text for run in self._runs())

    @property
    def body(self) -> str:
        return get_body(paragraphs_of(self._runs()))

    @body.setter
    def body(self, html: str) -> None:
        self.notes_app.store.rewrite(self.identifier, set_body(html))

    def make(self, term: str, properties: dict[str, Any], data: Any = None) -> ScriptObject:
        if term != Attachment.term or not isinstance(data, Path):
            return super().make(term, properties, data)
        if not self.notes_app.ignores("make"):
            attached = Attached(data.name, data.read_bytes(), UTIS.get(data.suffix.lower(), "public.data"))
            self.notes_app.store.edit(self.identifier, attachments=[attached])
        return Attachment(self.notes_app, self.column(f"(SELECT max(Z_PK) FROM {OBJECTS})"))

    def _date(self, column: str) -> datetime | None:
        moment = from_apple_time(self.column(column))
        return moment and moment.replace(microsecond=0)

    def _runs(self) -> list[Run]:
        if self.password_protected:
            return [Run(self.notes_app.memory.get("unlocked_text", ""))]
        try:
            return decode_body(self.column("(SELECT ZDATA FROM ZICNOTEDATA WHERE Z_PK = ZNOTEDATA)") or b"")
        except DecodeError:  # Notes can read blobs that Pomona cannot
            return [Run(f"{self.name}\n{self.column('ZSNIPPET') or ''}")]


class Folder(Row):
    term, entity = "folder", "ICFolder"
    read_only = ("id", "name", "shared")
    elements: ClassVar[Mapping[str, str]] = {"folders": "folder", "notes": "note"}

    @property
    def name(self) -> str:
        return str(self.column("ZTITLE2"))

    @property
    def folders(self) -> list[Folder]:
        return [Folder(self.notes_app, pk) for pk in self.notes_app.rows(Folder, "ZPARENT = ?", self.pk)]

    @property
    def notes(self) -> list[Note]:
        app = self.notes_app
        if (titles := app.memory.get("smart_folders", {}).get(self.name)) is not None:
            return [note for note in app.notes if note.name in titles]
        return [Note(app, pk) for pk in app.rows(Note, "ZTITLE1 NOT NULL AND ZFOLDER = ?", self.pk)]

    def make(self, term: str, properties: dict[str, Any], data: Any = None) -> ScriptObject:
        if term != Note.term:
            return super().make(term, properties, data)
        note = Note(self.notes_app, self.notes_app.store.add_empty_note(self.pk))
        note.body = properties.get("body", "")
        return note


class Account(Row):
    term, entity = "account", "ICAccount"
    read_only = ("id", "name", "default folder")
    elements: ClassVar[Mapping[str, str]] = {"folders": "folder"}

    @property
    def name(self) -> str:
        return str(self.column("ZNAME"))

    @property
    def folders(self) -> list[Folder]:
        """Nested ones too, and Recently Deleted."""
        return [Folder(self.notes_app, pk) for pk in self.notes_app.rows(Folder, "ZOWNER = ?", self.pk)]

    @property
    def default_folder(self) -> Folder:
        return _first([each for each in self.folders if each.identifier.startswith(DEFAULT_PREFIX)])


class NotesApp(StoreApp[NotesBuilder]):
    app = APP
    builder = NotesBuilder
    classes = (Account, Folder, Note, Attachment)
    read_only = ("default account",)
    elements: ClassVar[Mapping[str, str]] = {"accounts": "account", "folders": "folder", "notes": "note"}
    commands: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "make": ("new", "at", "with data"),
        "move": ("to",),
        "delete": (),
    }

    @cached_property
    def uuid(self) -> str:
        return str(self.store.sql("SELECT Z_UUID FROM Z_METADATA")[0][0])

    def rows(self, kind: type[Row], condition: str = "1", *parameters: object) -> list[int]:
        statement = f"""SELECT Z_PK FROM {OBJECTS} WHERE Z_ENT = (SELECT Z_ENT FROM Z_PRIMARYKEY WHERE Z_NAME = ?)
                        AND NOT IFNULL(ZMARKEDFORDELETION, 0) AND {condition} ORDER BY Z_PK"""
        return [pk for (pk,) in self.store.sql(statement, kind.entity, *parameters)]

    def ignores(self, command: str) -> bool:
        return command in self.memory.get("ignores", ())

    @property
    def accounts(self) -> list[Account]:
        return [Account(self, pk) for pk in self.rows(Account)]

    @property
    def default_account(self) -> Account:
        return _first(sorted(self.accounts, key=lambda account: account.name != "iCloud"))

    @property
    def folders(self) -> list[Folder]:
        return [Folder(self, pk) for pk in self.rows(Folder, "ZTITLE2 NOT NULL")]

    @property
    def notes(self) -> list[Note]:
        notes = [Note(self, pk) for pk in self.rows(Note, "ZTITLE1 NOT NULL AND ZFOLDER NOT NULL")]
        return notes * 2 if self.memory.get("listed_twice") else notes

    def move(self, note: Note, named: dict[str, Any]) -> None:
        if not self.ignores("move"):
            self.store.update(note.identifier, ZFOLDER=named["to"].pk)

    def delete(self, note: Note, named: dict[str, Any]) -> None:
        folder = note.container
        if self.ignores("delete"):
            return
        if folder.identifier.startswith(TRASH_PREFIX):
            self.store.delete(note.identifier)
        else:
            self.store.update(note.identifier, ZFOLDER=self.store.trash_folder(folder.column("ZOWNER")))


def _first(objects: list[RowT]) -> RowT:
    if not objects:
        raise ScriptError(NO_SUCH_OBJECT, "Can't get object.")
    return objects[0]
