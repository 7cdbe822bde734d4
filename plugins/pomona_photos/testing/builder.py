"""Writes a Photos library as one release of macOS does."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from pomona.api import to_apple_time
from pomona.testing import StoreBuilder
from pomona_photos.decoders import uuid_halves
from pomona_photos.store.assets import ALBUM, FOLDER
from pomona_photos.store.files import DEFAULT_LIBRARY
from pomona_photos.testing.encoders import encode_place

ENTITIES = {13: (28, 40), 14: (29, 41), 15: (30, 47), 26: (33, 52), 27: (34, 53)}
"""The numbers of `Album` and `Keyword` in each release."""
PSI = """CREATE TABLE groups (category INT2, content_string TEXT);
    CREATE TABLE assets (uuid_0 INT, uuid_1 INT, UNIQUE (uuid_0, uuid_1));
    CREATE TABLE ga (groupid INT, assetid INT, PRIMARY KEY (groupid, assetid));
    CREATE INDEX ga_assetid ON ga (assetid, groupid);"""
LEO = """CREATE TABLE items (identifier TEXT, type INT, lexeme_ids BLOB);
    CREATE TABLE lexicon (lexeme_id INTEGER PRIMARY KEY, type INT, category INT, content TEXT);"""


class PhotosBuilder(StoreBuilder):
    """`index` writes the search index. `batch` makes many changes of both stores one commit."""

    def __init__(self, home: Path, macos: int = 15, library: str = DEFAULT_LIBRARY) -> None:
        self.library = home / library
        super().__init__(self.library / "database/Photos.sqlite")
        self._album, self._keyword = ENTITIES[macos]
        self._face, self._leo = "FORFACE" if macos >= 14 else "", macos >= 27
        self._words: dict[tuple[int, str], int] = {}
        schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
        edited = "ZADJUSTMENTSSTATE" if macos >= 15 else "ZHASADJUSTMENTS"
        self.create(
            schema.format(album=self._album, keyword=self._keyword, face=self._face, edited=edited),
            {"AdditionalAssetAttributes": 1, "Asset": 3, "Album": self._album, "Keyword": self._keyword},
        )
        self.index = StoreBuilder(self.library / "database/search" / ("leo.sqlite" if self._leo else "psi.sqlite"))
        self.index.create(LEO if self._leo else PSI)

    @contextmanager
    def batch(self) -> Iterator[None]:
        with self.transaction(), self.index.transaction():
            yield

    def photo(
        self,
        title: str | None = None,
        *,
        taken: datetime | None = None,
        caption: str | None = None,
        name: str | None = None,
        albums: Sequence[str] = (),
        keywords: Sequence[str] = (),
        people: Sequence[str] = (),
        place: Sequence[str] | bytes = (),
        labels: Sequence[str] = (),
        text: str = "",
        picture: bytes | None = None,
        **columns: object,
    ) -> str:
        """Add one, and return its ref. `columns` are those of `ZASSET`, such as `ZHIDDEN=1`."""
        uuid, taken = str(uuid4()).upper(), taken or datetime.now(UTC)
        with self.batch():
            row = {"ZDATECREATED": to_apple_time(taken), "ZDIRECTORY": uuid[0], "ZFILENAME": f"{uuid}.jpeg"}
            asset = self.add_row("ZASSET", ZUUID=uuid, **row | columns)
            attributes = self.add_row(
                "ZADDITIONALASSETATTRIBUTES",
                Z_PK=asset + 1000,  # in a real library the two numbers differ too
                ZASSET=asset,
                ZTITLE=title,
                ZORIGINALFILENAME=name or f"IMG_{asset % 10_000:04}.HEIC",
                ZTIMEZONEOFFSET=int(offset.total_seconds()) if (offset := taken.utcoffset()) else 0,
                ZASSETDESCRIPTION=caption and self.add_row("ZASSETDESCRIPTION", ZLONGDESCRIPTION=caption),
                ZREVERSELOCATIONDATA=place if isinstance(place, bytes) else encode_place(place) if place else None,
            )
            for path in albums:
                self.sql(f"INSERT INTO Z_{self._album}ASSETS VALUES (?, ?)", self.album(path), asset)
            for word in keywords:
                self.sql("INSERT INTO Z_1KEYWORDS VALUES (?, ?)", attributes, self._shared("ZKEYWORD", ZTITLE=word))
            for each in people:
                self.sql(
                    "INSERT INTO ZDETECTEDFACE VALUES (NULL, ?, ?)", asset, self._shared("ZPERSON", ZFULLNAME=each)
                )
            if labels or text:
                self.recognise(uuid, {4000 if self._leo else 1500: labels, 4120 if self._leo else 1203: text.split()})
        if picture:
            self.file(uuid, "resources/derivatives/{X}/{UUID}_1_105_c.jpeg", picture)
        return f"photos:{uuid}"

    def album(self, path: str, kind: int = ALBUM) -> int:
        """The row of `Folder/Album`, which is made if it is new."""
        folder, _, name = path.rpartition("/")
        row = {"ZTITLE": name, "ZPARENTFOLDER": self.album(folder, FOLDER) if folder else None}
        found = self.find_row("ZGENERICALBUM", **row)
        return found or self.add_row("ZGENERICALBUM", ZUUID=str(uuid4()).upper(), ZKIND=kind, **row)

    def change(self, ref: str, **columns: object) -> None:
        self.set_row("ZASSET", self.find_row("ZASSET", ZUUID=ref.removeprefix("photos:")) or 0, **columns)

    def recognise(self, ref: str, words: Mapping[int, Sequence[str]]) -> None:
        """Enter a photo that is not yet in the search index, with its words by category."""
        uuid, index = ref.removeprefix("photos:"), self.index
        with index.transaction() as db:
            numbers = [self._word(category, word) for category, each in words.items() for word in dict.fromkeys(each)]
            if self._leo:
                index.add_row("items", identifier=uuid, type=1, lexeme_ids=struct.pack(f"<{len(numbers)}I", *numbers))
            else:
                asset = db.execute("INSERT INTO assets VALUES (?, ?)", uuid_halves(uuid)).lastrowid
                db.executemany("INSERT INTO ga VALUES (?, ?)", [(number, asset) for number in numbers])

    def file(self, ref: str, pattern: str, content: bytes) -> Path:
        """Write one of a photo's files. In `pattern`, `{X}` is the first character of `{UUID}`."""
        uuid = ref.removeprefix("photos:")
        path = self.library / pattern.format(X=uuid[0], UUID=uuid)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def _shared(self, table: str, **columns: object) -> int:
        return self.find_row(table, **columns) or self.add_row(table, **columns)

    def _word(self, category: int, word: str) -> int:
        if (category, word) not in self._words:
            self._words[category, word] = (
                self.index.add_row("lexicon", type=1, category=category, content=word)
                if self._leo
                else self.index.add_row("groups", category=category, content_string=f"{word}\0")
            )
        return self._words[category, word]
