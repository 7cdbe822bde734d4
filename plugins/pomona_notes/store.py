"""The SQL. Accounts, folders, notes and attachments are all rows of one table, whose columns drift between releases."""

from __future__ import annotations

import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from pomona.api import Account, IndexMode, Store, Table, from_apple_time, json_list, lineage
from pomona_notes.models import RECORDING_UTI, TABLE_UTI, Attachment, Folder, Note, Preference
from pomona_notes.scripting import LOCAL_ID, local_id, script_id

STORE_PATH = Path("Library/Group Containers/group.com.apple.notes/NoteStore.sqlite")
OBJECTS = "ZICCLOUDSYNCINGOBJECT"
TRASH_FOLDER_TYPE = 1
TRASH_PREFIX = "TrashFolder"
DEFAULT_PREFIX = "DefaultFolder"
LOCAL_ACCOUNT_ID = "LocalAccount"
MAX_DRAFTS = 3
"""How many bodies without a title or a folder an otherwise empty store can plausibly hold."""

# Without any of these we would show something wrong, such as a locked or deleted note. All others may be absent.
REQUIRED = {
    "Z_PRIMARYKEY": ("Z_ENT", "Z_NAME"),
    "ZICNOTEDATA": ("Z_PK", "ZDATA"),
    OBJECTS: (
        *("Z_PK", "Z_ENT", "ZIDENTIFIER", "ZMARKEDFORDELETION", "ZNAME", "ZOWNER", "ZPARENT", "ZTITLE2"),
        *("ZTITLE1", "ZFOLDER", "ZNOTEDATA", "ZMODIFICATIONDATE1", "ZISPASSWORDPROTECTED"),
    ),
}
RECOGNISED_TEXT = ("ZOCRSUMMARY", "ZHANDWRITINGSUMMARY", "ZADDITIONALINDEXABLETEXT", "ZSUMMARY")
# Part of every query that reads content, so that a note locked a moment ago is already safe.
UNLOCKED = "NOT IFNULL(note.ZISPASSWORDPROTECTED, 0)"
ANY_OF = "IN (SELECT value FROM json_each(:notes))"


