"""Images and scans reach the client as pictures, and their text reaches the index."""

import errno
import io
import random
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image

from pomona.api import Attachment, File, Tool
from pomona.attachments import guarded, pictures
from tests.host.attachments.made import FORMATS, lettered, saved
from tests.host.fakes import gaps, refs
from tests.host.tools.test_attachments import pdf

READ = "apple_read_attachment"


def shown(name, content):
    picture = guarded.picture(FORMATS.of(Attachment("a", name)), File(name, content), 1)
    return Image.open(io.BytesIO(picture.data))


def test_heic_is_decoded_upright():
    image = shown("a.HEIC", Path(__file__).with_name("red-over-blue.heic"))
    (red, _, _), (_, _, blue) = image.getpixel((32, 10)), image.getpixel((32, 118))
    assert (image.size, red > 200, blue > 200) == ((64, 128), True, True)


def test_a_photo_is_turned_scaled_and_loses_its_metadata():
    exif = Image.Exif()
    exif.update({274: 6, 270: "taken at home"})
    image = shown("a.jpg", saved(Image.new("RGB", (3136, 784)), "JPEG", exif=exif))
    assert (image.size, dict(image.getexif())) == ((392, 1568), {})


@pytest.mark.parametrize(("mode", "colour", "grey"), [("RGBA", (0, 0, 0, 0), 255), ("I;16", 32768, 128)])
def test_unusual_pixels_keep_their_look(mode, colour, grey):
    assert shown("a.png", saved(Image.new(mode, (9, 9), colour), "PNG")).getpixel((4, 4)) == (grey,) * 3


def test_a_picture_that_compresses_badly_still_fits():
    noise = Image.frombytes("RGB", (1000, 1000), random.Random(0).randbytes(3_000_000))
    assert len(pictures.scaled_down(noise).data) <= pictures.MAX_PICTURE_BYTES


def test_a_file_that_is_only_in_the_cloud_says_so(monkeypatch):
    def evicted(*_):
        raise OSError(errno.EDEADLK, "Resource deadlock avoided")

    monkeypatch.setattr(guarded, "_confine", lambda _: None)
    assert "not downloaded" in guarded.run("", evicted, FORMATS.kinds[0], File("a.pdf", b"")).message


def test_a_scanned_page_among_others_is_named_and_shown(mac, shelf):
    mac.environ["POMONA_RECOGNISE_TEXT"] = "0"
    document = pypdfium2.PdfDocument(pdf("Cover letter"))
    document.import_pages(pypdfium2.PdfDocument(saved(lettered("Signed"), "PDF")))
    shelf.attach("a", files={"a.pdf": saved(document)})
    client = mac.client(POMONA_TOOLS="compact")
    result = client.call(READ, ref="shelf:a#a.pdf")
    assert (result["text"], result["scanned_pages"], client.pictures) == ("Cover letter", [2], [])
    assert "`page`" in gaps(result)
    result = client.call("apple_call_read", tool=READ, arguments={"ref": "shelf:a#a.pdf", "page": 2})
    assert (result["page"], [each.width for each in client.pictures]) == (2, [1568])
    assert "1 to 2" in client.error(READ, ref="shelf:a#a.pdf", page=3)["hint"]


def test_any_tool_can_show_a_picture(install, client):
    def get_photo(ctx):
        """Show it."""
        return {"picture": ctx.show_picture(saved(Image.new("RGB", (40, 30)), "PNG"), "photo")}

    install("toy", tools=[Tool(get_photo)])
    assert client.call("apple_toy_get_photo")["picture"] == {"number": 1, "width": 40, "height": 30}
    assert Image.open(io.BytesIO(client.pictures[0].data)).size == (40, 30)


def test_screenshots_and_scans_are_found_by_their_text_and_logos_are_not(mac, shelf, search):
    if not mac.host.formats.current().recogniser:
        pytest.skip("no text recognition is installed")
    screenshot = shelf.attach("a", files={"IMG_1.png": saved(lettered("Gate code pangolin"), "PNG")})
    scan = shelf.attach("b", files={"b.pdf": saved(lettered("Deposit narwhal"), "PDF"), "bad.png": b"x" * 3000})
    shelf.attach("c", files={"image001.png": saved(lettered("Walrus and Sons", (420, 110)), "PNG")})
    shelf.attach("d", "a letter", files={"d.txt": b"badger"})
    assert [refs(search(word)) for word in ("pangolin", "narwhal", '"walrus"')] == [[screenshot], [scan], []]
    assert shelf.files_read.index("d.txt") < shelf.files_read.index("IMG_1.png")
