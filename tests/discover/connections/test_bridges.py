import json
import threading
import tomllib
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from pomona_discover.connections import bridges, cache, shelf
from pomona_discover.connections.space import largest
from tests.discover.connections.library import add_chain, add_filler, triples
from tests.host.fakes import gaps, refs

CHAINS = tomllib.loads((Path(__file__).parents[3] / "benchmarks" / "chains.toml").read_text(encoding="utf-8"))["chain"]


def test_a_library_in_one_folder_has_bridges_with_quotes(notes, ask):
    add_filler(notes)
    a, b, c = add_chain(notes)
    result = ask("apple_bridges")
    assert triples(result) == [(b, {a, c})]
    [bridge] = result["items"]
    for end in "ac":
        word = "moraine" if bridge[end]["ref"] == a else "barrel"
        assert word in bridge[end]["quote"]
        assert word in bridge["b"][f"quote_{end}"]
    assert bridge["b"]["quote_a"] != bridge["b"]["quote_c"]
    assert bridge["similarity"]["ac"] < min(bridge["similarity"]["ab"], bridge["similarity"]["bc"])


def test_by_meaning_chains_are_found_and_related_notes_need_no_shared_word(mac, notes, ask):
    del mac.environ["POMONA_MODEL"]
    add_filler(notes)
    chains = [[notes.add_note(*chain[part]) for part in "abc"] for chain in CHAINS[:5]]
    car = notes.add_note("Automobile", "The engine of my automobile stalls; a mechanic must repair it.", folder="One")
    garage = notes.add_note("Garage", "Car broke down again, so the motor needs fixing at the garage.", folder="Two")
    chinese = [
        notes.add_note(text) for text in ("周末去菜市场买新鲜蔬菜水果做晚饭", "季度财务报表显示公司利润增长明显")
    ]

    found = triples(ask("apple_bridges", limit=10))
    assert all((b, {a, c}) in found for a, b, c in chains)
    [link, *_] = ask("apple_bridges", between=["sleep", "coffee"])["items"]
    assert (link["a"], link["b"]["ref"]) == ({"subject": "sleep"}, chains[3][1])
    assert "weak" not in link
    chess, memory, language = (notes.add_note(*CHAINS[9][part]) for part in "abc")
    [link, *_] = ask("apple_bridges", between=[chess, language])["items"]
    assert (link["b"]["ref"], link["weak"]) == (memory, True)
    [relative, *_] = ask("apple_related", ref=car)["items"]
    assert relative["ref"] == garage
    assert [reason.partition(" (")[0] for reason in relative["why"]] == ["similar meaning"]
    pairs = [card for card in ask("apple_feed", limit=50)["items"] if card["kind"] == "pair"]
    assert {car, garage} in [{each["ref"] for each in pair["evidence"]} for pair in pairs]
    # To an English model, all Chinese looks alike.
    assert refs(ask("apple_related", ref=chinese[0])) == []


def test_chinese_notes_are_bridged_by_their_words(notes, ask):
    add_filler(notes)
    a = notes.add_note("登山", "冰川和雪山的海拔很高，需要氧气。")
    b = notes.add_note("随想", "冰川和雪山的海拔很高。葡萄酒的橡木和酒庄很重要。")
    c = notes.add_note("品尝", "葡萄酒的橡木香气来自法国酒庄。")
    assert triples(ask("apple_bridges")) == [(b, {a, c})]


def test_copies_and_empty_notes_make_no_bridges(notes, ask):
    add_filler(notes)
    add_chain(notes)
    add_chain(notes)
    notes.add_note("glacier vineyard")
    notes.add_note("", "")
    [bridge] = ask("apple_bridges")["items"]
    assert bridge["b"]["title"] == "glaciervineyard"


def test_ends_that_are_linked_already_are_no_discovery(notes, ask):
    add_filler(notes)
    add_chain(notes, tail=" [[vineyardology]]")
    assert ask("apple_bridges")["items"] == []


