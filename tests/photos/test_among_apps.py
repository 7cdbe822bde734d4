import pytest

from pomona_contacts.testing import ContactsBuilder


@pytest.fixture
def plugins():
    return ["photos", "contacts"]


def test_a_card_finds_and_excludes_the_photos_of_its_person(mac, library):
    ContactsBuilder(mac.home).add_contact("Ann Lee", emails=["ann@post.example"])
    ann = library.photo("Picnic", people=["Ann Lee", "Bo Chen"], albums=["Park"])
    other = library.photo("Picnic", people=["Bo Chen"], albums=["Park"])
    client = mac.client()
    client.index()
    assert [hit["ref"] for hit in client.call("apple_search", query="picnic", person="Ann")["items"]] == [ann]
    client = mac.client(POMONA_EXCLUDE_PEOPLE="Ann Lee")
    for result in (client.call("apple_search", query="picnic"), client.call("apple_photos_list_photos")):
        assert [each["ref"] for each in result["items"]] == [other]
    assert client.call("apple_photos_list_albums")["items"][0]["count"] == 1
    client.error("apple_photos_get_photo", ref=ann)
