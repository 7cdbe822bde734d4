from pomona_photos.testing import encode_picture

ORIGINAL = "originals/{X}/{UUID}.jpeg"
THUMBNAIL = "resources/derivatives/masters/{X}/{UUID}_4_5005_c.jpeg"
PREVIEW = "resources/derivatives/{X}/{UUID}_1_102_o.jpeg"
RENDER = "resources/renders/{X}/{UUID}_1_201_a.jpeg"


def width(client, ref):
    result = client.call("apple_photos_get_photo", ref=ref)
    if not client.pictures:
        assert result["degraded"][0]["capability"] == "picture"
        return None
    return client.pictures[0].width


def test_the_best_file_that_is_there_and_whole_is_shown(client, library):
    ref = library.photo()
    assert width(client, ref) is None
    library.file(ref, THUMBNAIL, encode_picture(size=(30, 30)))
    library.file(ref, PREVIEW, b"damaged")
    assert width(client, ref) == 30
    library.file(ref, PREVIEW, encode_picture(size=(80, 60)))
    assert width(client, ref) == 80


def test_an_edited_photo_never_shows_its_original(client, library):
    ref = library.photo(ZADJUSTMENTSSTATE=2)
    library.file(ref, ORIGINAL, encode_picture(size=(90, 60)))
    assert width(client, ref) is None
    library.file(ref, RENDER, encode_picture(size=(40, 60)))
    assert width(client, ref) == 40


def test_no_file_outside_the_library_is_shown(mac, client, library):
    outside = mac.home / "outside.jpeg"
    outside.write_bytes(encode_picture())
    library.file(library.photo(), ORIGINAL, b"")
    for directory in (str(mac.home), "../../.."):
        assert width(client, library.photo(ZDIRECTORY=directory, ZFILENAME=outside.name)) is None