def test_no_hub_dominates(notes, ask):
    subjects = [" ".join(f"{letter * 3}{other * 3}" for other in "uvwxyz") for letter in "abcdef"]
    for subject in subjects:
        notes.add_note(subject)
    hub = notes.add_note("Everything", ".\n".join(subjects))
    uses = Counter(ref for b, ends in triples(ask("apple_bridges", limit=50)) for ref in (b, *ends))
    assert uses[hub] == 2


def test_between_takes_refs_subjects_or_one_side(notes, client, ask):
    add_filler(notes)
    a, b, c = add_chain(notes)
    assert triples(ask("apple_bridges", between=[a, c])) == [(b, {a, c})]
    assert triples(ask("apple_bridges", between=["glaciers", c])) == [(b, {None, c})]
    assert triples(ask("apple_bridges", between=a)) == [(b, {a, c})]
    nothing = ask("apple_bridges", between=["glacier", "passport"])
    assert (nothing["items"], "No item" in nothing["note"]) == ([], True)
    assert "same" in client.error("apple_bridges", between=["Ice", "ice"])["error"]
    assert "Nothing has the ref" in client.error("apple_bridges", between=["notes:nope", "ice"])["error"]
    assert "no subject" in client.error("apple_bridges", between=["?", "ice"])["error"]


def test_filters_bound_all_three_items(notes, client, ask):
    add_filler(notes, folder="Work")
    a, b, c = add_chain(notes, folders=["Work"] * 3)
    add_chain(notes, "saddle bridle stirrup", "kiln glaze porcelain", ["Work", "Home", "Work"])
    assert len(ask("apple_bridges")["items"]) == 2
    assert triples(ask("apple_bridges", folder="Work")) == [(b, {a, c})]
    assert len(ask("apple_bridges", after="-3h")["items"]) == 2
    assert ask("apple_bridges", before="-3h")["items"] == []
    assert "Unknown folder" in client.error("apple_bridges", folder="Wrok")["error"]


def test_a_stale_result_is_served_while_one_refresh_runs(notes, client, ask, monkeypatch):
    add_filler(notes)
    a, b, c = add_chain(notes)
    *_, doomed = add_chain(notes, "saddle bridle stirrup", "kiln glaze porcelain")
    first = ask("apple_bridges")
    release, runs, find = threading.Event(), [], bridges.find_bridges
    monkeypatch.setattr(bridges, "find_bridges", lambda among: (runs.append(1), release.wait(60), find(among))[-1])
    monkeypatch.setattr(cache, "QUICK_SECONDS", 0.01)
    notes.lock(doomed)
    add_chain(notes, "anchor rudder keel", "violet tulip orchid")
    client.index()
    for _ in range(3):
        stale = client.call("apple_bridges")
        assert (stale["state"], stale["edition"]) == ("refreshing", first["edition"])
        assert triples(stale) == [(b, {a, c})]
    release.set()
    assert len(ask("apple_bridges")["items"]) == 2
    assert runs == [1]


def test_a_slow_first_computation_says_so_and_a_failed_one_is_tried_again(monkeypatch):
    monkeypatch.setattr(cache, "FIRST_WAIT_SECONDS", 0)
    results, release = cache.Cache(), threading.Event()
    assert results.get("key", 1, lambda _: release.wait(60) / 0) == (None, "running")
    release.set()
    monkeypatch.undo()
    with pytest.raises(ZeroDivisionError):
        results.get("key", 1, lambda _: "unused")
    assert results.get("key", 1, lambda _: "value")[0].value == "value"


def test_a_cut_library_says_so(notes, ask, monkeypatch):
    monkeypatch.setattr(shelf, "MAX_ITEMS", 4)
    add_filler(notes)
    result = ask("apple_bridges")
    assert (result["considered"], "older-items" in gaps(result)) == (4, True)


WHOLE_LIBRARY = ["apple_bridges", "apple_topics", "apple_feed", "apple_list_entities"]


