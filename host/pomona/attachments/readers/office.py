"""Word and PowerPoint. Both keep their words in paragraphs and tables of XML, under the same names."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from pomona.api import Extracted, File
from pomona.attachments.readers.archive import Archive, attribute, local

_CHARACTERS = {"br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
# Settings, a second copy for older programs, what tracked changes took away, and reading aids above characters.
_NOT_TEXT = {"pPr", "rPr", "lstStyle", "Fallback", "del", "moveFrom", "rt"}
_NOTE_MARKS = {"footnoteReference": "", "endnoteReference": "e"}
_BESIDE_THE_BODY = {"header": "Header", "footer": "Footer"}
_NOTES = {"footnotes": "[{}]", "endnotes": "[e{}]", "comments": "Comment:"}
_SLIDE_FURNITURE = {"sldNum", "sldImg"}
_RAISED = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")  # or else 10² would read as 102


def read_document(file: File) -> Extracted:
    archive, text = Archive(file), _Text()
    main = _main_part(archive, "word/document.xml")
    blocks = list(text.blocks(archive.xml(main)))
    for _, relation, part in _related(archive, main):
        if relation in _BESIDE_THE_BODY:
            words = "\n".join(text.blocks(archive.xml(part)))
            if words and (block := f"{_BESIDE_THE_BODY[relation]}: {words}") not in blocks:
                blocks.append(block)
        elif relation in _NOTES:
            for note in archive.xml(part):
                if words := "\n".join(text.blocks(note)):
                    blocks.append(f"{_NOTES[relation].format(attribute(note, 'id'))} {words}")
        elif relation == "diagramData":
            blocks += text.blocks(archive.xml(part))
        elif relation == "chart":
            blocks += text.chart(archive.xml(part))
    return Extracted("\n\n".join(blocks), text.hidden)


def read_presentation(file: File) -> str:
    archive, text = Archive(file), _Text()
    main = _main_part(archive, "ppt/presentation.xml")
    parts = {key: part for key, _, part in _related(archive, main)}
    listed = (each for each in archive.xml(main).iter() if local(each.tag) == "sldId")
    slides = [parts[key] for each in listed for name, key in each.attrib.items() if name.endswith("}id")]
    shown = []
    for number, slide in enumerate(slides, 1):
        lines, notes = list(text.blocks(archive.xml(slide))), ""
        for _, relation, part in _related(archive, slide):
            if relation == "diagramData":
                lines += text.blocks(archive.xml(part))
            elif relation == "chart":
                lines += text.chart(archive.xml(part))
            elif relation == "notesSlide":
                notes = "\n".join(text.blocks(archive.xml(part)))
        if lines or notes:
            shown.append("\n".join([f"Slide {number}", *lines, *([f"Notes: {notes}"] if notes else [])]))
    return "\n\n".join(shown)


class _Text:
    def __init__(self) -> None:
        self.hidden = False

    def blocks(self, element: Element) -> Iterator[str]:
        """Its paragraphs, and each table as rows of cells with tabs between them."""
        for child in element:
            name = local(child.tag)
            if name in ("p", "tbl"):
                block = "".join(self._pieces(child)) if name == "p" else "\n".join(self._rows(child))
                if block.strip():
                    yield block.strip(" \n")
            elif name not in _NOT_TEXT and not (name == "sp" and _is_furniture(child)):
                yield from self.blocks(child)

    def chart(self, chart: Element) -> list[str]:
        """Its titles, and the names of its series and categories."""
        names = (each.text for each in chart.iterfind(".//{*}strCache/{*}pt/{*}v") if each.text)
        words = "; ".join(dict.fromkeys([*self.blocks(chart), *names]))
        return [f"Chart: {words}"] if words else []

    def _rows(self, table: Element) -> Iterator[str]:
        for row in _nearest(table, "tr"):
            cells = (" ".join(" ".join(self.blocks(cell)).split()) for cell in _nearest(row, "tc"))
            if line := "\t".join(cells).rstrip():
                yield line

    def _pieces(self, element: Element) -> Iterator[str]:
        for child in element:
            name = local(child.tag)
            if name == "t":
                yield (child.text or "").translate(_RAISED) if _is_raised(element) else child.text or ""
            elif name in _CHARACTERS:
                yield _CHARACTERS[name]
            elif name in _NOTE_MARKS:
                yield f"[{_NOTE_MARKS[name]}{attribute(child, 'id')}]"
            elif name == "txbxContent":
                yield "\n".join(["", *self.blocks(child), ""])
            elif name == "r" and _is_hidden(child):
                self.hidden |= bool("".join(self._pieces(child)).strip())
            elif name not in _NOT_TEXT:
                yield from self._pieces(child)


def _nearest(element: Element, name: str) -> Iterator[Element]:
    """A form's controls can stand between a table and its rows or cells."""
    for child in element:
        yield from [child] if local(child.tag) == name else _nearest(child, name)


def _is_hidden(run: Element) -> bool:
    mark = run.find("{*}rPr/{*}vanish")
    return mark is not None and attribute(mark, "val") not in ("0", "false", "off")


def _is_raised(run: Element) -> bool:
    if (style := run.find("{*}rPr")) is None:
        return False
    in_word = style.find("{*}vertAlign")
    if in_word is not None:
        return attribute(in_word, "val") == "superscript"
    return not style.get("baseline", "0").startswith(("0", "-"))


def _is_furniture(shape: Element) -> bool:
    return any(each.get("type") in _SLIDE_FURNITURE for each in shape.iterfind("{*}nvSpPr/{*}nvPr/{*}ph"))


def _main_part(archive: Archive, usual: str) -> str:
    return next((part for _, relation, part in _related(archive, "") if relation == "officeDocument"), usual)


def _related(archive: Archive, part: str) -> Iterator[tuple[str, str, str]]:
    """The id, the relation and the name of each part that this one points to."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    for each in archive.xml(listing) if listing in archive else ():
        target = posixpath.normpath(posixpath.join(folder, each.get("Target", ""))).lstrip("/")
        if target in archive:
            yield each.get("Id", ""), each.get("Type", "").rpartition("/")[2], target
