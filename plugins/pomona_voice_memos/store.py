"""CloudRecordings.db, which lists the memos, and the audio files beside it, which hold their transcripts."""

from __future__ import annotations

import os
import time
from collections.abc import Hashable
from pathlib import Path

from pomona.api import Container, IndexMode, Store, Table, from_apple_time, reading
from pomona_voice_memos.decoders import read_transcript
from pomona_voice_memos.models import ALL_RECORDINGS, Recording, State, Transcript

WHAT = "the Voice Memos store"
FILE = "CloudRecordings.db"
FOLDERS = (
    "Library/Group Containers/group.com.apple.VoiceMemos.shared/Recordings",
    "Library/Application Support/com.apple.voicememos/Recordings",  # before macOS 14
)
FAVORITE = 1
ALWAYS_CHECKED = 40
RECHECK_SECONDS = 5


def find_store(home: Path) -> Path:
    for folder in FOLDERS:
        with reading(home / folder, WHAT):
            if (home / folder / FILE).exists():
                return home / folder / FILE
    return home / FOLDERS[0] / FILE


def audio_stamp(path: Path | None) -> tuple[int, ...] | None:
    """None for audio that is only in iCloud, which leaves no file or an empty one."""
    try:
        stat = os.stat(path) if path else None  # noqa: PTH116 (every search makes dozens of these calls)
    except PermissionError:
        return ()
    except (OSError, ValueError):
        return None
    return (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) if stat and stat.st_size else None


class Memos(Store):
    def __init__(self, path: Path, mode: IndexMode) -> None:
        super().__init__(path, WHAT, required={"ZCLOUDRECORDING": ["Z_PK", "ZDATE"]}, mode=mode)
        self._older: tuple[float, Hashable] = (-RECHECK_SECONDS, None)
        self._states: dict[str, tuple[Hashable, State]] = {}

    def folders(self) -> dict[int, Container]:
        """By row number, in the sidebar's order."""
        table = Table(self, "ZFOLDER")
        rows = table.rows("Z_PK ZUUID:text ZENCRYPTEDNAME:text", order=f"{table.field('ZRANK:int')}, 1")
        return {number: Container(id=uuid or str(number), name=name or "Untitled") for number, uuid, name in rows}

    def recordings(self) -> dict[str, Recording]:
        """Newest first, without those in Recently Deleted."""
        return self.cached("recordings", self._read_recordings)

    def audio_stamps(self) -> Hashable:
        """A transcript can arrive in a file after its row. All files would take too long for every search."""
        recordings = list(self.recordings().values())
        if time.monotonic() - self._older[0] > RECHECK_SECONDS:
            self._older = time.monotonic(), hash(tuple(audio_stamp(each.audio) for each in recordings[ALWAYS_CHECKED:]))
        return tuple(audio_stamp(each.audio) for each in recordings[:ALWAYS_CHECKED]), self._older[1]

    def transcript(self, recording: Recording) -> Transcript:
        stamp, transcript = audio_stamp(recording.audio), Transcript(State.NOT_HERE)
        if recording.audio and stamp is not None:
            try:
                with recording.audio.open("rb") as file:
                    transcript = read_transcript(file)
            except OSError:
                return Transcript(State.UNREADABLE)
        self._states[recording.id] = stamp, transcript.state
        return transcript

    def state(self, recording: Recording) -> State:
        """That of its transcript, which is read again only once the file has changed."""
        known = self._states.get(recording.id)
        return known[1] if known and known[0] == audio_stamp(recording.audio) else self.transcript(recording).state

    def _read_recordings(self) -> dict[str, Recording]:
        table, folders = Table(self, "ZCLOUDRECORDING"), self.folders()
        rows = table.rows(
            "Z_PK ZUNIQUEID:text ZENCRYPTEDTITLE:text ZCUSTOMLABELFORSORTING:text ZCUSTOMLABEL:text ZDATE:number "
            "ZDURATION:number ZPATH:text ZFOLDER ZSHAREDFLAGS:int",
            where=f"{table.field('ZEVICTIONDATE')} IS NULL",  # the time of its deletion, whatever the name suggests
            order="ZDATE DESC, Z_PK DESC",
        )
        recordings = (
            Recording(
                id=row["ZUNIQUEID"] or f"row-{row['Z_PK']}",
                title=row["ZENCRYPTEDTITLE"] or row["ZCUSTOMLABELFORSORTING"] or row["ZCUSTOMLABEL"],
                date=from_apple_time(row["ZDATE"]),
                seconds=max(row["ZDURATION"] or 0.0, 0.0),
                favorite=bool(row["ZSHAREDFLAGS"] & FAVORITE),
                containers=(*([folders[row["ZFOLDER"]].id] if row["ZFOLDER"] in folders else []), ALL_RECORDINGS),
                # An old store has absolute paths, from whichever device made the memo.
                audio=self.path.parent / Path(row["ZPATH"]).name if Path(row["ZPATH"]).name.strip(".") else None,
            )
            for row in rows
        )
        return {each.id: each for each in recordings}
