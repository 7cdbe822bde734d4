"""Writes a Voice Memos store and its audio files."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from pomona.api import to_apple_time
from pomona.testing import StoreBuilder
from pomona_voice_memos.store import FILE, FOLDERS
from pomona_voice_memos.testing.encoders import Layout, encode_audio, encode_transcript

SCHEMA = """CREATE TABLE ZCLOUDRECORDING (
        Z_PK INTEGER PRIMARY KEY, Z_OPT INTEGER, ZSHAREDFLAGS INTEGER, ZFOLDER INTEGER, ZDATE TIMESTAMP,
        ZDURATION FLOAT, ZEVICTIONDATE TIMESTAMP, ZCUSTOMLABEL VARCHAR, ZCUSTOMLABELFORSORTING VARCHAR,
        ZENCRYPTEDTITLE VARCHAR, ZPATH VARCHAR, ZUNIQUEID VARCHAR
    );
    CREATE TABLE ZFOLDER (
        Z_PK INTEGER PRIMARY KEY, Z_OPT INTEGER, ZCOUNTOFRECORDINGS INTEGER, ZRANK INTEGER, ZENCRYPTEDNAME VARCHAR,
        ZUUID VARCHAR
    );"""


class VoiceMemosBuilder(StoreBuilder):
    skips_missing_columns = True

    def __init__(self, home: Path, folder: str = FOLDERS[0], schema: str = SCHEMA) -> None:
        super().__init__(home / folder / FILE)
        self.create(schema)

    def memo(
        self,
        title: str | None,
        speech: Mapping[float, str] | str | None = None,
        *,
        date: datetime | None = None,
        folder: str | None = None,
        layout: Layout = "m4a",
        **columns: object,
    ) -> str:
        """Add one, and return its ref. `speech` is what is said from each second on; None leaves it untranscribed."""
        uuid, date = str(uuid4()).upper(), date or datetime.now(UTC)
        said = {0.0: speech} if isinstance(speech, str) else speech
        name = f"{date:%Y%m%d %H%M%S}-{uuid[:8]}.{layout[:3]}"
        self.path.with_name(name).write_bytes(encode_audio(None if said is None else encode_transcript(said), layout))
        row = {
            "ZUNIQUEID": uuid,
            "ZENCRYPTEDTITLE": title,
            "ZCUSTOMLABELFORSORTING": title,
            "ZCUSTOMLABEL": f"{date:%Y-%m-%dT%H:%M:%SZ}",
            "ZDATE": to_apple_time(date),
            "ZDURATION": max(said or [0]) + 15,
            "ZPATH": name,
            "ZFOLDER": folder and self.folder(folder),
        }
        self.add_row("ZCLOUDRECORDING", Z_OPT=1, **row | columns)
        return f"voice_memos:{uuid}"

    def folder(self, name: str) -> int:
        found = self.find_row("ZFOLDER", ZENCRYPTEDNAME=name)
        return found or self.add_row("ZFOLDER", Z_OPT=1, ZENCRYPTEDNAME=name, ZUUID=str(uuid4()).upper())

    def change(self, ref: str, **columns: object) -> None:
        self.set_row("ZCLOUDRECORDING", self._row(ref), **columns)

    def audio(self, ref: str) -> Path:
        return self.path.with_name(self.value("SELECT ZPATH FROM ZCLOUDRECORDING WHERE Z_PK = ?", self._row(ref)))

    def _row(self, ref: str) -> int:
        return self.find_row("ZCLOUDRECORDING", ZUNIQUEID=ref.removeprefix("voice_memos:")) or 0
