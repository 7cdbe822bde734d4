"""PDF: the text layer, what was filled in, and pages as pictures."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from pomona.api import MAX_FILE_TEXT_CHARS, Extracted, File
from pomona.attachments.readers.archive import locked

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_CHARS_ON_A_SCAN = 80  # a scanner's stamp, or a page number
MIN_SCAN_PIXELS = 150_000
DRAWN_EDGE_PIXELS = 2000


def read(file: File) -> Extracted:
    document = _opened(file)
    pages, scanned, length = [], [], 0
    for number, page in enumerate(document, 1):
        text = page.get_textpage().get_text_bounded().replace("\x02", "")  # PDFium's mark for a hyphenation
        if len(text.strip()) <= MAX_CHARS_ON_A_SCAN and _has_large_pictures(page):
            scanned.append(number)
        pages.append("\n".join([text, *dict.fromkeys(_filled_in(document, page))]))
        if (length := length + len(pages[-1])) > MAX_FILE_TEXT_CHARS:
            break
    return Extracted("\n\n".join(pages), pages=len(document), scanned=tuple(scanned))


def draw(file: File, number: int) -> Image:
    page = _opened(file)[number - 1]
    image: Image = page.render(scale=DRAWN_EDGE_PIXELS / max(page.get_size())).to_pil()
    return image.copy()  # its pixels are PDFium's


def _opened(file: File) -> Any:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(file.data)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise locked(file) from error
        raise
    document.init_forms()
    return document


def _has_large_pictures(page: Any) -> bool:
    """Some scanners cut a page into strips."""
    from pypdfium2 import raw

    sizes = (each.get_px_size() for each in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    return bool(sum(width * height for width, height in sizes) >= MIN_SCAN_PIXELS)


def _filled_in(document: Any, page: Any) -> Iterator[str]:
    """A form's values, and the text boxes and notes with which Preview fills in a page that has no fields."""
    from pypdfium2 import raw

    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, at)
        unseen = raw.FPDFAnnot_GetFlags(annotation) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW)
        kind = None if unseen else raw.FPDFAnnot_GetSubtype(annotation)
        if kind in (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_TEXT):
            yield _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        elif kind == raw.FPDF_ANNOT_WIDGET:
            name, value = _field(document.formenv, annotation)
            if value and (value != "Off" or not raw.FPDFAnnot_HasKey(annotation, b"AS")):
                yield f"{name}: {value}"
        raw.FPDFPage_CloseAnnot(annotation)


def _field(form: Any, widget: Any) -> tuple[str, str]:
    from pypdfium2 import raw

    if not form:  # merging PDFs often loses the list of fields, and keeps the widgets
        return _string(raw.FPDFAnnot_GetStringValue, widget, b"T"), _string(raw.FPDFAnnot_GetStringValue, widget, b"V")
    label = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    name = label or _string(raw.FPDFAnnot_GetFormFieldName, form, widget)
    return name, _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)


def _string(get: Callable[..., int], *arguments: object) -> str:
    size = get(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    get(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0").strip()
