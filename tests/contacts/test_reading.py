import shutil
from datetime import date, datetime

import pytest

from pomona.api import ACCOUNTS_PATH, to_apple_time
from pomona.testing import check_plugin
from pomona_contacts.decoders import age, next_anniversary
from pomona_contacts.store import FILE_NAME, FOLDER
from pomona_contacts.testing import ContactsBuilder

GET = "apple_contacts_get_contact"


def test_the_demo_keeps_the_contract(mac, client):
    [query] = mac.build_demo()
    check_plugin(mac, "contacts")
    assert client.call("apple_search", query=query)["items"][0]["title"] == "Gus Delgado"


def test_the_root_and_every_account_are_read_and_a_new_account_is_noticed(mac, contacts, names):
    ContactsBuilder(mac.home, "On My Mac").add_contact("Ada Local")
    contacts.add_contact("Bo Cloud")
    assert names() == ["Ada Local", "Bo Cloud"]
    ContactsBuilder(mac.home, "Work").add_contact("Cy Work")
    assert names() == ["Ada Local", "Bo Cloud", "Cy Work"]
    assert names(account="work") == ["Cy Work"]


def test_a_card_in_apples_own_schema_reads_in_full(mac, client, samples):
    """The person of the sample vCard, in a store made from the DDL of macOS 26."""
    store = ContactsBuilder(mac.home, schema=(samples / "contacts/schema/macos-26.6.sql").read_text())
    lines = (samples / "contacts/vcard/John_Doe_MAC_ADDRESS_BOOK.vcf").read_text().splitlines()
    numbers = [line.rpartition(":")[2] for line in lines if line.startswith("TEL") or ".TEL" in line]
    labels = ["Work", "Home", "Mobile", "HomeFAX", "WorkFAX", "Pager"]
    ref = store.add_contact(
        "John Doe",
        unique_id="6B29A774-D124-4822-B8D0-2780EC117F60:ABPerson",
        title="Mr.",
        suffix="Sr.",
        organization="IBM",
        phones=list(zip([*labels, "AssistantPhone"], numbers, strict=True)),
        emails=[(None, "john.doe@ibm.com")],
        addresses=[("home", "Silicon Alley 5,\nFloor 2")],
        urls=["http://www.ibm.com"],
        related_names=[("_$!<Spouse>!$_", "Jenny")],
        social_profiles=["jdoe"],
        instant_messages=["john@chat.example"],
        birthday=date(2012, 6, 6),
        dates={"_$!<Anniversary>!$_": date(1604, 7, 1)},
        note="Favourite colour: blue",
        groups=["Clients"],
    )
    store.sql("UPDATE ZABCDPOSTALADDRESS SET ZSTREET = 'Alley 5\nFloor 2', ZCITY = 'New York', ZZIPCODE = '12345'")
    store.sql("UPDATE ZABCDSOCIALPROFILE SET ZSERVICENAME = 'twitter'")
    store.sql("INSERT INTO ZABCDSERVICE (Z_PK, ZSERVICENAME) VALUES (3, 'JabberInstant')")
    store.sql("UPDATE ZABCDMESSAGINGADDRESS SET ZSERVICE = 3")
    store.sql(
        "INSERT INTO ZABCDDATECOMPONENTS (ZCONTACT, ZCALENDARIDENTIFIER, ZMONTH, ZDAY) "
        "SELECT ZCONTACT, 'chinese', 4, 17 FROM ZABCDNOTE"
    )
    card = client.call(GET, ref=ref)
    assert (card["name"], card["name_prefix"], card["organization"]) == ("John Doe Sr.", "Mr.", "IBM")
    assert [each["value"] for each in card["phones"]] == numbers
    shown = ["work", "home", "mobile", "home fax", "work fax", "pager", "AssistantPhone"]
    assert [each["label"] for each in card["phones"]] == shown
    assert card["emails"] == [{"value": "john.doe@ibm.com"}]
    assert card["addresses"] == [{"label": "home", "value": "Alley 5, Floor 2, New York, 12345"}]
    assert card["urls"] == [{"label": "home page", "value": "http://www.ibm.com"}]
    assert card["related_names"] == [{"label": "spouse", "value": "Jenny"}]
    assert card["social_profiles"] == [{"label": "twitter", "value": "jdoe"}]
    assert card["instant_messages"] == [{"label": "Jabber", "value": "john@chat.example"}]
    assert (card["birthday"], card["dates"]) == ("2012-06-06", [{"label": "anniversary", "value": "--07-01"}])
    assert card["other_calendar_birthday"] == "chinese calendar: month 4, day 17"
    assert (card["text"], card["groups"]) == ("Favourite colour: blue", ["Clients"])
    assert card["url"] == "addressbook://6B29A774-D124-4822-B8D0-2780EC117F60:ABPerson"
    check_plugin(mac, "contacts")


