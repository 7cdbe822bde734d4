"""Pages, Numbers and Keynote: as a zip, a folder or a zipped folder, from today or from iWork '09."""

from __future__ import annotations

import gzip
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from pomona.api import Extracted, File, ToolError, from_apple_time, quoted
from pomona.attachments.readers.archive import MAX_UNPACKED_BYTES, Archive, attribute, local, locked
from pomona.attachments.readers.iwa import Record, field, records
from pomona.attachments.readers.spreadsheets import table, up_to_the_limit

# The types of records, and the kinds of text.
SHOW, SLIDE_NODE, TEXT, TABLE_STRINGS = 2, 4, 2001, 6005
BODY, PRESENTER_NOTES = 0, 4
ONLY_WORDS_OF_TABLES = "Of its tables, only the cells with words are read: not their rows, numbers or dates."

_DOCUMENT = "Index/Document.iwa"
_TEMPLATE = re.compile(r"Index/(Master|Template)Slide")  # filler such as "Title Text", in the author's language
_BREAKS = str.maketrans({"\ufffc": None, **dict.fromkeys("\u2028\u2029\x04\x05\x0c\x0e", "\n")})
_XML_NAMES = ("index.xml", "index.apxl", "index.xml.gz", "index.apxl.gz")
_XML_FILLER = {"stylesheet", "theme-list", "master-slides", "section-prototypes", "ghost-text", "ghost-text-ref"}
_XML_BREAKS = {"br": "\n", "lnbr": "\n", "crbr": "\n", "pgbr": "\n", "tab": "\t"}


def read_pages(file: File) -> Extracted:
    archive = _opened(file)
    return _all_text(archive) if _DOCUMENT in archive else _from_2009(archive)


def read_keynote(file: File) -> Extracted:
    try:
        archive = _opened(file)
    except BadZipFile as error:
        message = f"{quoted(file.name)} is no Keynote presentation, or is damaged."
        raise ToolError(message, "Private keys have the same ending, and are never read.") from error
    if _DOCUMENT not in archive:
        return _from_2009(archive)
    parts = _parts(archive)
    homes = {record.id: name for name, found in parts.items() for record in found}
    slides = [homes[slide] for slide in _slide_order(parts[_DOCUMENT]) if slide in homes]
    blocks = [
        "\n".join([f"Slide {number}", *texts])
        for number, name in enumerate(slides, 1)
        if (texts := _texts(parts.pop(name, ())))
    ]
    return _with_tables(blocks, [record for found in parts.values() for record in found])


def read_numbers(file: File) -> Extracted:
    archive = _opened(file)
    if _DOCUMENT not in archive:
        return _from_2009(archive)
    rest = [record for name, found in _parts(archive).items() if "/Tables/" not in name for record in found]
    try:
        tables = up_to_the_limit(_tables(archive))
    except (ToolError, MemoryError):
        raise
    except Exception:  # the library does not know how older versions of Numbers stored their cells
        return _all_text(archive)
    return Extracted("\n\n".join([tables, *(text for text in _texts(rest) if text not in tables)]))


def _opened(file: File) -> Archive:
    archive = Archive(file)
    if "Index.zip" in archive and ".iwph" not in archive:
        archive.unpack("Index.zip")
    if ".iwph" in archive or ".iwpv2" in archive:
        raise locked(file)
    return archive


def _parts(archive: Archive) -> dict[str, list[Record]]:
    """Besides cells and templates, it leaves out the history of a shared document's edits, which is no such archive."""
    skipped = ("Index/OperationStorage", "Index/Tables/Tile")
    names = (name for name in archive.names if name.endswith(".iwa") and not name.startswith(skipped))
    return {name: list(records(archive, name)) for name in names if not _TEMPLATE.match(name)}


def _all_text(archive: Archive) -> Extracted:
    return _with_tables([], [record for found in _parts(archive).values() for record in found])


def _with_tables(blocks: list[str], found: list[Record]) -> Extracted:
    blocks, problem = [*blocks, *_texts(found)], None
    for record in found:
        entries = field(record.data, 3) if record.type == TABLE_STRINGS else []
        entries.sort(key=lambda entry: field(entry, 1))  # the order in which they were typed
        if cells := [_words(text) for entry in entries for text in field(entry, 3)]:
            blocks.append("\n".join(cells))
            problem = ONLY_WORDS_OF_TABLES
    return Extracted("\n\n".join(blocks), problem=problem)


