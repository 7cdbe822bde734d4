"""Notes as the app itself tells of them, for when its store may not be read."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from pomona.api import Account, AppleEvents, fold
from pomona_notes.models import OBJECT, Attachment, Folder, Note, Preference
from pomona_notes.scripting import LIBRARY, local_id

LACKS = (
    "That gives plain text only: no styles, ticks, native tags, tables, links, pins, attachments or recognised text. "
    "Recently Deleted is told by its name alone."
)
SNIPPET_CHARS = 200

# Scripts see Recently Deleted as a folder like any other, under its name in the Mac's language.
_TRASH_NAMES = """Recently Deleted|Zuletzt gelöscht|Suppr. récentes|Suppressions récentes|Supprimés récemment
    |Supprimées récemment|Recién eliminado|Eliminado|Eliminado recientemente|Eliminadas recientemente
    |Eliminati di recente|Apagadas|Apagadas recentemente|Recent verwijderd|Senast raderade|Slettet for nylig
    |Nylig slettet|Äskettäin poistetut|Ostatnio usunięte|Naposledy smazáno|Nemrég törölt|Son Silinenler
    |Недавно удаленные|Недавно видалені|最近删除|最近刪除|最近削除した項目|최근 삭제된 항목"""
TRASH_NAMES = frozenset(map(fold, _TRASH_NAMES.split("|")))


class _Library(NamedTuple):
    snapshot: object
    stamp: Hashable
    folders: Mapping[str, Folder]
    notes: Mapping[str, Note]
    """By id in upper case, last edited first."""
    texts: Mapping[str, str]


class AppNotebook:
    """A `Notebook` made of the latest bulk read."""

    def __init__(self, events: AppleEvents) -> None:
        self._events = events
        self._kept: _Library | None = None

    def stamp(self) -> Hashable:
        return self._library().stamp

    def folders(self) -> Mapping[str, Folder]:
        return self._library().folders

    def notes(self) -> Collection[Note]:
        return self._library().notes.values()

    def find(self, ids: Sequence[str]) -> list[Note]:
        notes = self._library().notes
        return [notes[key] for key in map(str.upper, ids) if key in notes]

    def bodies(self, notes: Sequence[Note]) -> dict[str, str | None]:
        texts = self._library().texts
        return {note.id: texts.get(note.id) for note in notes}

    def attachments(self, notes: Sequence[Note]) -> dict[str, list[Attachment]]:
        return {}

    def file(self, attachment: Attachment) -> Path | None:
        return None

    def _library(self) -> _Library:
        snapshot, kept = self._events.snapshot(LIBRARY), self._kept
        if kept is None or kept.snapshot is not snapshot:
            kept = self._kept = _read(snapshot)
        return kept


def _read(snapshot: Mapping[str, Any]) -> _Library:
    folders = {}
    homes: dict[str, Folder] = {}
    for account in snapshot["accounts"]:
        for folder, note_ids in _folders(account):
            folders[folder.id] = folder
            homes |= dict.fromkeys(note_ids, folder)
    rows = sorted((row for row in snapshot["notes"] if row["id"] in homes), key=lambda row: row["modified"] or "")
    notes = {local_id(row["id"]).upper(): _note(row, homes[row["id"]]) for row in reversed(rows)}
    texts = {local_id(row["id"]): row["text"] or "" for row in rows if not row["locked"]}
    return _Library(snapshot, hash((*folders.values(), *notes.values())), folders, notes, texts)


def _folders(account: Mapping[str, Any]) -> Iterator[tuple[Folder, list[str]]]:
    """An account's folders, each with the ids of its notes."""
    rows = {row["id"]: row for row in account["folders"]}
    parents = {child: key for key, row in rows.items() for child in row["children"]}
    owner = Account(local_id(account["id"]), account["name"])
    trash = {key for key, row in rows.items() if key not in parents and fold(row["name"]) in TRASH_NAMES}
    for key, row in rows.items():
        lineage = [key]
        while (parent := parents.get(lineage[-1])) and parent not in lineage:
            lineage.append(parent)
        if lineage[-1] in trash:
            continue
        default = Preference.MAIN if account["preferred"] else Preference.DEFAULT
        folder = Folder(
            id=local_id(key),
            name=row["name"],
            path="/".join(rows[each]["name"] for each in reversed(lineage)),
            account=owner,
            parent=local_id(lineage[1]) if len(lineage) > 1 else None,
            shared=any(rows[each]["shared"] for each in lineage),
            script_id=key,
            preference=default if key == account["defaultFolder"] else Preference.NONE,
            may_be_trash=not (trash or key in parents or row["children"] or key == account["defaultFolder"]),
        )
        yield folder, row["notes"]


def _note(row: Mapping[str, Any], folder: Folder) -> Note:
    title, text = row["title"] or "", row["text"] or ""
    return Note(
        pk=0,
        id=local_id(row["id"]),
        script_id=row["id"],
        title=title,
        snippet=text.lstrip().partition("\n")[2][:SNIPPET_CHARS].replace(OBJECT, "").strip(),
        folder=folder,
        created=row["created"] and datetime.fromisoformat(row["created"]),
        modified=row["modified"] and datetime.fromisoformat(row["modified"]),
        locked=row["locked"],
        pinned=False,
        shared=row["shared"] or folder.shared,
        revision=f"{row['modified']}.{row['locked']}.{zlib.crc32((title + text).encode(errors='replace')):x}",
    )
