"""Places and pictures for a sample library."""

from __future__ import annotations

import plistlib
from collections.abc import Sequence
from io import BytesIO


def encode_place(names: Sequence[str]) -> bytes:
    """The `ZREVERSELOCATIONDATA` of a place. The last two of its names are the city and the country."""
    objects: list[object] = ["$null"]

    def keep(value: object) -> plistlib.UID:
        if isinstance(value, dict):
            value = {key: keep(each) for key, each in value.items()}
        elif isinstance(value, list):
            value = {"NS.objects": [keep(each) for each in value]}
        objects.append(value)
        return plistlib.UID(len(objects) - 1)

    areas = [{"name": name, "area": 10.0**size, "placeType": size} for size, name in enumerate(names)]
    address = {"_city": names[-2], "_country": names[-1]}
    root = keep({"addressString": ", ".join(names), "postalAddress": address, "mapItem": {"sortedPlaceInfos": areas}})
    archive = {"$archiver": "NSKeyedArchiver", "$version": 100000, "$top": {"root": root}, "$objects": objects}
    return plistlib.dumps(archive, fmt=plistlib.FMT_BINARY)


def encode_picture(colour: str = "skyblue", words: str = "", size: tuple[int, int] = (480, 360)) -> bytes:
    """A JPEG of one colour, with some words on it."""
    from PIL import Image, ImageDraw

    picture, file = Image.new("RGB", size, colour), BytesIO()
    if words:
        ImageDraw.Draw(picture).multiline_text((24, 24), words, fill="black", font_size=24)
    picture.save(file, "JPEG")
    return file.getvalue()
