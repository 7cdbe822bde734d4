"""Photos.sqlite. Every query on photos goes through `_shown`, which leaves out the hidden and the deleted."""

from __future__ import annotations

import sqlite3
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from datetime import timedelta, timezone
from pathlib import Path
from typing import NamedTuple

from pomona.api import (
    IN_LIST,
    DateRange,
    Entry,
    IndexMode,
    Selection,
    Store,
    Table,
    from_apple_time,
    json_list,
    lineage,
    name_handle,
)
from pomona_photos.decoders import decode_place
from pomona_photos.models import ALL_PHOTOS, Album, Kind, Photo, Recognised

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
_Links = tuple[list[Album], list[str], list[str]]
"""A photo's albums, keywords and people."""


class Wanted(NamedTuple):
    selection: Selection
    dates: DateRange | None = None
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
        columns = f"{self._assets.fields('Z_OPT ZFAVORITE ZDATECREATED')}, {self._attributes.fields('Z_OPT ZTITLE')}"
        sql, links = f"SELECT a.Z_PK, a.ZUUID, {columns}, d.ZLONGDESCRIPTION FROM {self._joined}", self._links(None)
        for number, uuid, *state in self.query(f"{sql} {_NEWEST_FIRST}"):
            albums, *names = links(number)
            revision = zlib.crc32(ascii([state, names, [each.name for each in albums], recognised.get(uuid)]).encode())
            yield Entry(uuid, str(revision), (*(each.id for each in albums), ALL_PHOTOS))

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
        links = self._links([row["Z_PK"] for row in rows])
        return {row["ZUUID"]: _photo(row, links(row["Z_PK"]), recognised.get(row["ZUUID"])) for row in rows}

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
        sql = f"SELECT other, count(*) FROM ({self._members}) JOIN ZASSET a ON a.Z_PK = owner WHERE {where} GROUP BY 1"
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
        return f"""CASE WHEN {self._assets.field("ZKIND")} = {VIDEO} THEN 'video'
            WHEN {self._assets.field("ZKINDSUBTYPE")} = {SCREENSHOT} THEN 'screenshot' ELSE 'photo' END"""

    @property
    def _members(self) -> str:
        """A link table is named after its entities' numbers, which change with macOS."""
        album, asset = self.entities().get("Album"), self.entities().get("Asset", 3)
        table, columns = Table(self, f"Z_{album}ASSETS"), {"owner": f"Z_{asset}ASSETS", "other": f"Z_{album}ALBUMS"}
        if not table.has(*columns.values()):  # to go on would show the photos of an excluded album
            raise self.unknown_schema("it does not say which photos are in an album")
        return f"SELECT * FROM {table.view(**columns)}"

    @property
    def _faces(self) -> str:
        faces = Table(self, "ZDETECTEDFACE").view(owner="ZASSETFORFACE|ZASSET", other="ZPERSONFORFACE|ZPERSON")
        return f"SELECT * FROM {faces} WHERE other NOT NULL"

    def _where(self, wanted: Wanted) -> tuple[str, tuple[object, ...]]:
        def tied(links: str, numbers: Iterable[int]) -> str:
            return f"a.Z_PK IN (SELECT owner FROM ({links}) WHERE owner AND other IN ({', '.join(map(str, numbers))}))"

        def in_albums(ids: Collection[str]) -> str:
            numbers = (number for number, album in self.albums().items() if album.id in ids)
            return "1" if ALL_PHOTOS in ids else tied(self._members, numbers)

        def showing(test: Callable[[str], bool]) -> str:
            return tied(self._faces, (number for number, name in self.people().items() if test(name)))

        selection, dates, people, kind, favorites = wanted
        excluded = selection.exclude_people
        clauses = [
            self._shown,
            "" if selection.include is None else in_albums(selection.include),
            f"NOT {in_albums(selection.exclude)}" if selection.exclude else "",
            f"NOT {showing(lambda name: name_handle(name) in excluded)}" if excluded else "",
            "" if people is None else showing(people.__contains__),
            self._assets.field("ZFAVORITE:int") if favorites else "",
            "a.ZDATECREATED >= ? AND a.ZDATECREATED < ?" if dates else "",
            f"{self._kind} = ?" if kind else "",
        ]
        return " AND ".join(filter(None, clauses)), (*(dates.apple() if dates else ()), *([kind] if kind else ()))

    def _read_albums(self) -> dict[int, Album]:
        fields = "Z_PK ZUUID:text ZKIND ZTITLE:text ZPARENTFOLDER ZTRASHEDSTATE:int"
        where = f"ZKIND IN ({ALBUM}, {SHARED_ALBUM}, {FOLDER})"
        rows = {row["Z_PK"]: row for row in Table(self, "ZGENERICALBUM").rows(fields, where)}
        albums = {}
        for number, row in rows.items():
            chain = [rows[each] for each in lineage(number, rows, lambda each: each["ZPARENTFOLDER"])]
            if not any(each["ZTRASHEDSTATE"] for each in chain):
                names = [each["ZTITLE"] or "Untitled" for each in chain]
                albums[number] = Album(
                    id=row["ZUUID"] or str(number),
                    name=names[0],
                    path="/".join(reversed(names)),
                    parent=chain[1]["ZUUID"] if chain[1:] else None,
                    number=number,
                    kind="album" if row["ZKIND"] == ALBUM else "folder" if row["ZKIND"] == FOLDER else "shared album",
                )
        return albums

    def _links(self, numbers: Collection[int] | None) -> Callable[[int], _Links]:
        """What is tied to each of these photos, or of all. Naming a face, say, changes no row of the photo itself."""
        keyword, x = self.entities().get("Keyword"), self.entities().get("AdditionalAssetAttributes", 1)
        tags = Table(self, f"Z_{x}KEYWORDS").view(tagged=f"Z_{x}ASSETATTRIBUTES", word=f"Z_{keyword}KEYWORDS")
        sql = f"""SELECT x.ZASSET AS owner, k.ZTITLE FROM ZADDITIONALASSETATTRIBUTES x JOIN {tags} ON tagged = x.Z_PK
                  JOIN {Table(self, "ZKEYWORD").view("Z_PK ZTITLE:text")} k ON k.Z_PK = word WHERE k.ZTITLE != ''"""
        members, keywords, faces = (self.grouped(each, numbers) for each in (self._members, sql, self._faces))
        albums, people = self.albums(), self.people()
        return lambda number: (
            [albums[each] for each in members.get(number, ()) if each in albums],
            keywords.get(number, []),
            [people[each] for each in faces.get(number, ()) if each in people],
        )


def _photo(row: sqlite3.Row, links: _Links, seen: Recognised | None) -> Photo:
    albums, keywords, people = links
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
        albums=tuple(albums),
        keywords=tuple(keywords),
        people=tuple(dict.fromkeys(people)),
        recognised=seen or Recognised(),
        original=f"{row['ZDIRECTORY']}/{row['ZFILENAME']}",
    )
