"""Files as items. Each is its own attachment, so the host reads its text, in a guarded child and in the background."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pomona.api import (
    Context,
    DiskFile,
    DiskFolder,
    Document,
    Entry,
    FolderTree,
    Source,
    UnavailableError,
    fold,
)
from pomona_files.models import kind_of
from pomona_files.settings import FilesSettings
from pomona_files.store import marks_of, named_roots

EVICTED = "It is only in the cloud, and Pomona does not download it."
_BETWEEN_WORDS = re.compile(r"[_./-]+|(?<=[a-z])(?=[A-Z0-9])|(?<=[0-9])(?=[A-Za-z])")


class FilesSource(Source):
    def __init__(self, home: Path, roots: Sequence[str]) -> None:
        self.tree = FolderTree(home, named_roots(home, roots))

    def stamp(self) -> int:
        return self.tree.refresh()

    def containers(self) -> list[DiskFolder]:
        return self.tree.folders()

    def gaps(self) -> list[UnavailableError]:
        return self.tree.gaps

    def paths(self) -> list[Path]:
        return [Path(root.location) for root in self.tree.roots()]

    def known_handles(self) -> Iterable[str]:
        return ()

    def entries(self) -> list[Entry]:
        return [
            Entry(file.id, f"{file.size} {file.modified_ns} {file.changed_ns} {file.evicted}", file.folder.lineage)
            for file in self.tree.files()
        ]

    def documents(self, ids: Sequence[str]) -> Iterator[Document]:
        return map(_document, self.tree.find(ids))

    def attachment(self, item_id: str, attachment_id: str) -> Path | None:
        return self.tree.content(item_id)

    def close(self) -> None:
        self.tree.close()


def _document(file: DiskFile) -> Document:
    marks = marks_of(file)
    return Document(
        id=file.id,
        title=file.name,
        text="\n".join(filter(None, [marks.comment, ", ".join(marks.tags), *marks.origins[:1]])),
        # "TaxReturn_2025.pdf", in the folder "Accountant", is found by each of those words.
        context=_BETWEEN_WORDS.sub(" ", f"{file.folder.path.partition('/')[2]} {file.name}").strip(),
        date=file.date,
        containers=file.folder.lineage,
        url=file.url,
        labels=frozenset(
            [f"kind:{kind_of(file)}", f"kind:{file.extension}", *(f"tag:{fold(tag)}" for tag in marks.tags)]
        ),
        details={"tags": marks.tags} if marks.tags else {},
        attachments=(file.content,),
        problem=EVICTED if file.evicted else None,
    )


FilesContext = Context[FilesSource, FilesSettings]
