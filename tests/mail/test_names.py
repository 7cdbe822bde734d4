"""Who `sender`, `recipient` and `person` mean, with Contacts and without."""

import pytest

from pomona_contacts.testing import ContactsBuilder


@pytest.fixture
def plugins():
    return ["mail", "contacts"]


@pytest.fixture
def found(client, titles):
    """The titles that the live list gives, once the index has been seen to agree."""

    def search(**filters):
        client.index()
        live = sorted(titles("search_messages", **filters))
        assert sorted(titles("search_messages", query="plan", **filters)) == live
        return live

    return search


def test_the_name_that_results_show_selects_them(mac, mail, found):
    ContactsBuilder(mac.home).add_contact("Ana Ito", emails=["a17@post.example"])
    mail.add_message("From her", "plan", sender="a17@post.example")
    mail.add_message("To her", "plan", to=["a17@post.example"])
    mail.add_message("At work", "plan", sender="Ana Ito <ito@work.example>")
    assert found(sender="Ana Ito") == ["At work", "From her"]
    assert found(recipient="ana") == ["To her"]


def test_me_is_the_user_under_any_alias_and_not_a_part_of_james(mail, found):
    mail.add_account("Work", "robin@work.example")
    mail.add_message("Mine", "plan", sender="robin@work.example", to=["james@acme.example"], mailbox="Archive")
    mail.add_message("Alias", "plan", sender="sales@work.example", to=["james@acme.example"], mailbox="Sent Messages")
    mail.add_message("His", "plan", sender="James <james@acme.example>", to=["robin@work.example"])
    assert found(sender="me") == ["Alias", "Mine"]
    assert found(recipient="Me") == ["His"]


def test_a_person_without_a_card_is_found_with_the_surname_first(mail, client, found):
    mail.add_message("Hers", "plan", sender='"Lee, Ann" <al@corp.example>')
    mail.add_message("Tagged", "plan", sender='"Ann Lee (Sales)" <ann@corp.example>')
    mail.add_message("Others", "plan", sender="Joann Lee <jl@corp.example>", to=["Ann Poe <ap@corp.example>"])
    assert found(person="Ann Lee") == ["Hers", "Tagged"]
    assert "Hers" in [hit["title"] for hit in client.call("apple_search", person="Ann Lee")["items"]]


def test_a_count_takes_the_dates_of_its_list(mail, client):
    mail.add_message("Now", read=False)
    assert client.call("apple_mail_count_messages", after="-1d")["unread"] == 1
    assert client.call("apple_mail_count_messages", before="-1d")["total"] == 0


def test_rerank_reaches_the_search(mac, mail, client):
    mac.environ["POMONA_RERANK_MODEL"] = "none"
    mail.add_message("Plan", "plan")
    client.index()
    result = client.call("apple_mail_search_messages", query="plan", rerank=True)
    assert [each["capability"] for each in result["degraded"]] == ["rerank"]


def test_a_name_says_who_else_has_it_within_the_scope(mac, mail, client):
    ContactsBuilder(mac.home).add_contact("Mark Chen", emails=["chen@post.example"])
    mail.add_message("Card", sender="Mark Chen <chen@post.example>")
    mail.add_message("Shop", sender="Market Hall <hall@shop.example>")
    mail.add_message("Spam", sender="Mark Prize <prize@spam.example>", mailbox="Junk")
    assert "others" not in client.call("apple_mail_search_messages", person="Mark")["person"]
    mail.add_message("No card", sender='"Ortiz, Mark" <mo@corp.example>')
    for tool in ("apple_mail_search_messages", "apple_search"):
        person = client.call(tool, person="Mark")["person"]
        assert person["name"] == "Mark Chen"
        assert person["others"] == [{"name": "Ortiz, Mark", "handle": "mo@corp.example"}]
    assert "others" not in client.call("apple_search", person="Mark Chen")["person"]
    for narrowing in ({"POMONA_EXCLUDE_PEOPLE": "mo@corp.example"}, {"POMONA_SURFACES": "contacts"}):
        assert "Ortiz" not in str(mac.client(**narrowing).call("apple_search", person="Mark"))


def test_a_name_without_a_card_says_when_it_covers_several(mail, client):
    mail.add_message("One", sender="Mark Chen <chen@post.example>")
    assert "others" not in client.call("apple_mail_search_messages", person="Mark")["person"]
    mail.add_message("Two", sender="Mark Ortiz <mo@corp.example>")
    others = client.call("apple_mail_search_messages", person="Mark")["person"]["others"]
    assert {each["name"] for each in others} == {"Mark Chen", "Mark Ortiz"}


def test_arabic_names_and_subjects_match_however_they_are_written(mail, found):
    mail.add_message("كِتَاب ٤٥", "plan", sender="أحمد <a@post.example>")
    assert found(person="احمد") == found(sender="احمد") == found(subject="کتاب 45") == ["كِتَاب ٤٥"]
