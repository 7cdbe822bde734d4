import random

import pytest

from pomona.api import Participant
from tests.host.fakes import ago, gaps, refs


def test_a_match_in_the_title_comes_first(shelf, search):
    shelf.put("a", "budget", title="Monday meeting")
    ref = shelf.put("b", "Monday meeting", title="Budget")
    assert refs(search("budget")) == [ref, "shelf:a"]


def test_recency_breaks_a_tie_but_yields_to_a_better_match_unless_asked_for(shelf, search):
    best = shelf.put("best", "garden fence repair", date=ago(days=500))
    old = shelf.put("a", "garden hose", date=ago(days=200))
    new = shelf.put("b", "garden shed", date=ago(hours=2))
    assert refs(search("garden fence", limit=10)) == [best, new, old]
    for query in ("recent garden", "garden today", "latest garden", "最近 garden"):
        first = search(query, explain=True)["items"]
        assert first[0]["ref"] == new
        assert first[1]["explain"]["recency"] == pytest.approx(0.3)


def test_latest_is_the_newest_good_match_however_old(shelf, search):
    shelf.put("a", "invoice", title="invoice", date=ago(days=800))
    ref = shelf.put("b", "invoice from the plumber", date=ago(days=700))
    assert refs(search("invoice"))[0] == "shelf:a"
    assert refs(search("latest invoice"))[0] == ref


def test_something_recent_is_not_lost_among_many_closer_matches(shelf, search):
    shelf.fill(100, "invoice")
    ref = shelf.put("new", "an invoice came with the parcel of spare parts", date=ago(hours=1))
    assert refs(search("recent invoice"))[0] == ref


def test_words_that_stay_together_count_for_more(shelf, search):
    shelf.put("a", "candidate notes: the final release")
    ref = shelf.put("b", "final notes: the release candidate")
    assert refs(search("release candidate review"))[0] == ref


def test_naming_an_author_favours_what_they_wrote(shelf, search):
    shelf.put("a", "a new puppy", people=(Participant("maya@post.example", "Maya", role="to"),))
    ref = shelf.put("b", "a new puppy", people=(Participant("maya@post.example", "Maya", role="from"),))
    assert refs(search("maya puppy"))[0] == ref


def test_chinese_text_is_not_taken_for_several_times_its_length(shelf, search):
    english = shelf.put("en", "Atlas: next week we go to Beijing to discuss the budget with the new supplier")
    chinese = shelf.put("zh", "Atlas 下周我们去北京和新的供应商讨论预算")
    bm25 = {hit["ref"]: hit["explain"]["bm25"] for hit in search("atlas", explain=True)["items"]}
    assert bm25[chinese] == pytest.approx(bm25[english], rel=0.1)


def test_a_quoted_phrase_must_occur(shelf, search):
    ref = shelf.put("a", "The go, or no-go, meeting")
    shelf.put("b", "no go or go meeting")
    assert refs(search('"go or no-go" meeting')) == refs(search("“GO OR NO GO”")) == [ref]
    assert refs(search('"meeting go"')) == []


def test_a_typo_is_tolerated_and_shown_but_a_number_is_never_guessed(shelf, search):
    ref = shelf.put("a", "sourdough for Kubernetes, order 48213")
    assert search("sourdugh")["also_searched"] == {"sourdugh": "sourdough"}
    assert [refs(search(query)) for query in ("suordough", "kuber", "kubrenetis", "48214")] == [[ref]] * 3 + [[]]


def test_spellings_and_scripts_find_each_other(shelf, search):
    cases = [
        ("my AR-15 rifle", "AR15"),
        ("the XJ9 valve", "xj-9"),
        ("Café Zoë", "cafe zoe"),
        ("resume in Malmo", "résumé"),
        ("Straße", "STRASSE"),
        ("running shoes", "runs"),
        ("我们下周去北京开会讨论预算", "北京"),
        ("家里的猫很可爱", "猫"),
        ("京都で紅葉を見に行きました", "紅葉"),
        ("新しいカメラを買った", "ｶﾒﾗ"),
        ("내일 회의는 오후에 있습니다", "회의"),
        ("Встреча в Москве", "москве"),
        ("to be or not to be", "to be or not"),
        ("party 🎉", "🎉"),
    ]
    expected = {query: [shelf.put(str(number), text)] for number, (text, query) in enumerate(cases)}
    assert {query: refs(search(query))[:1] for query in expected} == expected


