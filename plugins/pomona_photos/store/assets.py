"""Photos.sqlite. Every query on photos goes through `_shown`, which leaves out the hidden and the deleted."""

from __future__ import annotations

import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import timedelta, timezone
from pathlib import Path
from typing import get_args

from pomona.api import DateRange, Entry, IndexMode, Selection, Store, Table, from_apple_time, json_list, name_handle
from pomona_photos.decoders import decode_place
from pomona_photos.models import ALL_PHOTOS, Album, Kind, Photo, Recognised
from pomona_photos.store.recognised import IN_LIST

REQUIRED = {
    "ZASSET": ["Z_PK", "ZUUID", "ZDATECREATED", "ZHIDDEN", "ZTRASHEDSTATE"],
    "ZADDITIONALASSETATTRIBUTES": ["Z_PK", "ZASSET"],
    "ZGENERICALBUM": ["Z_PK", "ZUUID", "ZKIND", "ZTITLE"],
    "Z_PRIMARYKEY": ["Z_ENT", "Z_NAME"],
}
ALBUM, SHARED_ALBUM, FOLDER = 2, 1505, 4000
VIDEO, SCREENSHOT, NOT_SHOWN = 1, 10, 2
FROM_OTHERS = (4, 12)
"""Of `ZSAVEDASSETTYPE`: a shared album's, and Shared with You."""
SECONDS_A_DAY = 86_400

_NEWEST_FIRST = "ORDER BY a.ZDATECREATED DESC, a.Z_PK DESC"


@dataclass(frozen=True)
class Wanted:
    selection: Selection
    dates: DateRange = field(default_factory=DateRange)
    people: Collection[str] | None = None
    """Any of these names."""
    kind: Kind | None = None
    favorites: bool = False


