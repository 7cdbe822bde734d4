"""What Notes holds, apart from how it is stored or shown."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, IntEnum, StrEnum
from typing import Any, NamedTuple

from pomona.api import Container

SURFACE = "notes"
NOTE_URL = "notes://showNote?identifier="
OBJECT = "\ufffc"
"""The character that holds the place of an embedded object in a body."""
INLINE_UTI = "com.apple.notes.inlinetextattachment"
TAG_UTI = f"{INLINE_UTI}.hashtag"
NOTE_LINK_UTI = f"{INLINE_UTI}.link"
TABLE_UTI = "com.apple.notes.table"
RECORDING_UTI = "com.apple.m4a-audio"
LINK_CARD_UTI = "public.url"


class Preference(IntEnum):
    """A folder's claim to a new note for which none is named."""

    NONE = 0
    DEFAULT = 1
    """Its account's default folder."""
    MAIN = 2
    """The default folder of the main account."""


@dataclass(frozen=True, kw_only=True)
class Folder(Container):
    shared: bool
    """Shared itself, or inside a folder that is."""
    script_id: str
    preference: Preference
    may_be_trash: bool = False
    """Only without the store: it could be Recently Deleted, under a name that is not known here."""


class Note(NamedTuple):
    """A note that the user can see, without its body."""

    pk: int
    """Its row in the store; 0 if the app told of it."""
    id: str
    script_id: str
    """What Apple Events call it."""
    title: str
    snippet: str
    folder: Folder
    created: datetime | None
    modified: datetime | None
    locked: bool
    pinned: bool
    shared: bool
    revision: str

    @property
    def url(self) -> str | None:
        return NOTE_URL + self.id if self.pk else None  # only the store knows the UUID that a link needs


class LiveNote(NamedTuple):
    """A note as the app has it now, from the scripts' `stateOf`. `id` and `folder` are script ids."""

    id: str
    title: str
    folder: str
    modified: datetime
    locked: bool
    text: str
    html: str

    @classmethod
    def of(cls, state: Mapping[str, Any]) -> LiveNote:
        return cls(**{**state, "modified": datetime.fromisoformat(state["modified"])})

    @property
    def version(self) -> str:
        return version_of(self.text)

    @property
    def address(self) -> dict[str, object]:
        """For a script that must find the note where and as it was."""
        return {"id": self.id, "folders": [self.folder], "seen": {"modified": self.modified, "text": self.text}}


def version_of(text: str) -> str:
    """A fingerprint of a note's text, which is the same from the store and from the app."""
    return hashlib.sha256(text.rstrip().encode(errors="replace")).hexdigest()[:10]


class Block(Enum):
    """The kinds of paragraph, by Apple's numbers."""

    BODY = -1
    TITLE = 0
    HEADING = 1
    SUBHEADING = 2
    MONOSPACED = 4
    BULLET = 100
    DASH = 101
    NUMBERED = 102
    CHECKLIST = 103


class ParagraphStyle(NamedTuple):
    block: Block = Block.BODY
    indent: int = 0
    done: bool = False
    quote: bool = False
    start: int = 0
    """The number that a numbered list starts at, where one is set."""


class Embed(NamedTuple):
    """A body's pointer to an attachment, whose row may be missing."""

    id: str
    uti: str


class Style(NamedTuple):
    paragraph: ParagraphStyle = ParagraphStyle()
    bold: bool = False
    italic: bool = False
    underline: bool = False
    strike: bool = False
    highlight: bool = False
    baseline: int = 0
    """Above zero for superscript, below for subscript."""
    link: str = ""
    embed: Embed | None = None


PLAIN = Style()


class Run(NamedTuple):
    text: str
    style: Style = PLAIN


class Paragraph(NamedTuple):
    style: ParagraphStyle
    runs: Sequence[Run]

    @property
    def text(self) -> str:
        return "".join([run.text for run in self.runs])


@dataclass(frozen=True)
class Table:
    """Rows of cells of runs, in reading order: with `right_to_left`, Notes draws the first column rightmost."""

    cells: Sequence[Sequence[Sequence[Run]]]
    right_to_left: bool = False


class Kind(StrEnum):
    """What an attachment is to its reader."""

    INLINE = "inline"
    """A tag, mention, note link or calculation: part of the running text."""
    TABLE = "table"
    LINK = "link"
    IMAGE = "image"
    DRAWING = "drawing"
    SCAN = "scan"
    PDF = "pdf"
    AUDIO = "audio"
    VIDEO = "video"
    FILE = "file"

    @classmethod
    def of(cls, uti: str) -> Kind:
        return next((kind for kind, prefixes in _UTI_PREFIXES.items() if uti.startswith(prefixes)), cls.FILE)


# The first match wins: a scan's UTI begins with a drawing's, and one of audio with one of video.
_UTI_PREFIXES = {
    Kind.INLINE: (INLINE_UTI,),
    Kind.TABLE: (TABLE_UTI,),
    Kind.LINK: (LINK_CARD_UTI,),
    Kind.IMAGE: (
        "public.jpeg",
        "public.png",
        "public.hei",
        "public.tiff",
        "com.compuserve.gif",
        "org.webmproject.webp",
    ),
    Kind.SCAN: ("com.apple.paper.doc.scan", "com.apple.notes.gallery"),
    Kind.PDF: ("com.adobe.pdf", "com.apple.paper.doc.pdf"),
    Kind.DRAWING: ("com.apple.paper", "com.apple.drawing", "com.apple.notes.sketch"),
    Kind.AUDIO: (RECORDING_UTI, "public.mpeg-4-audio", "public.mp3", "com.microsoft.waveform-audio"),
    Kind.VIDEO: ("public.mpeg", "com.apple.quicktime-movie"),
}


@dataclass(frozen=True, kw_only=True)
class Attachment:
    """Anything embedded in a note."""

    id: str
    uti: str
    name: str = ""
    """For an inline object, the text that it shows."""
    url: str = ""
    """Where a link card or a note link leads."""
    text: str = ""
    """What Apple recognised in it: print, handwriting or speech. For a table, its cells."""
    keywords: str = ""
    """What Apple takes it to show."""
    size: int | None = None
    seconds: float | None = None
    files: Sequence[str] = ()
    """Where its file may be, relative to the store's folder."""
    data: bytes | None = None
    """The blob of a table or a recording."""
    parts: Sequence[Attachment] = ()
    """The pages of a scan, or the takes of a recording."""
    missing: bool = False
    """The body points at it, but the store has no row for it."""

    @property
    def kind(self) -> Kind:
        return Kind.of(self.uti)
