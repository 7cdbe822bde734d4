"""Voice Memos, as the index and the tools read it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path

from pomona.api import Container, Context, Document, Entry, Source, Store, as_clock
from pomona_voice_memos.models import ALL_RECORDINGS, PROBLEMS, Recording, State, Transcript
from pomona_voice_memos.settings import VoiceMemosSettings
from pomona_voice_memos.store import FILE, Memos, audio_stamp, find_store

FAVORITE = "favorite"


class VoiceMemosSource(Source):
    def __init__(self, home: Path, settings: VoiceMemosSettings) -> None:
        self._home = home
        self._settings = settings
        self._memos: Memos | None = None

    @property
    def memos(self) -> Memos:
        path = self._settings.store or find_store(self._home)
        if self._settings.store and path.is_dir():
            path /= FILE
        if self._memos is None or self._memos.path != path:
            self._memos = Memos(path, self._settings.index_mode)
        return self._memos

    def stamp(self) -> Hashable:
        memos = self.memos
        return memos.stamp(), memos.audio_stamps()

    def stores(self) -> list[Store]:
        return [self.memos]

    def paths(self) -> list[Path]:
        return [self.memos.path.parent]

    def known_handles(self) -> Iterable[str]:
        return ()

    def containers(self) -> list[Container]:
        return [Container(id=ALL_RECORDINGS, name="All Recordings"), *self.memos.folders().values()]

    def entries(self) -> Iterator[Entry]:
        for each in self.memos.recordings().values():
            yield Entry(each.id, ascii((each, audio_stamp(each.audio))), each.containers)

    def documents(self, ids: Sequence[str]) -> Iterator[Document]:
        memos = self.memos
        recordings = memos.recordings()
        return (_document(recordings[key], memos.transcript(recordings[key])) for key in ids if key in recordings)


VoiceMemosContext = Context[VoiceMemosSource, VoiceMemosSettings]


def audio_url(recording: Recording, state: State) -> str | None:
    """The app has no link to a memo."""
    return recording.audio.absolute().as_uri() if recording.audio and state is not State.NOT_HERE else None


def _document(recording: Recording, transcript: Transcript) -> Document:
    details = {"duration": as_clock(recording.seconds)}
    return Document(
        id=recording.id,
        title=recording.title,
        text="\n".join(line.text for line in transcript.lines),
        moments=tuple(line.start for line in transcript.lines),
        date=recording.date,
        containers=recording.containers,
        url=audio_url(recording, transcript.state),
        labels=frozenset([FAVORITE] if recording.favorite else []),
        details=details if transcript.lines else details | {"transcript": transcript.state.value},
        problem=PROBLEMS.get(transcript.state),
    )