class Assets(Store):
    def __init__(self, library: Path, mode: IndexMode) -> None:
        super().__init__(library / "database/Photos.sqlite", "the Photos library", required=REQUIRED, mode=mode)
        self._assets = Table(self, "ZASSET", "a")
        self._attributes = Table(self, "ZADDITIONALASSETATTRIBUTES", "x")

    def albums(self) -> dict[int, Album]:
        """Albums and their folders, by row number."""
        return self.cached("albums", self._read_albums)

    def people(self) -> dict[int, str]:
        """Those who have a name, by row number. Some may be only in hidden photos: never show this."""
        person = Table(self, "ZPERSON")
        fields, named = "Z_PK ZFULLNAME:text", f"{person.field('ZFULLNAME:text')} != ''"
        return self.cached("people", lambda: {row[0]: row[1] for row in person.rows(fields, named)})

    def entries(self, recognised: Mapping[str, int]) -> Iterator[Entry]:
        # Naming a face, or renaming a keyword or an album, changes no row of the photo.
        columns = f"""a.Z_PK, a.ZUUID, a.ZDATECREATED, {self._assets.fields("Z_OPT ZFAVORITE")},
            {self._attributes.fields("Z_OPT ZTITLE")}, d.ZLONGDESCRIPTION"""
        albums, keywords, people = self._albums_of(), self._keywords_of(), self._people_of()
        for number, uuid, *state in self.query(f"SELECT {columns} FROM {self._joined} {_NEWEST_FIRST}"):
            its = albums.get(number, ())
            state += [album.name for album in its], keywords.get(number), people.get(number), recognised.get(uuid)
            yield Entry(uuid, str(zlib.crc32(ascii(state).encode())), (*(album.id for album in its), ALL_PHOTOS))

    def photos(self, ids: Collection[str], recognised: Mapping[str, Recognised]) -> dict[str, Photo]:
        asset = self._assets.fields(
            "Z_PK ZUUID ZDATECREATED:number ZFAVORITE:int ZSAVEDASSETTYPE:int ZWIDTH:int ZHEIGHT:int ZDURATION:number "
            "ZLATITUDE:number ZLONGITUDE:number ZDIRECTORY:text ZFILENAME:text ZADJUSTMENTSSTATE|ZHASADJUSTMENTS:int"
        )
        more = self._attributes.fields(
            "ZTITLE:text ZORIGINALFILENAME:text ZTIMEZONEOFFSET:number ZREVERSELOCATIONDATA:blob"
        )
        sql = f"""SELECT {asset}, {more}, d.ZLONGDESCRIPTION, {self._kind} AS kind
                  FROM {self._joined} AND a.ZUUID {IN_LIST}"""
        rows = self.query(sql, [json_list(ids)])
        numbers = [row["Z_PK"] for row in rows]
        albums, keywords, people = self._albums_of(numbers), self._keywords_of(numbers), self._people_of(numbers)
        return {
            row["ZUUID"]: _photo(
                row, albums[number], keywords[number], people[number], recognised.get(row["ZUUID"]) or Recognised()
            )
            for number, row in zip(numbers, rows, strict=True)
        }

    def ids(self, wanted: Wanted, page: str = "") -> list[str]:
        """Newest first."""
        where, parameters = self._where(wanted)
        sql = f"SELECT a.ZUUID FROM ZASSET a WHERE {where} {_NEWEST_FIRST} {page}"
        return [row[0] for row in self.query(sql, parameters)]

    def count(self, wanted: Wanted) -> int:
        where, parameters = self._where(wanted)
        return int(self.query(f"SELECT count(*) FROM ZASSET a WHERE {where}", parameters)[0][0])

    def album_sizes(self, selection: Selection) -> dict[int, int]:
        where, parameters = self._where(Wanted(selection))
        sql = (
            f"SELECT album, count(*) FROM {self._members} JOIN ZASSET a ON a.Z_PK = asset WHERE {where} GROUP BY album"
        )
        return {row[0]: row[1] for row in self.query(sql, parameters)}

    @property
    def _shown(self) -> str:
        return f"""IFNULL(a.ZHIDDEN, 0) = 0 AND IFNULL(a.ZTRASHEDSTATE, 0) = 0 AND typeof(a.ZUUID) = 'text'
            AND a.ZUUID != '' AND {self._assets.field("ZVISIBILITYSTATE:int")} != {NOT_SHOWN}"""

    @property
    def _joined(self) -> str:
        captions = Table(self, "ZASSETDESCRIPTION").view("Z_PK ZLONGDESCRIPTION")
        return f"""ZASSET a LEFT JOIN ZADDITIONALASSETATTRIBUTES x ON x.ZASSET = a.Z_PK
            LEFT JOIN {captions} d ON d.Z_PK = {self._attributes.field("ZASSETDESCRIPTION")} WHERE {self._shown}"""

    @property
    def _kind(self) -> str:
        photo, screenshot, video = get_args(Kind)
        return f"""CASE WHEN {self._assets.field("ZKIND")} = {VIDEO} THEN '{video}'
            WHEN {self._assets.field("ZKINDSUBTYPE")} = {SCREENSHOT} THEN '{screenshot}' ELSE '{photo}' END"""

    @property
    def _members(self) -> str:
        """A link table is named after its entities' numbers, which change with macOS."""
        album, asset = self.entities().get("Album"), self.entities().get("Asset", 3)
        table, columns = Table(self, f"Z_{album}ASSETS"), {"album": f"Z_{album}ALBUMS", "asset": f"Z_{asset}ASSETS"}
        if not table.has(*columns.values()):  # to go on would show the photos of an excluded album
            raise self.unknown_schema("it does not say which photos are in an album")
        return table.view(**columns)

    @property
    def _faces(self) -> str:
        return Table(self, "ZDETECTEDFACE").view(asset="ZASSETFORFACE|ZASSET", person="ZPERSONFORFACE|ZPERSON")

    def _where(self, wanted: Wanted) -> tuple[str, list[object]]:
        selection = wanted.selection
        clauses = [self._shown, "0" if ALL_PHOTOS in selection.exclude else "1"]
        parameters: list[object] = []

        def require(condition: str, *values: object) -> None:
            clauses.append(condition)
            parameters.extend(values)

        def in_albums(ids: Collection[str], test: str) -> None:
            numbers = json_list(number for number, album in self.albums().items() if album.id in ids)
            require(
                f"a.Z_PK {test} (SELECT asset FROM {self._members} WHERE asset NOT NULL AND album {IN_LIST})", numbers
            )

        def showing(names: Collection[str], test: str) -> None:
            numbers = json_list(number for number, name in self.people().items() if name in names)
            require(
                f"a.Z_PK {test} (SELECT asset FROM {self._faces} WHERE asset NOT NULL AND person {IN_LIST})", numbers
            )

        if selection.include is not None and ALL_PHOTOS not in selection.include:
            in_albums(selection.include, "IN")
        if selection.exclude:
            in_albums(selection.exclude, "NOT IN")
        if excluded := selection.exclude_people:
            showing({name for name in self.people().values() if name_handle(name) in excluded}, "NOT IN")
        if wanted.people is not None:
            showing(wanted.people, "IN")
        if wanted.dates:
            require("a.ZDATECREATED >= ? AND a.ZDATECREATED < ?", *wanted.dates.apple())
        if wanted.kind:
            require(f"{self._kind} = ?", wanted.kind)
        if wanted.favorites:
            require(self._assets.field("ZFAVORITE:int"))
        return " AND ".join(clauses), parameters

    def _read_albums(self) -> dict[int, Album]:
        fields = "Z_PK ZUUID:text ZKIND ZTITLE:text ZPARENTFOLDER ZTRASHEDSTATE:int"
        where = f"ZKIND IN ({ALBUM}, {SHARED_ALBUM}, {FOLDER})"
        rows = {row["Z_PK"]: row for row in Table(self, "ZGENERICALBUM").rows(fields, where)}
        albums = {}
        for number, row in rows.items():
            lineage = [row]
            while (parent := rows.get(lineage[0]["ZPARENTFOLDER"])) and parent not in lineage:
                lineage.insert(0, parent)
            if not any(each["ZTRASHEDSTATE"] for each in lineage):
                names = [each["ZTITLE"] or "Untitled" for each in lineage]
                albums[number] = Album(
                    id=row["ZUUID"] or str(number),
                    name=names[-1],
                    path="/".join(names),
                    parent=lineage[-2]["ZUUID"] if lineage[1:] else None,
                    number=number,
                    kind="album" if row["ZKIND"] == ALBUM else "folder" if row["ZKIND"] == FOLDER else "shared album",
                )
        return albums

    def _albums_of(self, numbers: Collection[int] | None = None) -> dict[int, list[Album]]:
        albums = self.albums()
        found: dict[int, list[Album]] = defaultdict(list)
        for asset, album in self._links(f"SELECT asset, album FROM {self._members} WHERE 1", numbers):
            if album in albums:
                found[asset].append(albums[album])
        return found

    def _people_of(self, numbers: Collection[int] | None = None) -> dict[int, list[str]]:
        people = self.people()
        found: dict[int, list[str]] = defaultdict(list)
        for asset, person in self._links(f"SELECT asset, person FROM {self._faces} WHERE person NOT NULL", numbers):
            if person in people:
                found[asset].append(people[person])
        return found

    def _keywords_of(self, numbers: Collection[int] | None = None) -> dict[int, list[str]]:
        keyword, owner = self.entities().get("Keyword"), self.entities().get("AdditionalAssetAttributes", 1)
        links = Table(self, f"Z_{owner}KEYWORDS").view(owner=f"Z_{owner}ASSETATTRIBUTES", word=f"Z_{keyword}KEYWORDS")
        sql = f"""SELECT x.ZASSET AS asset, k.ZTITLE FROM ZADDITIONALASSETATTRIBUTES x JOIN {links} ON owner = x.Z_PK
                  JOIN {Table(self, "ZKEYWORD").view("Z_PK ZTITLE:text")} k ON k.Z_PK = word WHERE k.ZTITLE != ''"""
        found: dict[int, list[str]] = defaultdict(list)
        for asset, title in self._links(sql, numbers):
            found[asset].append(title)
        return found

    def _links(self, sql: str, numbers: Collection[int] | None) -> list[sqlite3.Row]:
        """For these photos or for all, and in the same order either way."""
        if numbers is None:
            return self.query(f"{sql} ORDER BY 1, 2")
        return self.query(f"{sql} AND asset {IN_LIST} ORDER BY 1, 2", [json_list(numbers)])