def test_explain_shows_parts_that_make_up_the_score(embedded, shelf, search):
    shelf.put("a", "cat food", title="cat", date=ago(days=90))
    [hit] = search("cat food", explain=True)["items"]
    parts = hit["explain"]
    fused = parts["keywords"] + parts["meaning"] + parts["literal"]
    assert hit["score"] == pytest.approx(fused * parts["title_boost"] * parts["recency"], abs=0.002)
    assert parts["recency"] == pytest.approx(0.95)
    assert search("feline")["items"][0]["match"] == "meaning only"


def test_the_snippet_is_the_passage_that_matched_and_a_long_item_is_one_hit(shelf, search):
    padding = "Nothing much happened. " * 300
    shelf.put("a", f"{padding}The spare kéy is under the flowerpot. {padding}")
    assert len(search("happened")["items"]) == 1
    [hit] = search("spare key")["items"]
    assert "spare kéy is under the flowerpot" in hit["snippet"]
    assert len(hit["snippet"]) < 300


def test_copies_are_one_hit_and_namesakes_are_two(shelf, search):
    for key, copy_of in [("a", "x"), ("b", "x"), ("c", None), ("d", None)]:
        shelf.put(key, "apple", title="Same", copy_of=copy_of)
    assert len(search("apple")["items"]) == len(search(surfaces="shelf")["items"]) == 3


def test_filters_apply_before_the_cut(embedded, shelf, crate, search):
    crate.fill(200, "apple")
    ref = shelf.put("a", "a long text that has an apple somewhere in it", folder="diary", date=ago(days=3))
    for narrowing in ({"account": "home"}, {"folder": "diary"}, {"after": "-7d"}, {"surfaces": ["shelf"]}):
        assert refs(search("apple", limit=1, **narrowing)) == [ref]


def test_a_large_app_leaves_room_for_the_others(shelf, crate, search):
    crate.fill(200, "atlas")
    ref = shelf.put("a", "atlas launch plan draft two")
    assert ref in refs(search("atlas"))


@pytest.mark.parametrize("query", ["apple", "apple pear", "pple", '"apple"', None])
@pytest.mark.parametrize("varied", [True, False], ids=["varied", "tied"])
def test_pages_neither_repeat_nor_skip(embedded, shelf, crate, search, query, varied):
    chance = random.Random(1)

    def text():
        return " ".join(["apple", *chance.choices(["pear", "fig", "plum", "apple"], k=varied * chance.randrange(9))])

    everything = [source.put(str(number), text()) for source in (shelf, crate) for number in range(70)]
    pages = [search(query, account="Work", limit=13)]
    while cursor := pages[-1].get("next_cursor"):
        pages.append(search(query, account="Work", limit=13, cursor=cursor))
    paged = [ref for page in pages for ref in refs(page)]
    assert sorted(paged) == sorted(everything)
    assert paged == refs(search(query, account="Work", limit=200))


def test_a_hostile_query_is_only_text(embedded, shelf, search, client):
    ref = shelf.put("a", "100% of a_b (NEAR) c:\\dir")
    queries = ['"', '""', '" "', '"*"', "'; DROP TABLE items; --", "NEAR(a b) OR *", "\0", "a\0b c", "\u200b"]
    queries += ['"\u0301"', "(((", "\\", "{0} %s", "ﷺ" * 2000, "a-" * 1000, '"' + "a " * 999 + '"', "x" * 2000, "???"]
    for query in queries:
        assert not gaps(search(query)), ascii(query)
    assert "unicode" in client.error("apple_search", query="\ud800")["error"]
    assert refs(search("%")) == refs(search("c:\\dir")) == [ref]
    assert embedded == ["100% of a_b (NEAR) c:\\dir"]  # nothing was taken for damage and rebuilt
