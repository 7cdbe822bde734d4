import math
from itertools import combinations

import pytest

from tests.discover.connections.library import every_page
from tests.host.fakes import refs

SUBJECTS = {
    "baking": "flour yeast oven crust dough",
    "sailing": "rudder keel anchor mast harbour",
    "chinese": "铁路 车站 列车 月台 乘客",
}


@pytest.fixture
def members(notes):
    return {
        subject: {notes.add_note(*chosen[:1], " ".join(chosen[1:])) for chosen in combinations(words.split(), 4)}
        for subject, words in SUBJECTS.items()
    }


def test_each_subject_is_a_topic_labelled_by_its_own_words(members, client, ask):
    topics = ask("apple_topics", count=3)["items"]
    assert len(topics) == 3
    for topic in topics:
        [subject] = [name for name, words in SUBJECTS.items() if set(topic["keywords"]) <= set(words.split())]
        assert set(refs(ask("apple_topics", count=3, topic=topic["topic"]))) == members[subject]
        assert topic["size"] == 5
    assert "no topic 3" in client.error("apple_topics", count=3, topic=3)["error"]


def test_the_map_has_every_item_once_near_its_topic_and_is_the_same_after_a_restart(mac, members, ask):
    centres = {each["topic"]: (each["x"], each["y"]) for each in ask("apple_topics", count=3)["items"]}
    points = every_page(ask, "apple_topics", count=3, map=True, limit=4)
    assert sorted(point["ref"] for point in points) == sorted(set().union(*members.values()))
    for point in points:
        place = point["x"], point["y"]
        assert all(0 <= each <= 1 for each in place)
        assert min(centres, key=lambda topic: math.dist(centres[topic], place)) == point["topic"]
        assert {point["ref"], *point["neighbours"][:4]} in members.values()
    mac.restart()
    assert ask("apple_topics", count=3, map=True)["items"] == points


def test_the_number_of_topics_is_that_of_the_subjects(notes, ask):
    subjects = [[f"{letter * 3}{other * 3}" for other in "uvwxy"] for letter in "abcdefghijklmno"]
    members = [{notes.add_note(" ".join(chosen)) for chosen in combinations(words, 4)} for words in subjects]
    found = [set(refs(ask("apple_topics", topic=each["topic"]))) for each in ask("apple_topics")["items"]]
    assert sorted(map(sorted, found)) == sorted(map(sorted, members))


@pytest.mark.parametrize("restarts", [False, True])
def test_a_topic_keeps_its_id_when_a_larger_one_arrives(mac, notes, members, ask, restarts):
    before = {each["topic"]: refs(ask("apple_topics", topic=each["topic"])) for each in ask("apple_topics")["items"]}
    for chosen in combinations(["violin", "cello", "viola", "oboe", "flute", "harp"], 4):
        notes.add_note(" ".join(chosen))
    if restarts:
        mac.restart()
    for topic, items in before.items():
        assert set(refs(ask("apple_topics", topic=topic))) == set(items)
    after = ask("apple_topics")["items"]
    assert restarts or {each["topic"] for each in after} > before.keys()
    assert refs(ask("apple_topics", topic=0)) == refs(ask("apple_topics", topic=after[0]["topic"]))
