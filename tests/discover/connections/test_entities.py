import pytest

from pomona.api import Participant
from pomona_contacts.testing import ContactsBuilder
from pomona_discover.connections import graph
from tests.host.fakes import refs


@pytest.fixture
def plugins():
    return ["notes", "contacts", "discover"]


@pytest.fixture
def listed(notes, ask):
    """Adds a note for each text, and gives the entities by name."""

    def entities(*texts, **arguments):
        for text in texts:
            notes.add_note("a note", text)
        return {each["name"]: each for each in ask("apple_list_entities", **arguments)["items"]}

    return entities


def test_recurring_names_are_entities_and_ordinary_capitals_are_not(listed):
    found = listed(
        "Budget talks with Mercedes on Monday. Please ask the Vice President of Bank of Tarvia.",
        "Budget again: the budget of a vice president. Call Mercedes in March, and the Vice President.",
        "Please visit São Paulo with Quentin. I'm at the Bank of Tarvia, see https://x.example/Docs.",
        "Flying to Sao Paulo on Monday. Don't open https://x.example/Docs. I'm late.",
    )
    assert found.keys() == {"Mercedes", "Bank of Tarvia", "São Paulo"}
    assert [each["count"] for each in found.values()] == [2, 2, 2]


def test_aliases_are_merged_unless_they_are_ambiguous(listed):
    found = listed(
        *["Lunch with Priya Raman, then Sam Ortiz and Sam Whitlock."] * 2,
        *["Ask Priya and Sam about it, or Raman. #PriyaRaman"] * 2,
        "The Federal Maritime Commission (FMC) ruled.",
        "We wrote to the FMC.",
    )
    assert found["Priya Raman"]["aliases"] == ["#priyaraman", "Priya", "Raman"]
    assert (found["Priya Raman"]["count"], found["Priya Raman"]["kinds"]) == (4, ["name", "tag"])
    assert found["Federal Maritime Commission"]["aliases"] == ["FMC"]
    assert {"Sam", "Sam Ortiz", "Sam Whitlock"} <= found.keys()


def test_chinese_names(listed, ask):
    found = listed(
        "陈伟下周去上海，和青山科技开会。", "昨天在上海见了陈伟，青山科技的合同很顺利。", "陈伟用Atlas画图。"
    )
    assert {name: each["count"] for name, each in found.items()} == {"陈伟": 3, "上海": 2, "青山科技": 2}
    assert len(ask("apple_entity_items", entity="陈伟")["items"]) == 3
    assert len(ask("apple_entity_items", entity="Atlas")["items"]) == 1


def test_a_contact_joins_mentions_and_the_items_that_they_take_part_in(mac, app, notes, listed, ask):
    letters = app("letters")
    with ContactsBuilder(mac.home) as contacts:
        card = contacts.add_contact("Maya Okafor", emails=["maya@example.com"])
        contacts.add_contact("Robin Hale", emails=["robin@example.com"], me=True)
        contacts.add_contact("Never Mentioned")
    people = (Participant("maya@example.com", role="from"), Participant("robin@example.com", role="to"))
    letter, note = letters.put("one", "hello Robin", people=people), notes.add_note("Plan", "Maya will lead.")
    [(name, maya)] = listed().items()
    assert (name, maya["ref"], maya["kinds"], maya["count"]) == ("Maya Okafor", card, ["contact"], 2)
    assert refs(ask("apple_entity_items", entity="maya")) == [note, letter]
    assert refs(ask("apple_entity_items", entity=card, surfaces="letters")) == [letter]


def test_items_come_by_mention_weight_in_any_case_and_as_whole_words(notes, ask):
    often = notes.add_note("Cars", "I like Mercedes. A Mercedes lasts, and Mercedes's seats are good.")
    once = [notes.add_note("Other", text) for text in ("We hired a Mercedes for the day.", "the MERCEDES broke")]
    notes.add_note("Not it", "About Mercedesstrasse.")
    result = ask("apple_entity_items", entity="mercedes")
    assert (refs(result)[0], set(refs(result)[1:]), result.get("match")) == (often, set(once), None)
    assert all("mercedes" in item["snippet"].lower() for item in result["items"])