class NotesStore(Store):
    """Knows only what the user can see: Recently Deleted, tombstones and smart folders do not exist here."""

    def __init__(self, path: Path, mode: IndexMode = "auto") -> None:
        super().__init__(path, "the Notes store", required=REQUIRED, mode=mode)

    def folders(self) -> Mapping[int, Folder]:
        """The folders by primary key."""
        return self.cached("folders", self._read_folders)

    def notes(self) -> Collection[Note]:
        """The notes, last edited first."""
        return self.cached("notes", self._read_notes).values()

    def find(self, ids: Sequence[str]) -> list[Note]:
        """Those of these notes that exist. Case is ignored, since Notes' own links lower it."""
        notes = self.cached("notes", self._read_notes)
        if any(map(LOCAL_ID.fullmatch, ids)):  # given out while the store was denied, or did not have the note yet
            notes = notes | {local_id(note.script_id).upper(): note for note in notes.values()}
        return [notes[key] for key in map(str.upper, ids) if key in notes]

    def bodies(self, notes: Sequence[Note]) -> dict[str, bytes | None]:
        """The body blob of each unlocked note, by its id."""
        # By ZNOTEDATA: a stale second row can point back at the same note.
        rows = self.query(
            f"""SELECT note.Z_PK, CAST(body.ZDATA AS BLOB) FROM {OBJECTS} note
                LEFT JOIN ZICNOTEDATA body ON body.Z_PK = note.ZNOTEDATA
                WHERE note.Z_PK {ANY_OF} AND {UNLOCKED}""",
            {"notes": json_list(note.pk for note in notes)},
        )
        ids = {note.pk: note.id for note in notes}
        return {ids[row[0]]: row[1] for row in rows}

    def attachments(self, notes: Sequence[Note]) -> dict[str, list[Attachment]]:
        """The attachments of each unlocked note, by its id. Pages and takes are inside their attachment."""
        item, media, own, part = self._fields("item", "media", "own", "part")
        file_note, inline_note = own("ZNOTE"), own("ZNOTE1")
        uti = item("ZTYPEUTI|ZTYPEUTI1:text")
        rows = self.query(
            f"""SELECT item.Z_PK AS pk, note.Z_PK AS note, parent.Z_PK AS parent, {item("ZIDENTIFIER:text")} AS id,
                    {uti} AS uti, {item("ZALTTEXT|ZUSERTITLE|ZTITLE:text")} AS name,
                    {item("ZURLSTRING|ZTOKENCONTENTIDENTIFIER:text")} AS url,
                    {", ".join(f"{item(name + ':text')} AS {name}" for name in RECOGNISED_TEXT)},
                    {item("ZIMAGECLASSIFICATIONSUMMARY:text")} AS keywords,
                    {item("ZFILESIZE:int")} AS size, {item("ZDURATION:number")} AS seconds,
                    CASE WHEN {uti} IN (:table, :recording)
                        THEN {item("ZMERGEABLEDATA1|ZMERGEABLEDATA:blob")} END AS data,
                    {media("ZIDENTIFIER:text")} AS media, {media("ZGENERATION1:text")} AS generation,
                    {media("ZFILENAME:text")} AS filename, {item("ZFALLBACKIMAGEGENERATION:text")} AS image_generation,
                    {item("ZFALLBACKPDFGENERATION:text")} AS pdf_generation
                FROM {self._attachment_rows()} AND item.Z_PK IN (
                    SELECT own.Z_PK FROM {OBJECTS} own WHERE {file_note} {ANY_OF} OR {inline_note} {ANY_OF}
                    UNION SELECT part.Z_PK FROM {OBJECTS} own
                        JOIN {OBJECTS} part ON {part("ZPARENTATTACHMENT")} = own.Z_PK
                        WHERE {file_note} {ANY_OF}
                ) AND note.Z_PK {ANY_OF} ORDER BY item.Z_PK""",
            {"notes": json_list(note.pk for note in notes), "table": TABLE_UTI, "recording": RECORDING_UTI},
        )
        accounts = {note.pk: note.folder.account for note in notes}
        parts = defaultdict(list)
        for row in rows:
            if row["parent"]:
                parts[row["parent"]].append(_attachment(row, accounts[row["note"]]))
        attachments = defaultdict(list)
        for row in rows:
            if not row["parent"]:
                attachments[row["note"]].append(_attachment(row, accounts[row["note"]], parts[row["pk"]]))
        return {note.id: attachments[note.pk] for note in notes}

    def file(self, attachment: Attachment) -> Path | None:
        """An attachment's file, if it is on this Mac. Names sync from other people, so it must lie beside the store."""
        root = self.path.parent.resolve()
        for relative in attachment.files:
            try:
                path = (root / relative).resolve(strict=True)
            except (OSError, ValueError, RuntimeError):  # absent; a NUL in the name; a loop of links
                continue
            if path.is_relative_to(root) and path.is_file():
                return path
        return None

    def _read_folders(self) -> dict[int, Folder]:
        if Table(self, "Z_12NOTES"):
            raise self.unknown_schema("it has the layout of macOS 10.13, and Pomona reads macOS 12 and later")
        folder, account = self._fields("folder", "account")
        rows = self.query(
            f"""SELECT folder.Z_PK AS pk, folder.ZPARENT AS parent, {folder("ZIDENTIFIER:text")} AS id,
                    {folder("ZTITLE2:text")} AS name, {account("ZIDENTIFIER:text")} AS account_id,
                    {account("ZNAME:text")} AS account, {folder("ZSERVERSHAREDATA")} IS NOT NULL AS shared,
                    folder.ZMARKEDFORDELETION OR account.ZMARKEDFORDELETION
                        OR {folder("ZFOLDERTYPE")} = {TRASH_FOLDER_TYPE} OR folder.ZIDENTIFIER LIKE '{TRASH_PREFIX}%'
                        OR {folder("ZSMARTFOLDERQUERYJSON:text")} != '' AS gone
                FROM {OBJECTS} folder LEFT JOIN {OBJECTS} account ON account.Z_PK = folder.ZOWNER
                WHERE folder.Z_ENT = ? AND NOT {folder("ZNEEDSINITIALFETCHFROMCLOUD:int")}""",
            [self._entity("ICFolder")],
        )
        by_pk = {row["pk"]: row for row in rows}
        lineages = {pk: [by_pk[each] for each in lineage(pk, by_pk, lambda row: row["parent"])] for pk in by_pk}
        uuid = self._uuid()
        return {pk: _folder(chain, uuid) for pk, chain in lineages.items() if not any(row["gone"] for row in chain)}

    def _read_notes(self) -> dict[str, Note]:
        folders, uuid = self.folders(), self._uuid()
        attachments = self._attachment_revisions()
        (note,), body_field = self._fields("note"), Table(self, "ZICNOTEDATA", "body").field
        rows = self.query(
            f"""SELECT note.Z_PK, {note("ZIDENTIFIER:text")}, {note("ZTITLE1:text")},
                    CASE WHEN {UNLOCKED} THEN {note("ZSNIPPET:text")} ELSE '' END, note.ZFOLDER,
                    {note("ZCREATIONDATE3|ZCREATIONDATE2|ZCREATIONDATE1")}, note.ZMODIFICATIONDATE1,
                    NOT {UNLOCKED}, {note("ZISPINNED")}, {note("ZSERVERSHAREDATA")} NOT NULL,
                    printf('%d.%d', {body_field("Z_OPT")}, length(body.ZDATA))
                FROM {OBJECTS} note LEFT JOIN ZICNOTEDATA body ON body.Z_PK = note.ZNOTEDATA
                WHERE note.Z_ENT = ? AND note.ZTITLE1 NOT NULL AND note.ZIDENTIFIER NOT NULL
                    AND NOT IFNULL(note.ZMARKEDFORDELETION, 0)
                ORDER BY note.ZMODIFICATIONDATE1 DESC, note.Z_PK DESC""",
            [self._entity("ICNote")],
        )
        notes: dict[str, Note] = {}
        for pk, identifier, title, snippet, folder_pk, created, modified, locked, pinned, shared, body in rows:
            if (folder := folders.get(folder_pk)) and identifier.upper() not in notes:
                notes[identifier.upper()] = Note(
                    pk=pk,
                    id=identifier,
                    script_id=script_id(uuid, "ICNote", pk),
                    title=title,
                    snippet=snippet,
                    folder=folder,
                    created=from_apple_time(created),
                    modified=from_apple_time(modified),
                    locked=bool(locked),
                    pinned=bool(pinned),
                    shared=bool(shared) or folder.shared,
                    revision=f"{modified}.{locked}.{body}.{zlib.crc32(f'{title}{attachments.get(pk)}'.encode()):x}",
                )
        if not notes:
            self._check_really_empty()
        return notes

    def _check_really_empty(self) -> None:
        """A release can give a column's name to another entity, and then every note would look like a placeholder."""
        ((bodies, titles, folders),) = self.query(
            f"""SELECT count(*), count(note.ZTITLE1), count(note.ZFOLDER)
                FROM {OBJECTS} note JOIN ZICNOTEDATA body ON body.Z_PK = note.ZNOTEDATA
                WHERE body.ZDATA NOT NULL AND NOT IFNULL(note.ZMARKEDFORDELETION, 0)"""
        )
        if bodies > MAX_DRAFTS and not (titles and folders):
            raise self.unknown_schema("its notes have bodies, but no titles or no folders")

    def _attachment_revisions(self) -> dict[int, str]:
        """A fingerprint of each note's attachment rows: recognised text arrives without moving the note's date."""
        item, media = self._fields("item", "media")
        growing = (*RECOGNISED_TEXT, "ZIMAGECLASSIFICATIONSUMMARY", "ZMERGEABLEDATA1")
        marks = [
            *(item(name) for name in ("Z_PK", "Z_OPT", "ZMODIFICATIONDATE", "ZALTTEXT", "ZUSERTITLE")),
            *(f"length({item(name)})" for name in growing),
            media("Z_OPT"),
        ]
        rows = self.query(
            f"""SELECT note.Z_PK, group_concat(printf('{"%s." * len(marks)}', {", ".join(marks)}))
                FROM {self._attachment_rows()} GROUP BY note.Z_PK"""
        )
        return {row[0]: row[1] for row in rows}

    def _attachment_rows(self) -> str:
        """`FROM ... WHERE` for the live attachments of unlocked notes, as `item`, `parent`, `media` and `note`."""
        item, parent = self._fields("item", "parent")
        kinds = (self._entity("ICAttachment"), self.entities().get("ICInlineAttachment", -1))
        return f"""{OBJECTS} item
            LEFT JOIN {OBJECTS} parent ON parent.Z_PK = {item("ZPARENTATTACHMENT")}
            LEFT JOIN {OBJECTS} media ON media.Z_PK = {item("ZMEDIA")}
            CROSS JOIN {OBJECTS} note
                ON note.Z_PK = COALESCE({item("ZNOTE|ZNOTE1")}, {parent("ZNOTE")})
            WHERE item.Z_ENT IN {kinds} AND NOT IFNULL(item.ZMARKEDFORDELETION, 0) AND {UNLOCKED}"""

    def _uuid(self) -> str:
        rows = Table(self, "Z_METADATA").rows("Z_UUID:text")
        return str(rows[0][0]) if rows else ""

    def _entity(self, name: str) -> int:
        if (number := self.entities().get(name)) is None:
            raise self.unknown_schema(f"it has no entity {name}")
        return number

    def _fields(self, *aliases: str) -> list[Callable[[str], str]]:
        """`Table.field` for the one table, under each of these names."""
        return [Table(self, OBJECTS, alias).field for alias in aliases]


