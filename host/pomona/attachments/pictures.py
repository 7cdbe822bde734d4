"""Making an image fit to send to a model."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING

from pomona.api import Picture

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_EDGE_PIXELS = 1568  # models scale larger ones down to about this
MAX_PICTURE_BYTES = 500_000  # some clients refuse a result of 1 MB, and base64 adds a third
JPEG_QUALITY = 85


def flattened(image: Image) -> Image:
    """As plain RGB, on white where it is transparent, and with no metadata such as the place where it was taken."""
    import PIL.Image

    if image.mode.startswith("I;16"):  # converting would clip it to white
        image = image.point(lambda value: value / 256)
    flat = PIL.Image.new("RGB", image.size, "white")
    if image.has_transparency_data:
        image = image.convert("RGBA")
        flat.paste(image, mask=image)
    else:
        flat.paste(image.convert("RGB"))
    return flat


def scaled_down(image: Image) -> Picture:
    edge = MAX_EDGE_PIXELS
    while True:
        image.thumbnail((edge, edge))
        image.save(encoded := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
        if encoded.tell() <= MAX_PICTURE_BYTES:
            return Picture(encoded.getvalue(), "image/jpeg", *image.size)
        edge = max(image.size) * 4 // 5