def test_an_older_release_has_other_entity_numbers_and_fewer_columns(contacts, client):
    ref = contacts.add_contact("Ada Old", groups=["Choir"], phones=["415 555 0101"])
    for statement in (
        "UPDATE Z_PRIMARYKEY SET Z_ENT = Z_ENT - 10",
        "UPDATE ZABCDRECORD SET Z_ENT = Z_ENT - 10",
        "ALTER TABLE Z_22PARENTGROUPS RENAME COLUMN Z_22CONTACTS TO Z_19CONTACTS",
        "ALTER TABLE Z_22PARENTGROUPS RENAME COLUMN Z_19PARENTGROUPS1 TO Z_15PARENTGROUPS1",
        "ALTER TABLE Z_22PARENTGROUPS RENAME TO Z_19PARENTGROUPS",
        "ALTER TABLE ZABCDRECORD DROP COLUMN ZLINKID",
        "ALTER TABLE ZABCDPHONENUMBER DROP COLUMN ZISPRIMARY",
        "DROP TABLE ZABCDSOCIALPROFILE",
    ):
        contacts.sql(statement)
    card = client.call(GET, ref=ref)
    assert (card["groups"], card["phones"][0]["value"]) == (["Choir"], "415 555 0101")


def test_display_names(contacts, names):
    contacts.add_contact("Gus Delgado", organization="Acme", company=True)
    contacts.add_contact(nickname="Bee")
    contacts.add_contact(emails=["c@post.example"])
    contacts.add_contact(first_name="伟", last_name="陈")
    contacts.add_contact()
    assert names() == ["Acme", "Bee", "c@post.example", "No Name", "陈伟"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SOFIA alv", ["Sofía Álvarez"]),
        ("田中陽子", ["田中陽子"]),
        ("yoko", ["田中陽子"]),
        ("555-0144", ["Sofía Álvarez"]),
        ("+1 415 555 0144", ["Sofía Álvarez"]),
        ("@post.example", ["Sofía Álvarez"]),
        ("kyoto", ["Zed Kyoto", "田中陽子"]),
        ("%", []),
    ],
)
def test_search(contacts, names, query, expected):
    with contacts:
        contacts.add_contact("Sofía Álvarez", phones=["(415) 555-0144"], emails=["sofia@post.example"])
        contacts.add_contact(first_name="陽子", last_name="田中", phonetic_first_name="Yoko", note="Inn in Kyoto")
        contacts.add_contact("Zed Kyoto")
    assert names("search_contacts", query=query) == expected


def test_a_misspelt_name_gives_suggestions_and_no_hit(contacts, client):
    contacts.add_contact("Priya Raman")
    result = client.call("apple_contacts_search_contacts", query="Pryia Raman")
    assert (result["items"], result["similar_names"]) == ([], ["Priya Raman"])


def test_groups_nest_and_are_counted(contacts, client, names):
    contacts.group("Altos", parent="Choir")
    contacts.add_contact("Ada A", groups=["Altos"])
    contacts.add_contact("Bo B")
    assert names(group="choir") == ["Ada A"]
    groups = client.call("apple_contacts_list_groups")["items"]
    counts = {each["group"]: each["contacts"] for each in groups if each["account"] == "iCloud"}
    assert counts == {"All Contacts": 2, "Altos": 1, "Choir": 0}
    assert "Choir" in client.error("apple_contacts_list_contacts", group="Band")["hint"]


