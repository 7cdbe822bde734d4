"""A file as a tool's result: its text in pages, and its picture."""

from __future__ import annotations

from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from pomona.api import (
    HIDDEN_TEXT,
    MAX_FILE_TEXT_CHARS,
    Attachment,
    Extracted,
    File,
    Picture,
    ToolError,
    page_text,
    quoted,
)
from pomona.api.decoding import codec_named
from pomona.attachments.extractor import Extractor, readable_kind
from pomona.attachments.formats import BUILT_IN, IMAGE, Formats, Kind
from pomona.tools.context import HostContext

MAX_PICTURES = 4
MAX_PICTURES_BYTES = 700_000  # as base64, just under the 1 MB that some clients take
MAX_LISTED_PAGES = 50
_OPEN_IT = "Open it in its app."


def refuse_if_excluded(attachment: Attachment, kind: Kind, text: str, excluded: frozenset[str]) -> None:
    if not excluded.isdisjoint(kind.people_in(text)):
        raise ToolError(f"{quoted(attachment.name)} is outside what this client may see.", _OPEN_IT)


@dataclass(frozen=True)
class FileResults:
    ctx: HostContext
    formats: Formats
    pictures: list[Picture]
    """Those that go with the call's result."""

    def read(
        self,
        attachment: Attachment,
        content: Path | bytes,
        excluded: frozenset[str],
        cursor: str | None,
        page: int | None,
        encoding: str | None,
    ) -> dict[str, object]:
        kind = readable_kind(self.formats, attachment)
        file = File(attachment.name, content, attachment.charset, codec_named(encoding) if encoding else None)
        with closing(Extractor()) as extractor:
            found, guess = extractor.read(kind, file)
            refuse_if_excluded(attachment, kind, found.text, excluded)
            result = {"name": file.name, "format": kind.name, "guessed_encoding": guess}
            if page is None and kind.draws and found.scanned and (len(found.scanned) == found.pages or not found.text):
                page = None if cursor else found.scanned[0]
            if page is not None:
                return {**result, **self._page(extractor, kind, file, found, page, cursor)}
        self._report_gaps(kind, found)
        return {
            **result,
            **page_text(found.text[:MAX_FILE_TEXT_CHARS], cursor),
            "pages": found.pages,
            "scanned_pages": found.scanned[:MAX_LISTED_PAGES] or None,
            **(HIDDEN_TEXT if found.hidden else {}),
        }

    def show(self, content: Path | bytes, name: str) -> dict[str, object]:
        kind = next(each for each in self.formats.kinds if (each.target, each.name) == (BUILT_IN, IMAGE))
        with closing(Extractor()) as extractor:
            return self._picture(extractor, kind, File(name, content), 1)

    def _page(
        self, extractor: Extractor, kind: Kind, file: File, found: Extracted, page: int, cursor: str | None
    ) -> dict[str, object]:
        pages = found.pages or 1
        if not kind.draws:
            raise ToolError(f"Only a PDF or an image has a `page` to show, and this is {kind.name}.", "Leave it out.")
        if not 1 <= page <= pages:
            raise ToolError(f"{quoted(file.name)} has no page {page}.", f"Its pages are 1 to {pages}.")
        picture, recognised = self._picture(extractor, kind, file, page), ""
        if self.formats.recogniser and page in found.scanned and self.ctx.for_client:
            with suppress(ToolError):  # the picture is the answer, and its text a courtesy
                recognised = extractor.recognise(kind, file, page, self.formats.recogniser)
        # A short page with a large picture counts as scanned, and its own few words must not be lost.
        own = found.text[:MAX_FILE_TEXT_CHARS] if len(found.scanned) == found.pages else ""
        text = "\n\n".join(filter(None, (own, recognised)))
        return {
            "picture": picture,
            **({"page": page, "pages": pages, "next_page": page + 1 if page < pages else None} if pages > 1 else {}),
            **(page_text(text, cursor) if text or kind.name != IMAGE else {}),
            "text_recognised": bool(recognised) or None,
        }

    def _picture(self, extractor: Extractor, kind: Kind, file: File, page: int) -> dict[str, object]:
        if self.ctx.for_client and len(self.pictures) < MAX_PICTURES:
            picture = extractor.picture(kind, file, page)
            if sum(len(each.data) for each in (*self.pictures, picture)) <= MAX_PICTURES_BYTES:
                self.pictures.append(picture)
                return {"number": len(self.pictures), "width": picture.width, "height": picture.height}
        return {"left_out": "This result has no room for it. Read the item by itself."}

    def _report_gaps(self, kind: Kind, found: Extracted) -> None:
        if len(found.text) > MAX_FILE_TEXT_CHARS:
            self.ctx.degrade("attachment", f"Only the first {MAX_FILE_TEXT_CHARS:,} characters are read.", _OPEN_IT)
        elif found.problem:
            self.ctx.degrade("attachment", found.problem, _OPEN_IT)
        elif found.scanned:
            reason = "The `scanned_pages` are pictures, so their words are not in the text."
            self.ctx.degrade("attachment", reason, "Pass one as `page` to see it.")
        elif not found.text and kind.draws:
            reason = "The file has no text that can be extracted. It may be a scan."
            self.ctx.degrade("attachment", reason, "Pass page=1 to see it.")
        elif not found.text and not found.hidden:
            self.ctx.degrade("attachment", "The file has no text that can be extracted.", _OPEN_IT)