def test_a_name_that_is_also_a_word_keeps_to_its_capital(mac, notes, ask):
    ContactsBuilder(mac.home).add_contact("Will Turner")
    meant = notes.add_note("Lunch", "Ate with Will today.")
    for text in ("It will rain.", "Will it snow? It will."):
        notes.add_note("Weather", text)
    assert refs(ask("apple_entity_items", entity="Will Turner")) == [meant]


def test_names_that_are_no_exact_entity(notes, client, listed, ask):
    listed(*["Met Harborline and Harbison, and Lindqvist."] * 2, "A word with Quentin. #ice", "Thin ice.")

    def outcome(name):
        result = ask("apple_entity_items", entity=name)
        return result.get("match"), len(result["items"]), result.get("did_you_mean")

    assert outcome("Quentin") == ("text", 1, None)
    assert outcome("Lindq") == ("partial", 2, None)
    assert outcome("Harbourline") == ("none", 0, ["Harborline"])
    assert outcome("(.*") == ("none", 0, None)
    assert (outcome("#ice"), outcome("ice")) == ((None, 1, None), (None, 2, None))
    assert set(client.error("apple_entity_items", entity="Harb")["candidates"]) == {"Harborline", "Harbison"}
    assert listed(query="harb").keys() == {"Harborline", "Harbison"}
    assert listed(kind="tag").keys() == {"#ice"}


def test_only_changed_items_are_scanned_again(notes, listed, monkeypatch):
    gone = [notes.add_note("a note", "A visit to Tarvia.") for _ in range(2)]
    assert listed("Lunch with Mercedes.").keys() == {"Tarvia"}
    scanned, scan = [], graph.written_names
    monkeypatch.setattr(graph, "written_names", lambda text: scanned.append(text) or scan(text))
    notes.delete(gone[0])
    assert listed("Tea with Mercedes.").keys() == {"Mercedes"}
    assert scanned == ["a note\nTea with Mercedes."]


def test_a_first_name_is_told_from_a_word_a_place_and_a_namesake(mac, notes, listed, ask):
    meant = {
        "Priya Raman": ["Send the contract to Priya Friday", "lunch with priya", "Priya's draft is late"],
        "Maya Okafor": ["Maya Feedback", "Maya Onboarding Notes", "The Maya ruins"],
        "Sofía Marín": ["Lunch with Sofia", "SOFIA MARIN called"],
        "Paris Nolan": ["Paris said yes.", "Dinner with Paris Nolan"],
        "Mark Evans": ["Ask Mark about it.", "Mark wants the boxes."],
    }
    others = ["We fly to Paris", "Paris hotels", "Mark the boxes", "a mark on the wall", "A poem by Maya Angelou"]
    others += ["Hit the Mark"]
    with ContactsBuilder(mac.home) as contacts:
        for name in meant:
            contacts.add_contact(name)
    added = {text: notes.add_note(text) for texts in (*meant.values(), others, ["We flew to Sofia"]) for text in texts}
    found = listed()
    guessed = set()
    for name, texts in meant.items():
        items = ask("apple_entity_items", entity=name)["items"]
        assert {item["ref"] for item in items} == {added[text] for text in texts}, name
        assert found[name]["count"] == len(items)
        guessed |= {item["title"] for item in items if item.get("guess")}
    assert guessed >= {"Paris said yes.", "Ask Mark about it.", "The Maya ruins"}
    assert guessed.isdisjoint(["Dinner with Paris Nolan", "Lunch with Sofia", meant["Priya Raman"][0]])
    assert (found["Mark Evans"].get("guess"), found["Paris Nolan"].get("guess")) == (True, None)


def test_a_word_of_an_institutions_name_is_no_alias_and_a_count_is_its_list(listed, ask):
    found = listed(
        *["Pay for the Canadian Armed Forces, and the Tarvia Water Board."] * 2,
        *["A trip for Canadian farmers to Tarvia."] * 2,
        "off to tarvia",
    )
    assert {name: (each["count"], each.get("aliases")) for name, each in found.items()} == {
        "Canadian Armed Forces": (2, None),
        "Tarvia Water Board": (2, None),
        "Tarvia": (3, None),
    }
    assert all(ask("apple_entity_items", entity=name)["total"] == each["count"] for name, each in found.items())
