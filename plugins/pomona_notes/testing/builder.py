"""Builds a `NoteStore.sqlite` with Apple's table and column names, for tests, benchmarks and the demo."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from uuid import uuid4

from pomona.api import make_ref, to_apple_time
from pomona.testing import StoreBuilder
from pomona_notes.decoders import decode_body
from pomona_notes.models import INLINE_UTI, OBJECT, SURFACE, Block, Embed, ParagraphStyle, Run, Style
from pomona_notes.store import DEFAULT_PREFIX, OBJECTS, STORE_PATH, TRASH_FOLDER_TYPE, TRASH_PREFIX
from pomona_notes.testing.encoders import Fields, encode_body, encode_transcript, parse_markdown

LOCAL_ACCOUNT = "On My Mac"
TITLE_CHARS = 78
SNIPPET_CHARS = 120
TITLE_STYLE = Style(ParagraphStyle(Block.TITLE))

# The numbers and the columns are those of macOS 26.
ENTITIES = {"ICAttachment": 5, "ICInlineAttachment": 9, "ICMedia": 11, "ICNote": 12, "ICAccount": 14, "ICFolder": 15}
INDEXED = "Z_ENT ZIDENTIFIER ZFOLDER ZNOTE ZNOTE1 ZPARENTATTACHMENT"
COLUMNS = {
    "INTEGER": """Z_ENT Z_OPT ZMARKEDFORDELETION ZNEEDSINITIALFETCHFROMCLOUD ZISPASSWORDPROTECTED ZISPINNED ZFOLDER
        ZNOTEDATA ZACCOUNT7 ZOWNER ZPARENT ZFOLDERTYPE ZACCOUNTTYPE ZNOTE ZNOTE1 ZMEDIA ZPARENTATTACHMENT ZFILESIZE""",
    "TIMESTAMP": "ZCREATIONDATE1 ZCREATIONDATE3 ZMODIFICATIONDATE ZMODIFICATIONDATE1",
    "FLOAT": "ZDURATION",
    "VARCHAR": """ZIDENTIFIER ZNAME ZTITLE ZTITLE1 ZTITLE2 ZSNIPPET ZSMARTFOLDERQUERYJSON ZTYPEUTI ZTYPEUTI1 ZUSERTITLE
        ZURLSTRING ZSUMMARY ZOCRSUMMARY ZHANDWRITINGSUMMARY ZIMAGECLASSIFICATIONSUMMARY ZADDITIONALINDEXABLETEXT
        ZALTTEXT ZTOKENCONTENTIDENTIFIER ZFILENAME ZGENERATION1 ZFALLBACKIMAGEGENERATION ZFALLBACKPDFGENERATION""",
    "BLOB": "ZMERGEABLEDATA1 ZSERVERSHAREDATA",
}


@dataclass(frozen=True)
class Attached:
    """Something to attach to a note. Without `data` its file is not on this Mac."""

    name: str = ""
    data: bytes | None = None
    uti: str = "public.png"
    ocr: str | None = None
    handwriting: str | None = None
    url: str | None = None
    transcript: Sequence[tuple[str, str]] = ()
    """(speaker, speech) pairs, for the UTI `com.apple.m4a-audio`."""
    parts: Sequence[Attached] = ()


class NotesBuilder(StoreBuilder):
    """Creates the store under `home`, or opens the one there."""

    skips_missing_columns = True

    def __init__(self, home: Path) -> None:
        super().__init__(home / STORE_PATH)
        self._folders: dict[tuple[str, str], int] = {}
        if self.create(_schema(), ENTITIES):
            self.add_row("Z_METADATA", Z_UUID=_identifier())
        self._entities = dict(self.sql("SELECT Z_NAME, Z_ENT FROM Z_PRIMARYKEY"))

    def __exit__(self, error_type: object, *_: object) -> None:
        self._folders.clear()
        super().__exit__(error_type)

    def add_note(
        self,
        title: str,
        body: str = "",
        *,
        folder: str = "Notes",
        account: str = "iCloud",
        modified: datetime | None = None,
        created: datetime | None = None,
        locked: bool = False,
        pinned: bool = False,
        plain: bool = False,
        attachments: Sequence[Attached] = (),
    ) -> str:
        """Add a note and return its ref. Without a title, the body's first line gives it one.

        `body` is Markdown (see `encoders.parse_markdown`), or with `plain` is stored as it is.
        """
        with self.transaction():
            identifier = _identifier()
            pk = self._insert(
                "ICNote",
                ZIDENTIFIER=identifier,
                ZFOLDER=self._folder(folder, account),
                ZACCOUNT7=self._account(account),
                ZCREATIONDATE3=_stored(created or modified),
                ZMODIFICATIONDATE1=_stored(modified),
                ZISPINNED=pinned,
                ZISPASSWORDPROTECTED=False,
            )
            self._write(
                pk, _title_runs(title) + self._body_runs(pk, body, plain) + self._attach(pk, attachments), title
            )
            ref = make_ref(SURFACE, identifier)
            if locked:
                self.lock(ref)
            return ref

    def edit(
        self,
        ref: str,
        body: str | None = None,
        *,
        title: str | None = None,
        modified: datetime | None = None,
        plain: bool = False,
        attachments: Sequence[Attached] = (),
    ) -> None:
        """Replace the first line with `title`, or the rest with `body`, or add attachments."""
        with self.transaction():
            pk = self._pk(ref)
            blob = self.value("SELECT ZDATA FROM ZICNOTEDATA WHERE ZNOTE = ?", pk)
            first, rest = _split_first_line(decode_body(blob))
            first = first if title is None else _title_runs(title)
            runs = first + (rest if body is None else self._body_runs(pk, body, plain))
            self._write(pk, runs + self._attach(pk, attachments), title or "")
            self.set_row(OBJECTS, pk, ZMODIFICATIONDATE1=_stored(modified))

    def add_empty_note(self, folder_pk: int) -> int:
        """Add the row of a note, for `rewrite` to fill, and return its primary key."""
        return self._insert(
            "ICNote", ZIDENTIFIER=_identifier(), ZFOLDER=folder_pk, ZCREATIONDATE3=_stored(None), ZISPASSWORDPROTECTED=0
        )

    def rewrite(self, ref: str, runs: Sequence[Run]) -> None:
        """Replace all of a note's body."""
        with self.transaction():
            self._write(self._pk(ref), runs, "")
            self.update(ref, ZMODIFICATIONDATE1=_stored(None))

    def trash_folder(self, account_pk: int) -> int:
        """The primary key of an account's Recently Deleted, which Notes makes when it is first needed."""
        found = f"SELECT Z_PK FROM {OBJECTS} WHERE ZOWNER = ? AND ZIDENTIFIER LIKE '{TRASH_PREFIX}%'"
        columns = {"ZIDENTIFIER": TRASH_PREFIX, "ZTITLE2": "Recently Deleted", "ZFOLDERTYPE": TRASH_FOLDER_TYPE}
        return self.value(found, account_pk) or self._insert("ICFolder", ZOWNER=account_pk, **columns)

    def move(self, ref: str, folder: str, account: str | None = None) -> None:
        """Move a note, by default within its account. As in Notes, its date stays."""
        with self.transaction():
            pk = self._pk(ref)
            account = account or self._account_of(pk, "ZNAME")
            self.set_row(OBJECTS, pk, ZFOLDER=self._folder(folder, account), ZACCOUNT7=self._account(account))

    def trash(self, ref: str) -> None:
        """Move a note to Recently Deleted."""
        self.move(ref, "Recently Deleted")

    def delete(self, ref: str) -> None:
        """Delete a note or folder for good, which leaves a tombstone."""
        self.update(ref, ZMARKEDFORDELETION=1)

    def lock(self, ref: str) -> None:
        """Lock a note. Its attachment rows stay legible, so that a test can tell if they are read."""
        with self.transaction():
            self.update(ref, ZISPASSWORDPROTECTED=1, ZSNIPPET=None)
            self.set_body(ref, b"bplist00" + uuid4().bytes)
            self.sql("UPDATE ZICNOTEDATA SET ZCRYPTOTAG = ? WHERE ZNOTE = ?", uuid4().bytes, self._pk(ref))

    def add_folder(self, path: str, account: str = "iCloud") -> str:
        """Make a folder, with those around it, and return its identifier."""
        with self.transaction():
            return str(self.sql(f"SELECT ZIDENTIFIER FROM {OBJECTS} WHERE Z_PK = ?", self._folder(path, account))[0][0])

    def set_body(self, ref: str, blob: bytes | None) -> None:
        """Store any bytes as a note's body."""
        self.sql("UPDATE ZICNOTEDATA SET ZDATA = ?, Z_OPT = Z_OPT + 1 WHERE ZNOTE = ?", blob, self._pk(ref))

    def update(self, ref: str, **columns: object) -> None:
        """Set columns of the row with that ref or identifier."""
        self.set_row(OBJECTS, self._pk(ref), **columns)

    def _insert(self, entity: str, **columns: object) -> int:
        return self.add_row(OBJECTS, **{"Z_ENT": self._entities[entity], "Z_OPT": 1, "ZMARKEDFORDELETION": 0} | columns)

    def _pk(self, ref: str) -> int:
        if pk := self.find_row(OBJECTS, ZIDENTIFIER=ref.removeprefix(f"{SURFACE}:")):
            return pk
        raise KeyError(ref)

    def _account(self, name: str) -> int:
        if (name, "") not in self._folders:
            found = self.find_row(OBJECTS, Z_ENT=self._entities["ICAccount"], ZNAME=name)
            self._folders[name, ""] = found or self._add_account(name)
        return self._folders[name, ""]

    def _add_account(self, name: str) -> int:
        local = name == LOCAL_ACCOUNT
        identifier, suffix = ("LocalAccount", "LocalAccount") if local else (_identifier(), "CloudKit")
        pk = self._insert("ICAccount", ZIDENTIFIER=identifier, ZNAME=name, ZACCOUNTTYPE=3 if local else 1)
        add = partial(self._insert, "ICFolder", ZOWNER=pk)
        add(ZIDENTIFIER=f"{DEFAULT_PREFIX}-{suffix}", ZTITLE2="Notes", ZFOLDERTYPE=0)
        add(ZIDENTIFIER=f"{TRASH_PREFIX}-{suffix}", ZTITLE2="Recently Deleted", ZFOLDERTYPE=TRASH_FOLDER_TYPE)
        return pk

    def _account_of(self, note: int, column: str) -> str:
        rows = self.sql(
            f"""SELECT account.{column} FROM {OBJECTS} note JOIN {OBJECTS} folder ON folder.Z_PK = note.ZFOLDER
                JOIN {OBJECTS} account ON account.Z_PK = folder.ZOWNER WHERE note.Z_PK = ?""",
            note,
        )
        return str(rows[0][0])

    def _folder(self, path: str, account: str) -> int:
        if (account, path) not in self._folders:
            outer, _, name = path.rpartition("/")
            owner, parent = self._account(account), self._folder(outer, account) if outer else None
            row = {"ZTITLE2": name, "ZOWNER": owner, "ZPARENT": parent}
            pk = self.find_row(OBJECTS, Z_ENT=self._entities["ICFolder"], **row)
            self._folders[account, path] = pk or self._insert(
                "ICFolder", ZIDENTIFIER=_identifier(), ZFOLDERTYPE=0, **row
            )
        return self._folders[account, path]

    def _body_runs(self, note: int, body: str, plain: bool) -> list[Run]:
        return [Run(body)] if plain or not body else parse_markdown(body, partial(self._add_embed, note))

    def _add_embed(self, note: int, uti: str, columns: Fields) -> Embed:
        embed = Embed(_identifier(), uti)
        if uti.startswith(INLINE_UTI):
            self._insert("ICInlineAttachment", ZIDENTIFIER=embed.id, ZNOTE1=note, ZTYPEUTI1=uti, **columns)
        else:
            self._insert("ICAttachment", ZIDENTIFIER=embed.id, ZNOTE=note, ZTYPEUTI=uti, **columns)
        return embed

    def _attach(self, note: int, attachments: Sequence[Attached], parent: int | None = None) -> list[Run]:
        runs = []
        for each in attachments:
            columns: Fields = {
                "ZTITLE": each.name or None,
                "ZURLSTRING": each.url,
                "ZOCRSUMMARY": each.ocr,
                "ZHANDWRITINGSUMMARY": each.handwriting,
                "ZMERGEABLEDATA1": encode_transcript(each.transcript) if each.transcript else None,
                "ZFILESIZE": len(each.data or b""),
                "ZMEDIA": self._add_media(note, each) if each.name and not each.url else None,
                "ZPARENTATTACHMENT": parent,
            }
            embed = self._add_embed(note, each.uti, columns)
            self._attach(note, each.parts, self._pk(embed.id))
            runs += [Run("\n"), Run(OBJECT, Style(embed=embed))]
        return runs

    def _add_media(self, note: int, attached: Attached) -> int:
        identifier, generation = _identifier(), f"1_{_identifier()}"
        if attached.data is not None:
            folder = self.path.parent / "Accounts" / self._account_of(note, "ZIDENTIFIER") / "Media" / identifier
            (folder / generation).mkdir(parents=True)
            (folder / generation / Path(attached.name).name).write_bytes(attached.data)
        return self._insert("ICMedia", ZIDENTIFIER=identifier, ZGENERATION1=generation, ZFILENAME=attached.name)

    def _write(self, note: int, runs: Sequence[Run], title: str) -> None:
        """Store a body, and the title and preview that Notes derives from it."""
        first, _, rest = "".join(map(self._shown, runs)).strip().partition("\n")
        if len(first) > TITLE_CHARS:
            first = first[:TITLE_CHARS].rsplit(" ", 1)[0] + "…"
        body = self.find_row("ZICNOTEDATA", ZNOTE=note) or self.add_row("ZICNOTEDATA", Z_OPT=0, ZNOTE=note)
        self.set_row("ZICNOTEDATA", body, ZDATA=encode_body(runs))
        snippet = rest.strip().partition("\n")[0][:SNIPPET_CHARS]
        self.set_row(
            OBJECTS, note, ZNOTEDATA=body, ZTITLE1=title or first.strip() or "New Note", ZSNIPPET=snippet or None
        )

    def _shown(self, run: Run) -> str:
        if not run.style.embed:
            return run.text
        return self.value(f"SELECT ZALTTEXT FROM {OBJECTS} WHERE ZIDENTIFIER = ?", run.style.embed.id) or ""


