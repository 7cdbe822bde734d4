import pytest

from pomona_photos.testing import PhotosBuilder


@pytest.fixture
def plugins():
    return ["photos"]


@pytest.fixture
def mac(mac):
    mac.enable("photos")
    return mac


@pytest.fixture
def library(mac):
    return PhotosBuilder(mac.home)


@pytest.fixture
def found(client):
    """The refs that a search gives, once the index is current."""

    def found(query, **arguments):
        client.index()
        return [hit["ref"] for hit in client.call("apple_photos_search_photos", query=query, **arguments)["items"]]

    return found


@pytest.fixture
def listed(client):
    return lambda **arguments: [each["ref"] for each in client.call("apple_photos_list_photos", **arguments)["items"]]