def _photo(row: sqlite3.Row, albums: list[Album], keywords: list[str], people: list[str], seen: Recognised) -> Photo:
    taken, offset = from_apple_time(row["ZDATECREATED"]), row["ZTIMEZONEOFFSET"]
    if taken and offset is not None and abs(offset) < SECONDS_A_DAY:
        taken = taken.astimezone(timezone(timedelta(seconds=int(offset)), "where taken"))
    latitude, longitude = row["ZLATITUDE"], row["ZLONGITUDE"]
    located = latitude is not None and longitude is not None and abs(latitude) <= 90  # -180 stands for none
    return Photo(
        id=row["ZUUID"],
        kind=row["kind"],
        title=row["ZTITLE"].strip(),
        caption=str(row["ZLONGDESCRIPTION"] or "").strip(),
        file_name=row["ZORIGINALFILENAME"] or row["ZFILENAME"],
        taken=taken,
        favorite=bool(row["ZFAVORITE"]),
        edited=bool(row["ZADJUSTMENTSSTATE"]),
        own=row["ZSAVEDASSETTYPE"] not in FROM_OTHERS,
        size=(row["ZWIDTH"], row["ZHEIGHT"]),
        seconds=row["ZDURATION"] or 0.0,
        position=(latitude, longitude) if located else None,
        place=decode_place(row["ZREVERSELOCATIONDATA"]) if row["ZREVERSELOCATIONDATA"] else None,
        albums=tuple(album.id for album in albums),
        keywords=tuple(keywords),
        people=tuple(dict.fromkeys(people)),
        recognised=seen,
        original=f"{row['ZDIRECTORY']}/{row['ZFILENAME']}",
    )