def test_one_client_never_gets_what_was_computed_for_another(mac, notes, ask):
    add_filler(notes)
    add_chain(notes, "glacier moraine crevasse", folders=["Private"] * 3, tail=" #glacier")
    narrow = mac.client(APPLE_NOTES_EXCLUDE_FOLDERS="Private")
    for tool in WHOLE_LIBRARY:
        assert "glacier" in json.dumps(ask(tool))
        assert "glacier" not in json.dumps(ask(tool, client=narrow))
    assert ask("apple_entity_items", client=narrow, entity="glacier")["items"] == []


def test_a_denied_store_is_neither_empty_nor_served_from_memory(mac, notes, client, ask):
    add_chain(notes, tail=" #glacier")
    assert all(ask(tool)["items"] for tool in WHOLE_LIBRARY)
    with mac.denied(mac.home / "Library"):
        mac.restart()
        for tool in WHOLE_LIBRARY:
            result = client.call(tool)
            assert (result["items"], "Full Disk Access" in gaps(result)) == ([], True)


@pytest.mark.parametrize("count", [0, 1, 2])
def test_a_library_with_next_to_nothing(notes, ask, count):
    notes.add_folder("Notes")
    for _ in range(count):
        notes.add_note("Glacier", "moraine crevasse serac icefall")
    assert ask("apple_bridges")["items"] == ask("apple_feed")["items"] == []
    assert ask("apple_bridges", between=["glacier", "vineyard"])["items"] == []
    assert len(ask("apple_topics", map=True)["items"]) == count


@pytest.mark.parametrize("width", [5, 200, 1003])
def test_the_quick_selection_agrees_with_sorting(width):
    matrix = np.random.default_rng(0).standard_normal((40, width), np.float32)
    matrix[0, -1] = 9
    assert (largest(matrix, 4)[0] == np.argsort(-matrix)[:, :4]).all()


def test_a_leg_needs_two_words_in_one_sentence_of_each_and_one_makes_it_weak(notes, ask):
    add_filler(notes)
    notes.add_note("Wine", "All about the vineyard harvest barrel cellar.")
    notes.add_note(
        "Both", "There is the glacier moraine crevasse here.\nThen there is the vineyard harvest barrel too."
    )
    notes.add_note(
        "Ice",
        "\n".join(f"There is much to be said of the {word}." for word in ("glacier", "moraine", "crevasse", "serac")),
    )
    assert [each["weak"] for each in ask("apple_bridges")["items"]] == [True]
    assert ask("apple_feed")["items"] == []


def test_a_signature_links_nothing(notes, ask):
    add_filler(notes)
    signature = "Confidential transmission intended solely for its addressee."
    notes.add_note("Ice", f"Glacier moraine.\n{signature}")
    notes.add_note("Both", f"Then there is the vineyard harvest barrel too.\n{signature}")
    notes.add_note("Wine", "All about the vineyard harvest barrel cellar.")
    assert ask("apple_bridges")["items"] == []


def test_a_quote_from_an_attachment_names_it(app, ask):
    letters = app("letters")
    letters.put("a", "All about the glacier moraine crevasse serac icefall.")
    own = "There is the glacier moraine crevasse here. Vineyard. Harvest. Barrel."
    middle = letters.attach("b", own, files={"wine.txt": b"Then there is the vineyard harvest barrel cellar oak too."})
    wine = letters.put("c", "All about the vineyard harvest barrel cellar oak.")
    [bridge] = ask("apple_bridges", surfaces="letters")["items"]
    attached, typed = "ac" if bridge["a"]["ref"] == wine else "ca"
    assert (bridge["b"]["ref"], bridge["b"]["attachment"]) == (middle, "wine.txt")
    assert (bridge["b"][f"attachment_{attached}"], bridge["b"].get(f"attachment_{typed}")) == ("wine.txt", None)
    assert "attachment" not in bridge["a"] | bridge["c"]


def test_a_library_of_one_short_note(notes, ask):
    notes.add_note("Boiler", "The valve leaks.")
    assert [ask(tool)["items"] for tool in ("apple_feed", "apple_bridges")] == [[], []]
    assert [each["size"] for each in ask("apple_topics")["items"]] == [1]
