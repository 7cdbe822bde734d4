from datetime import UTC, datetime, timedelta

from pomona.api import IndexedItem, Participant
from pomona_discover.connections.related import Relative, _worth_showing
from tests.discover.connections.library import add_filler
from tests.host.fakes import refs

NOON = datetime(2025, 5, 5, 12, tzinfo=UTC)


def reasons(result):
    return {item["ref"]: item["why"] for item in result["items"]}


def test_links_both_ways_tags_and_words_each_say_why(notes, ask):
    add_filler(notes)
    native, wiki = notes.add_note("Alpha", "one"), notes.add_note("Café", "two")
    url = f"applenotes:note/{native.partition(':')[2].lower()}"
    origin = notes.add_note("Trip", f"Glacier moraine crevasse. [see]({url}) [[cafe]] #ice")
    back = notes.add_note("Beta", f"[see](applenotes:note/{origin.partition(':')[2].lower()})")
    wiki_back, tagged = notes.add_note("Gamma", "[[TRIP]]"), notes.add_note("Delta", "four #ice")
    alike = notes.add_note("Epsilon", "The crevasses of a glacier.")
    result = ask("apple_related", ref=origin)
    why = reasons(result)
    assert why.keys() == {native, wiki, back, wiki_back, tagged, alike}
    assert why[native][0] == why[wiki][0] == "linked from it"
    assert why[back][0] == why[wiki_back][0] == "links to it"
    assert why[tagged][0] == "tags: #ice"
    assert why[alike] == ["words: crevasse, glacier"]
    assert set(refs(result)[:4]) == {native, wiki, back, wiki_back}
    assert result["to"]["ref"] == origin


def test_people_and_threads_tie_items_of_any_source_but_the_user_ties_nothing(app, ask):
    letters = app("letters")
    me, ann = Participant("me@work.example", "Me", "to"), Participant("ann@example.com", "Ann Lee", "from")
    origin = letters.put("origin", "quince", people=(ann, me), thread="t")
    reply = letters.put("reply", "medlar", people=(me._replace(role="from"),), thread="t", labels=frozenset(["sent"]))
    from_ann = letters.put("ann", "damson", people=(ann, me))
    letters.put("stranger", "sloe", people=(Participant("bob@example.com", "Bob", "from"), me))
    result = ask("apple_related", ref=origin)
    assert reasons(result) == {reply: ["same thread"], from_ann: ["people: Ann Lee"]}
    assert "person" not in result


def test_a_shared_person_needs_a_second_sign(app, ask):
    letters, ann = app("letters"), (Participant("ann@example.com", "Ann Lee", "from"),)
    origin = letters.put("origin", "Quince and medlar orchard", people=ann, date=NOON)
    same_week = letters.put("same week", "damson", people=ann, date=NOON - timedelta(days=1))
    same_words = letters.put("same words", "The quince orchard", people=ann, date=NOON - timedelta(days=90))
    card = letters.put("card", "Tel. 555", title="Ann Lee", people=ann, date=NOON - timedelta(days=400))
    small_talk = letters.put("small talk", "Likewise!", people=ann, date=NOON - timedelta(days=90))
    letters.put("other card", "Tel. 555", title="Bo Lee")
    assert set(refs(ask("apple_related", ref=origin))) == {same_week, same_words, card}
    assert set(refs(ask("apple_related", ref=card))) == {origin, same_week, same_words, small_talk}


def test_a_chat_ties_only_the_lines_around_one(app, ask):
    chat = app("chat")
    minutes = {-3000: "hahaha", -1: "which paint?", 0: "sage", 1: "agreed", 2: "lovely", 3: "bye", 9000: "omg"}
    lines = {
        at: chat.put(f"line{at}", text, title="", thread="t", date=NOON + timedelta(minutes=at))
        for at, text in minutes.items()
    }
    assert set(refs(ask("apple_related", ref=lines[0]))) == {lines[-1], lines[1], lines[2]}


def test_what_is_only_alike_must_stand_out_from_the_crowd():
    def relative(name, score, alike=True):
        blank = dict.fromkeys(("revision", "account", "folder", "thread", "url", "date"))
        fields = {"people": (), "labels": frozenset(), "details": {}, "handle": 0}
        item = IndexedItem(ref=name, surface="notes", title=name, **blank, **fields)
        return Relative(item, score, alike=alike, comparable=True)

    best, fair = relative("best", 0.95), relative("fair", 0.75)
    crowd = [relative(f"crowd{number}", 0.7, alike=False) for number in range(30)]
    assert _worth_showing([fair, best]) == [best, fair]
    assert _worth_showing([fair, best, *crowd]) == [best]


def test_filters_and_scope_hold_for_linked_items_too(mac, notes, ask):
    private, work = notes.add_note("Diary", "x", folder="Private"), notes.add_note("Plan", "y", folder="Work")
    origin = notes.add_note("Index", "[[Diary]] [[Plan]]")
    assert set(refs(ask("apple_related", ref=origin))) == {private, work}
    assert refs(ask("apple_related", ref=origin, folder="Work")) == [work]
    narrow = mac.client(APPLE_NOTES_EXCLUDE_FOLDERS="Private")
    assert refs(ask("apple_related", client=narrow, ref=origin)) == [work]
    assert "Nothing has the ref" in narrow.error("apple_related", ref=private)["error"]


def test_a_title_is_exact_fuzzy_ambiguous_or_unknown(notes, client, ask):
    plan = notes.add_note("Launch plan", "rockets")
    notes.add_note("Old launch plan", "balloons")
    twins = {notes.add_note("Weekly sync", text) for text in ("one", "two")}
    exact, fuzzy = ask("apple_related", title="launch PLAN"), ask("apple_related", title="rockets")
    assert (exact["to"]["ref"], exact.get("match")) == (plan, None)
    assert (fuzzy["to"]["ref"], fuzzy["match"]) == (plan, "fuzzy")
    assert {each["ref"] for each in client.error("apple_related", title="Weekly sync")["candidates"]} == twins
    assert "Nothing is titled" in client.error("apple_related", title="zeppelin")["error"]
    assert "either" in client.error("apple_related")["error"]


def test_a_relative_says_who_spoke_whether_it_repeats_and_its_tie_first(app, ask):
    letters, ann = app("letters"), Participant("ann@example.com", "Ann Lee", "from")
    origin = letters.put("origin", "glacier moraine crevasse", people=(ann,))
    letters.put("line", "glacier crevasse", title="", thread="t", people=(ann,), details={"recurring": True})
    [line] = ask("apple_related", ref=origin)["items"]
    assert (line["from"], line["recurring"], line["why"][0]) == ("Ann Lee", True, "people: Ann Lee")
