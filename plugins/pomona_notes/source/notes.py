"""The source: notes as entries and documents, and the tags of those already decoded."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from pomona.api import Context, Document, Entry, Selection, Source, fold
from pomona_notes.decoders.content import Content, linked_note
from pomona_notes.decoders.render import plain_text
from pomona_notes.models import Folder, Note
from pomona_notes.settings import NotesSettings
from pomona_notes.source.files import files_in
from pomona_notes.source.memory import Memory
from pomona_notes.source.notebook import Notebook
from pomona_notes.store import NotesStore

BATCH_NOTES = 500


class Tagging(NamedTuple):
    """What is kept of a decoded note, so that listing tags need not decode it again."""

    revision: str
    tags: Mapping[str, str]
    """Spellings by folded form."""
    complete: bool


class NotesSource(Source):
    names_everyone = True  # a note involves nobody

    def __init__(self, notebook: Notebook, lacks: str = "") -> None:
        self.notebook = notebook
        self.lacks = lacks
        self.memory = Memory()
        self._taggings: dict[str, Tagging] = {}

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
        files = (
            file
            for content in self.contents(self.notebook.find([item_id]))
            for file in files_in(self.notebook, content)
        )
        return next((path for file, path in files if file.id == attachment_id), None)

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
            attachments=tuple(file for file, _ in files_in(self.notebook, content)),
            details={"locked": True} if note.locked else {},
            problem=content.problem,
        )


NotesContext = Context[NotesSource, NotesSettings]


def _without_title(text: str, title: str) -> str:
    """The text after the title's line. That line stays if the title is only a cut form of it."""
    first, _, rest = text.strip().partition("\n")
    return (rest if first.strip() == title.strip() else text).strip()
