"""Files for the tests, and a way to read one without a child process."""

import io
import zipfile

from PIL import Image, ImageDraw, ImageFont

from pomona.api import Attachment, File
from pomona.attachments import guarded
from pomona.attachments.formats import FormatRegistry
from pomona.system.hooks import Hooks

FORMATS = FormatRegistry(Hooks(), recognise_text=False).current()


def read(name, content, **options):
    return guarded.read(FORMATS.of(Attachment("a", name)), File(name, content, **options))[0]


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in members.items():
            package.writestr(name, content)
    return data.getvalue()


def saved(document, *arguments, **options):
    document.save(data := io.BytesIO(), *arguments, **options)
    return data.getvalue()


def lettered(text, size=(800, 260)):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).text((20, 30), text, "black", ImageFont.load_default(40))
    return image