@pytest.mark.parametrize(
    ("zone", "seconds", "expected"),
    [
        ("Pacific/Kiritimati", -462628800, "1986-05-05"),
        ("America/Los_Angeles", -462628800 - 12 * 3600, "1986-05-05"),
        ("Asia/Shanghai", to_apple_time(datetime.fromisoformat("2005-05-05T00:00+08:00")), "2005-05-05"),
        ("America/Los_Angeles", -12523982400, "--02-18"),
    ],
)
def test_a_birthday_is_a_date_counted_from_2001(mac, contacts, zone, seconds, expected):
    ref = contacts.add_contact("Ada A")
    contacts.sql("UPDATE ZABCDRECORD SET ZBIRTHDAY = ?", seconds)
    card = mac.client(TZ=zone).call(GET, ref=ref)
    assert card["birthday"] == expected
    assert ("age" in card) == (not expected.startswith("--"))


def test_the_yearless_column_counts_only_without_the_whole_date(contacts, client):
    ref = contacts.add_contact("Ada A", birthday=date(1990, 6, 14))
    contacts.sql("UPDATE ZABCDRECORD SET ZBIRTHDAYYEARLESS = 86400 * 31, ZBIRTHDAYYEAR = 1980")
    assert client.call(GET, ref=ref)["birthday"] == "1990-06-14"
    contacts.edit(ref, birthday=None)
    assert client.call(GET, ref=ref)["birthday"] == "1980-02-01"


def test_ages_and_leap_days():
    assert next_anniversary(date(1604, 2, 29), date(2027, 1, 1)) == date(2027, 2, 28)
    assert next_anniversary(date(1604, 2, 29), date(2027, 3, 1)) == date(2028, 2, 29)
    assert [age(date(1990, 6, 14), date(2026, 6, day)) for day in (13, 14, 15)] == [35, 36, 36]


def test_birthdays_are_listed_soonest_first(mac, names):
    mac.build_demo()
    listed = names(sort="birthday")
    assert listed.index("Sofía Álvarez") < listed.index("Nora Hale") < listed.index("Maya Okafor")
    assert "Gus Delgado" not in listed


def test_a_ref_survives_a_rename_and_names_nobody_else_in_a_new_store(mac, contacts, client):
    ref = contacts.add_contact("Ada A")
    contacts.edit(ref, last_name="B")
    assert client.call(GET, ref=ref)["name"] == "Ada B"
    shutil.rmtree(contacts.path.parent)
    ContactsBuilder(mac.home).add_contact("Someone Else")
    assert "Nothing has the ref" in client.error(GET, ref=ref)["error"]


def test_a_damaged_store_costs_only_its_account_and_says_so(contacts, work, client):
    contacts.add_contact("Ada A")
    work.path.write_bytes(b"not a database" * 100)
    client.index()
    for result in (client.call("apple_contacts_list_contacts"), client.call("apple_search", query="ada")):
        assert [item["title"] for item in result["items"]] == ["Ada A"]
        assert "Could not understand" in result["degraded"][0]["reason"]
    assert not client.call("apple_contacts_diagnostics")["ok"]


def test_nothing_readable_never_looks_empty(mac, client):
    assert "Could not find" in client.call("apple_contacts_list_contacts")["degraded"][0]["reason"]
    contacts = ContactsBuilder(mac.home)
    contacts.add_contact("Ada A")
    for denied in (mac.home / FOLDER, contacts.path.parent):  # the root store alone opens, and has nobody
        with mac.denied(denied):
            assert "Privacy_Contacts" in client.call("apple_contacts_list_contacts")["degraded"][0]["hint"]
            assert "denied" in client.error("apple_contacts_resolve_handles", handles=["a@b.example"])["error"]


def test_accounts_go_by_id_without_full_disk_access(mac, contacts, client):
    contacts.add_contact("Ada A")
    with mac.denied(mac.home / ACCOUNTS_PATH.parent):
        assert client.call("apple_contacts_list_contacts")["items"][0]["account"] == contacts.account_id


def test_the_store_setting_reads_one_file(mac, contacts, work, names):
    contacts.add_contact("Ada A")
    work.add_contact("Bo B")
    mac.environ["APPLE_CONTACTS_STORE"] = str(work.path.with_name(FILE_NAME))
    assert names() == ["Bo B"]
