"""What a file is to the user, beyond what the disk says."""

from __future__ import annotations

from datetime import datetime
from typing import NamedTuple

from pomona.api import DiskFile

KINDS = {
    "document": "pdf doc docx pages odt rtf rtfd txt md markdown tex html htm epub eml",
    "spreadsheet": "xls xlsx xlsm numbers ods csv tsv",
    "presentation": "ppt pptx key odp",
    "image": "jpg jpeg png heic heif gif tif tiff webp bmp svg",
    "audio": "m4a mp3 wav aac aif aiff flac",
    "video": "mov mp4 m4v avi mkv webm",
}
_KIND_OF = {extension: kind for kind, extensions in KINDS.items() for extension in extensions.split()}


class Marks(NamedTuple):
    """What Finder and browsers note on a file."""

    tags: list[str]
    comment: str
    origins: list[str]
    downloaded: datetime | None


def kind_of(file: DiskFile) -> str:
    return _KIND_OF.get(file.extension, "other")
