"""Notes, as the index and the tools read them: from the store, or without Full Disk Access from the app."""

from __future__ import annotations

import mimetypes
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from pomona import api
from pomona.api import Context, Document, Entry, Selection, Source, fold
from pomona_notes.decoders.content import Content, linked_note
from pomona_notes.decoders.render import plain_text
from pomona_notes.fallback import AppNotebook
from pomona_notes.models import Attachment, Folder, Kind, LiveNote, Note
from pomona_notes.settings import NotesSettings
from pomona_notes.store import NotesStore

BATCH_NOTES = 500
NOT_FILES = (Kind.INLINE, Kind.TABLE, Kind.LINK)


class Tagging(NamedTuple):
    """What is kept of a decoded note, so that listing tags need not decode it again."""

    revision: str
    tags: Mapping[str, str]
    """Spellings by folded form."""
    complete: bool


class NotesSource(Source):
    names_everyone = True  # a note involves nobody

    def __init__(self, notebook: NotesStore | AppNotebook, lacks: str = "") -> None:
        self.notebook = notebook
        self.lacks = lacks
        self.seen: dict[str, str] = {}
        """By script id: the version that a client that may write last read or wrote, since the host started."""
        self.written: dict[str, LiveNote] = {}
        """By script id: the last few notes that Pomona wrote, with the HTML that it set. The store shows them later."""
        self._taggings: dict[str, Tagging] = {}

    def known_handles(self) -> Iterable[str]:
        return ()

    def stamp(self) -> Hashable:
        return self.notebook.stamp()

    def containers(self) -> Iterable[Folder]:
        return self.notebook.folders().values()

    def entries(self) -> list[Entry]:
        return [Entry(note.id, note.revision, (note.folder.id,)) for note in self.notebook.notes()]

    def documents(self, ids: Sequence[str]) -> Iterator[Document]:
        return map(self._document, self.contents(self.notebook.find(ids)))

    def stores(self) -> list[NotesStore]:
        return [self.notebook] if isinstance(self.notebook, NotesStore) else []

    def attachment(self, item_id: str, attachment_id: str) -> Path | None:
        for content in self.contents(self.notebook.find([item_id])):
            return next(
                (path for file, path in self.files(content.attachments.values()) if file.id == attachment_id), None
            )
        return None

    def files(self, attachments: Iterable[Attachment]) -> Iterator[tuple[api.Attachment, Path | None]]:
        """Each one's file, or one for each page of a scan or take of a recording, with its path if it is here."""
        for whole in attachments:
            if whole.kind in NOT_FILES:
                continue
            path = self.notebook.file(whole)
            if path or not whole.parts:
                yield _described(whole.id, whole, whole.name, path), path
                continue
            several = len(whole.parts) > 1
            for number, part in enumerate(whole.parts, 1):
                name = f"{whole.name or whole.kind} {number}" if several else whole.name or part.name
                path = self.notebook.file(part)
                yield _described(part.id if several else whole.id, part, name, path), path

    def notes(self, selection: Selection) -> list[Note]:
        """The notes in a selection, last edited first."""
        notes = self.notebook.notes()
        allowed = {key for key in {note.folder.id for note in notes} if selection.allows([key])}
        return [note for note in notes if note.folder.id in allowed]

    def contents(self, notes: Sequence[Note]) -> Iterator[Content]:
        """Decode notes. A locked one has no content."""
        for start in range(0, len(notes), BATCH_NOTES):
            batch = notes[start : start + BATCH_NOTES]
            bodies, attachments = self.notebook.bodies(batch), self.notebook.attachments(batch)
            for note in batch:
                yield Content(note, bodies.get(note.id), attachments.get(note.id, ()))

    def taggings(self, notes: Sequence[Note]) -> list[Tagging]:
        """The tags of each note. Only those that changed since they were last read are decoded."""
        known = self._taggings
        stale = [note for note in notes if note.id not in known or known[note.id].revision != note.revision]
        for content in self.contents(stale):
            self._remember(content)
        return [known[note.id] for note in notes]

    def _remember(self, content: Content) -> Tagging:
        tagging = self._taggings[content.note.id] = Tagging(content.note.revision, content.tags(), not content.problems)
        return tagging

    def _document(self, content: Content) -> Document:
        note = content.note
        urls = {url: linked_note(url) for url in content.urls()}
        text = _without_title(plain_text(content), note.title)
        keywords = [part.keywords for each in content.attachments.values() for part in (each, *each.parts)]
        hidden_urls = [url for url, linked in urls.items() if not linked and url not in text]
        return Document(
            id=note.id,
            title=note.title,
            text=text,
            context=" ".join(filter(None, keywords + hidden_urls)),
            date=note.modified,
            containers=(note.folder.id,),
            url=note.url,
            labels=frozenset(
                [f"tag:{tag}" for tag in self._remember(content).tags]
                + [f"link:{linked}" for linked in urls.values() if linked]
                + [f"wikilink:{fold(title)}" for title in content.wikilinks()]
                + (["unticked"] if content.has_unticked() else [])
            ),
            attachments=tuple(file for file, _ in self.files(content.attachments.values())),
            details={"locked": True} if note.locked else {},
            problem=content.problem,
        )


NotesContext = Context[NotesSource, NotesSettings]


def _described(key: str, attachment: Attachment, name: str, path: Path | None) -> api.Attachment:
    name = name or attachment.kind.value
    if path and not name.lower().endswith(path.suffix.lower()):  # a title that the user gave has no extension
        name += path.suffix
    size = path.stat().st_size if path else attachment.size
    return api.Attachment(key, name, mimetypes.guess_type(name)[0], size, downloaded=path is not None)


def _without_title(text: str, title: str) -> str:
    """The text after the title's line. That line stays if the title is only a cut form of it."""
    first, _, rest = text.strip().partition("\n")
    return (rest if first.strip() == title.strip() else text).strip()