def _schema() -> str:
    columns = ", ".join(f"{name} {kind}" for kind, names in COLUMNS.items() for name in names.split())
    indexed = [("ZICNOTEDATA", "ZNOTE"), *((OBJECTS, name) for name in INDEXED.split())]
    return f"""
        CREATE TABLE {OBJECTS} (Z_PK INTEGER PRIMARY KEY, {columns});
        CREATE TABLE ZICNOTEDATA (Z_PK INTEGER PRIMARY KEY, Z_OPT INTEGER, ZNOTE INTEGER, ZCRYPTOTAG BLOB, ZDATA BLOB);
        CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME VARCHAR);
        CREATE TABLE Z_METADATA (Z_VERSION INTEGER PRIMARY KEY, Z_UUID VARCHAR);
    """ + "".join(f"CREATE INDEX {table}_{column}_INDEX ON {table} ({column});" for table, column in indexed)


def _identifier() -> str:
    return str(uuid4()).upper()


def _stored(moment: datetime | None) -> float:
    return to_apple_time(moment or datetime.now(UTC))


def _title_runs(title: str) -> list[Run]:
    return [Run(f"{title}\n", TITLE_STYLE)] if title else []


def _split_first_line(runs: Sequence[Run]) -> tuple[list[Run], list[Run]]:
    for index, (text, style) in enumerate(runs):
        head, newline, tail = text.partition("\n")
        if newline:
            return [*runs[:index], Run(head + newline, style)], [Run(tail, style), *runs[index + 1 :]]
    return [*runs, Run("\n")], []
