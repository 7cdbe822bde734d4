"""Workbooks, as a heading for each sheet and rows of cells with tabs between them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from pomona.api import MAX_FILE_TEXT_CHARS, Extracted, File
from pomona.attachments.readers.archive import Archive
from pomona.attachments.readers.cell_formats import shown

MAX_UNPACKED_PER_SHEET_BYTE = 10


def read_workbook(file: File) -> Extracted:
    import openpyxl
    from openpyxl.utils.escape import unescape  # Excel stores a carriage return as _x000D_

    archive = Archive(file)
    for name in archive.names:
        if name.endswith((".xml", ".rels")):  # sheets are streamed, and the rest is loaded whole
            archive.spend(archive.size(name) // (MAX_UNPACKED_PER_SHEET_BYTE if "/worksheets/" in name else 1))
    workbook = openpyxl.load_workbook(file.open(), read_only=True, data_only=True, keep_links=False)
    visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]

    def lines() -> Iterator[str]:
        for sheet in visible:
            sheet.reset_dimensions()  # many programs state a wrong size, at which the library would stop
            rows = ((unescape(shown(cell.value, cell.number_format)) for cell in row) for row in sheet.iter_rows())
            yield from table(f"Sheet: {sheet.title}", rows)

    return Extracted(up_to_the_limit(lines()), hidden=len(visible) < len(workbook.worksheets))


def table(heading: str, rows: Iterable[Iterable[str]]) -> Iterator[str]:
    yield f"\n{heading}"
    yield from filter(None, ("\t".join(" ".join(cell.split()) for cell in row).rstrip() for row in rows))


def up_to_the_limit(lines: Iterable[str]) -> str:
    kept, length = [], 0
    for line in lines:
        kept.append(line)
        if (length := length + len(line)) > MAX_FILE_TEXT_CHARS:
            break
    return "\n".join(kept)
