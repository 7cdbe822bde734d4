"""Photos, screenshots and scans."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pomona.api import Extracted, File, ToolError, quoted

if TYPE_CHECKING:
    from PIL.Image import Image

TYPES = ("jpeg", "png", "heic", "heif", "gif", "tiff", "webp", "bmp", "avif")
MAX_PIXELS = 120_000_000  # an iPhone's panorama has about half as many
DRAFT_EDGE_PIXELS = 2000
# Pillow knows many more, and hands some to other programs.
_DECODERS = ("JPEG", "PNG", "HEIF", "GIF", "TIFF", "WEBP", "BMP", "AVIF")


def read(file: File) -> Extracted:
    image = _opened(file)
    pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1  # a fax has pages; other frames are none
    return Extracted("", pages=pages, scanned=tuple(range(1, pages + 1)))


def draw(file: File, page: int) -> Image:
    from PIL import ImageOps

    image = _opened(file)
    if page > 1:
        image.seek(page - 1)
    image.draft(None, (DRAFT_EDGE_PIXELS, DRAFT_EDGE_PIXELS))
    ImageOps.exif_transpose(image, in_place=True)
    return image


def _opened(file: File) -> Image:
    import pi_heif
    import PIL.Image

    pi_heif.register_heif_opener()
    PIL.Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2  # it warns there, and refuses at twice that
    try:
        return PIL.Image.open(file.open(), formats=_DECODERS)
    except PIL.Image.DecompressionBombError as error:
        raise ToolError(f"{quoted(file.name)} has more than {MAX_PIXELS // 10**6} million pixels.") from error
