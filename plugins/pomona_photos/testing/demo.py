"""Robin's photos on the sample Mac. They are in demo.toml."""

from __future__ import annotations

from textwrap import fill

from pomona.testing import CAST, Demo
from pomona_photos.testing.builder import PhotosBuilder
from pomona_photos.testing.encoders import encode_picture


def build(demo: Demo) -> list[str]:
    """Write the library, and return searches that show it off. Each picture is a coloured card with its words."""
    story, library = demo.story(__file__), PhotosBuilder(demo.home)
    with library.batch():
        for each in story["photos"]:
            words = each.get("text") or each.get("caption") or ", ".join(each["labels"])
            picture = encode_picture(each.pop("colour"), fill(words, 34))
            people = [CAST[name].name for name in each.pop("people", ())]
            library.photo(taken=demo.at(*each.pop("at")), people=people, picture=picture, **each)
    return list(story["searches"])
