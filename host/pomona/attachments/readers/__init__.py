"""The built-in formats, given through the same hook as a plugin's. Each reader imports its library on first use."""

from __future__ import annotations

from pomona.api import Format, hookimpl
from pomona.attachments.formats import IMAGE
from pomona.attachments.readers import images, iwork, mail, office, pdf, plain, spreadsheets

POMONA_API = 1

_OFFICE = "application/vnd.openxmlformats-officedocument"


@hookimpl
def pomona_formats() -> list[Format]:
    return [
        Format("pdf", pdf.read, (".pdf",), ("application/pdf",), draw=pdf.draw),
        Format(
            "docx",
            office.read_document,
            (".docx", ".docm", ".dotx"),
            (f"{_OFFICE}.wordprocessingml.document",),
            version=2,
            reads_in_parts=True,
        ),
        Format(
            "xlsx",
            spreadsheets.read_workbook,
            (".xlsx", ".xlsm", ".xltx"),
            (f"{_OFFICE}.spreadsheetml.sheet",),
            version=2,
            reads_in_parts=True,
        ),
        Format(
            "pptx",
            office.read_presentation,
            (".pptx", ".pptm", ".ppsx"),
            (f"{_OFFICE}.presentationml.presentation",),
            version=2,
            reads_in_parts=True,
        ),
        Format("pages", iwork.read_pages, (".pages",), _iwork_types("pages"), reads_in_parts=True),
        Format("numbers", iwork.read_numbers, (".numbers",), _iwork_types("numbers"), reads_in_parts=True),
        Format("keynote", iwork.read_keynote, (".key",), _iwork_types("keynote"), reads_in_parts=True),
        Format("rtf", plain.read_rtf, (".rtf",), ("application/rtf", "text/rtf")),
        Format("rtfd", plain.read_rtfd, (".rtfd",), reads_in_parts=True),
        Format("eml", mail.read, (".eml",), ("message/rfc822", "message/global"), is_mail=True),
        Format("html", plain.read_page, (".html", ".htm"), ("text/html",)),
        Format("ics", plain.read_cards_and_events, (".ics",), ("text/calendar", "application/ics")),
        Format("vcf", plain.read_cards_and_events, (".vcf",), ("text/vcard", "text/x-vcard"), version=2),
        Format(
            "text",
            lambda file: file.text(),
            (".txt", ".text", ".md", ".markdown", ".csv", ".tsv", ".json", ".xml", ".log"),
            ("text/plain", "text/markdown", "text/csv", "application/json"),
        ),
        Format(
            IMAGE,
            images.read,
            tuple(f".{each}" for each in (*images.TYPES, "jpg", "tif")),
            tuple(f"image/{each}" for each in images.TYPES),
            draw=images.draw,
        ),
    ]


def _iwork_types(app: str) -> tuple[str, ...]:
    ending = "key" if app == "keynote" else app
    return f"application/vnd.apple.{app}", f"application/x-iwork-{app}-sff{ending}"
