"""Files as items. Each is its own attachment, so the host reads its text, in a guarded child and in the background."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pomona.api import Context, Document, Entry, Source, ToolError, UnavailableError, fold, quoted
from pomona_files.models import File, Folder
from pomona_files.settings import FilesSettings
from pomona_files.store.disk import Disk, holds_private_key, marks_of
from pomona_files.store.linkless import LinklessPath
from pomona_files.store.roots import named_roots
from pomona_files.store.tree import Tree

EVICTED = "It is only in the cloud, and Pomona does not download it."
_BETWEEN_WORDS = re.compile(r"[_./-]+|(?<=[a-z])(?=[A-Z0-9])|(?<=[0-9])(?=[A-Za-z])")


class FilesSource(Source):
    def __init__(self, home: Path, roots: Sequence[str]) -> None:
        self._home, self._roots = home, named_roots(home, roots)
        self.tree = Tree(home, self._roots)

    def disk(self) -> Disk:
        return Disk(self._home, self._roots)

    def stamp(self) -> int:
        return self.tree.refresh()

    def containers(self) -> list[Folder]:
        return self.tree.folders()

    def gaps(self) -> list[UnavailableError]:
        return self.tree.gaps

    def paths(self) -> list[Path]:
        return [Path(root.location) for root in self.disk().roots.values()]

    def known_handles(self) -> Iterable[str]:
        return ()

    def entries(self) -> list[Entry]:
        return [
            Entry(file.id, f"{file.size} {file.modified_ns} {file.changed_ns} {file.evicted}", file.folder.lineage)
            for file in self.tree.listing().files
        ]

    def documents(self, ids: Sequence[str]) -> Iterator[Document]:
        return map(_document, self.disk().find(ids))

    def attachment(self, item_id: str, attachment_id: str) -> Path | None:
        file = next(self.disk().find([item_id]), None)
        if file and holds_private_key(file):
            raise ToolError(f"{quoted(file.name)} is a private key.", "Pomona does not read keys.")
        return LinklessPath(file.location) if file and not file.evicted else None

    def close(self) -> None:
        self.tree.close()


def _document(file: File) -> Document:
    marks = marks_of(file)
    return Document(
        id=file.id,
        title=file.name,
        text="\n".join(filter(None, [marks.comment, ", ".join(marks.tags), *marks.origins[:1]])),
        # "TaxReturn_2025.pdf", in the folder "Accountant", is found by each of those words.
        context=_BETWEEN_WORDS.sub(" ", f"{file.folder.path.partition('/')[2]} {file.name}").strip(),
        date=file.date,
        containers=file.folder.lineage,
        url=file.path.as_uri(),
        labels=frozenset([f"kind:{file.kind}", f"kind:{file.extension}", *(f"tag:{fold(tag)}" for tag in marks.tags)]),
        details={"tags": marks.tags} if marks.tags else {},
        attachments=(file.content,),
        problem=EVICTED if file.evicted else None,
    )


FilesContext = Context[FilesSource, FilesSettings]