def _texts(found: Iterable[Record]) -> list[str]:
    """The body first, and a presenter's notes last."""
    texts = [(field(each.data, 1), _words(b"".join(field(each.data, 3)))) for each in found if each.type == TEXT]
    texts.sort(key=lambda each: (each[0] != [BODY], each[0] == [PRESENTER_NOTES]))
    return [f"Notes: {text}" if kind == [PRESENTER_NOTES] else text for kind, text in texts if text]


def _words(data: bytes) -> str:
    return data.decode(errors="replace").translate(_BREAKS).strip()


def _slide_order(document: list[Record]) -> Iterator[int]:
    """The ids of the slides. A show lists their nodes; an older one has a tree of them under one root."""
    nodes = {each.id: each.data for each in document if each.type == SLIDE_NODE}

    def slides(ids: list[int]) -> Iterator[int]:
        for each in ids:
            node = nodes.pop(each, b"")
            yield from field(node, 2, 1)
            yield from slides(field(node, 1, 1))

    for show in (each.data for each in document if each.type == SHOW):
        yield from slides(field(show, 3, 2, 1) or field(show, 3, 1, 1))


def _tables(archive: Archive) -> Iterator[str]:
    from numbers_parser import Document

    with TemporaryDirectory() as folder:  # the library takes only a path, and would load every picture
        with ZipFile(path := Path(folder, "tables.numbers"), "w") as copy:
            for name in archive.names:
                if name.startswith(("Index/", "Metadata/")):
                    copy.writestr(name, archive.read(name))
        document = Document(path)
    for sheet in document.sheets:
        for each in sheet.tables:
            rows = (("" if cell.value is None else str(cell.formatted_value) for cell in row) for row in each.rows())
            yield from table(f"Sheet: {sheet.name}, table: {each.name}", rows)


def _from_2009(archive: Archive) -> Extracted:
    name = next(name for name in _XML_NAMES if name in archive)
    data = archive.read(name)
    if name.endswith(".gz"):
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNPACKED_BYTES)
        archive.spend(len(data))
    root = ElementTree.fromstring(data)
    titles = [
        f"Title: {title}" for each in root.iterfind("{*}metadata/{*}title/*") if (title := attribute(each, "string"))
    ]
    return Extracted("\n".join([*titles, *filter(None, _xml_lines(root))]))


def _xml_lines(element: ElementTree.Element) -> Iterator[str]:
    for child in element:
        name = local(child.tag)
        if name == "p":
            yield "".join(_xml_pieces(child)).strip()
        elif name == "workspace":
            yield f"Sheet: {attribute(child, 'workspace-name')}"
            yield from _xml_lines(child)
        elif name == "grid":
            yield from _xml_rows(child)
        elif name not in _XML_FILLER:
            yield from _xml_lines(child)


def _xml_rows(grid: ElementTree.Element) -> Iterator[str]:
    cells = [" ".join(_xml_cell(cell).split()) for cell in grid.iterfind("{*}datasource/*")]
    width = int(attribute(grid, "numcols") or 1)
    if len(cells) != width * int(attribute(grid, "numrows") or 0):  # empty ones were left out, so the rows are unknown
        width = 1
    return ("\t".join(cells[at : at + width]).rstrip() for at in range(0, len(cells), width))


def _xml_cell(cell: ElementTree.Element) -> str:
    for each in cell.iter():
        if local(each.tag) == "ct":
            return attribute(each, "s") or " ".join(_xml_lines(each))
        if local(each.tag) in ("n", "rn"):
            return attribute(each, "v") or ""
        if (seconds := attribute(each, "cell-date")) and (moment := from_apple_time(float(seconds))):
            return f"{moment:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    return ""


def _xml_pieces(element: ElementTree.Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if (name := local(child.tag)) not in _XML_FILLER:
            yield _XML_BREAKS.get(name, "")
            yield from _xml_pieces(child)
        yield child.tail or ""