def _folder(lineage: Sequence[sqlite3.Row], store_uuid: str) -> Folder:
    row = lineage[0]
    default = Preference.DEFAULT if row["account_id"] == LOCAL_ACCOUNT_ID else Preference.MAIN
    return Folder(
        id=_folder_id(row),
        name=row["name"],
        path="/".join(each["name"] for each in reversed(lineage)),
        account=Account(row["account_id"], row["account"]) if row["account_id"] else None,
        parent=_folder_id(lineage[1]) if len(lineage) > 1 else None,
        shared=any(each["shared"] for each in lineage),
        script_id=script_id(store_uuid, "ICFolder", row["pk"]),
        preference=default if row["id"].startswith(DEFAULT_PREFIX) else Preference.NONE,
    )


def _folder_id(row: sqlite3.Row) -> str:
    # Two iCloud accounts give their default folders the same identifier.
    return f"{DEFAULT_PREFIX}-{row['account_id']}" if row["id"].startswith(DEFAULT_PREFIX) else str(row["id"])


def _attachment(row: sqlite3.Row, account: Account | None, parts: Sequence[Attachment] = ()) -> Attachment:
    identifier = row["id"]
    if row["media"]:
        files = [f"Media/{row['media']}/{generation}/{row['filename']}" for generation in (row["generation"], "")]
    else:  # drawings and scans have a rendering in place of a file
        files = [
            f"FallbackPDFs/{identifier}/{row['pdf_generation']}/FallbackPDF.pdf",
            f"FallbackPDFs/{identifier}.pdf",
            f"FallbackImages/{identifier}/{row['image_generation']}/FallbackImage.png",
            f"FallbackImages/{identifier}.jpg",
        ]
    return Attachment(
        id=identifier,
        uti=row["uti"],
        name=row["name"] or row["filename"],
        url=row["url"],
        text="\n".join(dict.fromkeys(filter(None, (row[name].strip() for name in RECOGNISED_TEXT)))),
        keywords=row["keywords"],
        size=row["size"] or None,
        seconds=row["seconds"] or None,
        files=[*(f"Accounts/{account.id}/{file}" for file in files if account), *files],
        data=row["data"],
        parts=parts,
    )
