"""Photos' own search index, which alone has the labels and the text that it found in pictures."""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Collection, Sequence
from pathlib import Path

from pomona.api import IN_LIST, IndexMode, Store, file_stamp, json_list, one_line
from pomona_photos.decoders import decode_lexemes, uuid_halves, uuid_of
from pomona_photos.models import Recognised

WHAT = "Photos' index of labels and detected text"
# The field of `Recognised` that each category fills. Labels include activities and venues; 2024 is before macOS 13.
PSI_FIELDS = {1500: "labels", 2024: "labels", 1600: "labels", 1700: "labels", 1203: "text", 5: "city"}
LEO_FIELDS = {4000: "labels", 4090: "labels", 2220: "labels", 4120: "text", 2090: "city"}
IDENTITY_DOCUMENTS = (4130, 11000, 11010)

# Never the table `prefix`: only Apple's SQLite has its tokenizer.
_PSI_WORDS = f"SELECT rowid, category, CAST(content_string AS TEXT) FROM groups WHERE rowid {IN_LIST}"
_LEO_WORDS = f"SELECT lexeme_id, category, CAST(content AS TEXT) FROM lexicon WHERE type = 1 AND lexeme_id {IN_LIST}"
_PLACEHOLDER = re.compile(r"PG[A-Z]\w*SearchableText")


class SearchIndex:
    """`leo.sqlite` from macOS 27 on, and `psi.sqlite` before. An upgraded library can have both."""

    def __init__(self, library: Path, mode: IndexMode) -> None:
        folder = library / "database/search"
        psi = {"ga": ["groupid", "assetid"], "groups": ["category", "content_string"], "assets": ["uuid_0", "uuid_1"]}
        leo = {"items": ["identifier", "type", "lexeme_ids"], "lexicon": ["lexeme_id", "type", "category", "content"]}
        self.psi = Store(folder / "psi.sqlite", WHAT, required=psi, mode=mode)
        self.leo = Store(folder / "leo.sqlite", WHAT, required=leo, mode=mode)

    @property
    def store(self) -> Store:
        return self.leo if file_stamp(self.leo.path) else self.psi

    def revisions(self) -> dict[str, int]:
        """For each photo that it knows, a number that changes with its words."""
        store = self.store
        return store.cached("revisions", self._leo_revisions if store is self.leo else self._psi_revisions)

    def read(self, ids: Collection[str]) -> dict[str, Recognised]:
        store = self.store
        fields, sql = (LEO_FIELDS, _LEO_WORDS) if store is self.leo else (PSI_FIELDS, _PSI_WORDS)
        numbers = self._leo(ids) if store is self.leo else self._psi(ids)
        words: dict[int, tuple[int, str]] = {}  # most are shared by many photos, and so are decoded once
        for number, category, content in store.query(sql, [json_list(set[int]().union(*numbers.values()))]):
            word = one_line((content or "").replace("\0", ""))
            if word and category not in IDENTITY_DOCUMENTS and not _PLACEHOLDER.fullmatch(word):
                words[number] = category, word
        found = {uuid: Recognised() for uuid in numbers}
        for uuid, seen in found.items():
            for category, word in filter(None, map(words.get, numbers[uuid])):
                if category in fields:
                    getattr(seen, fields[category]).append(word)
                else:
                    seen.unread_categories.add(category)
        return found

    def _psi_revisions(self) -> dict[str, int]:
        rows = self.psi.query(
            """SELECT uuid_0, uuid_1, (SELECT total(groupid * (groupid + 1.0)) FROM ga WHERE assetid = assets.rowid)
               FROM assets WHERE typeof(uuid_0) = 'integer' AND typeof(uuid_1) = 'integer'"""
        )
        return {uuid_of(low, high): hash(total) for low, high, total in rows}

    def _leo_revisions(self) -> dict[str, int]:
        rows = self.leo.query("SELECT identifier, CAST(lexeme_ids AS BLOB) FROM items WHERE type = 1")
        return {uuid: zlib.crc32(blob or b"") for uuid, blob in rows}

    def _psi(self, ids: Collection[str]) -> dict[str, Sequence[int]]:
        rows = self.psi.query(
            """SELECT json_extract(value, '$[0]'),
                      (SELECT json_group_array(groupid) FROM ga WHERE assetid = assets.rowid)
               FROM json_each(?)
               CROSS JOIN assets ON uuid_0 = json_extract(value, '$[1]') AND uuid_1 = json_extract(value, '$[2]')""",
            [json_list([uuid, *uuid_halves(uuid)] for uuid in ids)],
        )
        return {uuid: json.loads(numbers) for uuid, numbers in rows}

    def _leo(self, ids: Collection[str]) -> dict[str, Sequence[int]]:
        sql = f"SELECT identifier, CAST(lexeme_ids AS BLOB) FROM items WHERE type = 1 AND identifier {IN_LIST}"
        return {uuid: decode_lexemes(blob or b"") for uuid, blob in self.leo.query(sql, [json_list(ids)])}
