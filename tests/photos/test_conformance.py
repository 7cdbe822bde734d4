"""Two libraries that Photos wrote. The expected values are those of their publisher's own tests, and of osxphotos."""

import shutil

import pytest

from pomona_photos.store.files import DEFAULT_LIBRARY
from pomona_photos.store.recognised import SearchIndex

TAKEN = {
    "IMG_0096.jpeg": ("3A71DE26", "2020-09-07T14:27:40", ""),
    "IMG_2774.JPG": ("F8EFA39F", "2020-08-12T22:43:32", "San Juan Capistrano"),
    "IMG_2768.JPG": ("EECD91FE", "2020-08-12T21:12:15", "San Juan Capistrano"),
    "IMG_2510.JPG": ("B6DB996D", "2020-07-18T19:00:20", "Torrance"),
    "IMG_2242.JPG": ("1CD1B172", "2020-07-05T17:07:04", "South Coast Botanic Garden, Palos Verdes Peninsula"),
}


def install(mac, samples, name):
    library = mac.home / DEFAULT_LIBRARY
    shutil.copytree(samples / f"photos/{name}.photoslibrary", library, copy_function=shutil.copyfile)
    for folder in (library, *library.rglob("*/")):
        folder.chmod(0o700)
    return library


@pytest.mark.parametrize("name", ["macos13", "macos15"])
def test_a_real_library_reads_as_its_publisher_says(mac, samples, name):
    install(mac, samples, name)
    client = mac.client(TZ="UTC")
    refs = [each["ref"] for each in client.call("apple_photos_list_photos")["items"]]
    photos = {
        each["file_name"]: each
        for each in (client.call("apple_photos_get_photo", ref=ref, picture=False) for ref in refs)
    }
    assert list(photos) == list(TAKEN)
    for file, (uuid, date, place) in TAKEN.items():
        photo = photos[file]
        assert photo["ref"].startswith(f"photos:{uuid}")
        assert photo["date"].startswith(date)
        assert place in photo.get("place", "")
        assert ("latitude" in photo) == ("place" in photo) == bool(place)

    def having(key):
        return {file: photo[key] for file, photo in photos.items() if key in photo}

    assert having("favorite").keys() == {"IMG_2510.JPG", "IMG_2768.JPG"}
    assert having("edited").keys() == {"IMG_0096.jpeg"}
    assert having("keywords") == {"IMG_2768.JPG": ["travel"], "IMG_2774.JPG": ["travel"]}
    assert having("caption") == {"IMG_2242.JPG": "Wall of plants at Botanical Garden"}
    assert (photos["IMG_2242.JPG"]["title"], photos["IMG_2242.JPG"]["local_time"]) == (
        "Living Wall",
        "2020-07-05 10:07",
    )
    assert {each["path"]: each.get("count") for each in client.call("apple_photos_list_albums")["items"]} == {
        "Empty Album": 0,
        "Farmers Market": 1,
        "Folder1": None,
        "Folder1/SubFolder1": None,
        "Travel": None,
        "Travel/San Juan Capistrano": 2,
    }
    client.index()
    for query, files in {"plants": ["IMG_2242.JPG"], "torrance": ["IMG_2510.JPG"], "travel": list(TAKEN)[1:3]}.items():
        hits = client.call("apple_search", query=query)["items"]
        assert {hit["ref"] for hit in hits} == {photos[file]["ref"] for file in files}


def test_a_real_search_index_names_photos_as_the_library_does(mac, samples, client):
    index = SearchIndex(install(mac, samples, "macos13"), "auto")
    ids = [each["ref"].removeprefix("photos:") for each in client.call("apple_photos_list_photos")["items"]]
    assert index.revisions().keys() == set(ids)
    assert index.read(ids)[ids[3]].city == ["Torrance"]
    index.psi.close()


def test_a_real_thumbnail_is_shown(mac, samples, client):
    install(mac, samples, "macos15")
    client.call("apple_photos_get_photo", ref="photos:1CD1B172-C94B-4093-A303-EE24FE7EEF60")
    assert [(each.width, each.height) for each in client.pictures] == [(360, 360)]
