"""Which words of the library a query's word stands for."""

import gzip
import json
from importlib.resources import files

import pytest

from pomona.api import fold
from pomona.search import lexicon
from tests.host.fakes import refs


def test_real_words_and_names_are_not_corrected(shelf, search):
    shelf.put("a", "come, you must see the musket at the party; a prima donna's taste, kotem")
    for word in ("code", "Musk", "musk", "art", "Priya", "Tante", "kotek"):
        result = search(word)
        assert (refs(result), result.get("also_searched")) == ([], None), word


def test_typos_and_unfinished_words_are(shelf, search):
    meant = {"sourdugh": "sourdough", "kuber": "kubernetes", "sourd": "sourdough", "Jonh": "john", "tikcet": "ticket"}
    meant |= {"recieve": "receive", "Kyotto": "kyoto", "lnch": "lunch", "Versicherng": "versicherung"}
    shelf.put("a", " ".join(meant.values()))
    for typed, word in meant.items():
        assert search(typed)["also_searched"] == {typed.lower(): word}


def test_the_lists_are_laid_out_as_the_search_of_them_needs():
    for language in ("en", "fa", "ru"):
        words = list(
            json.loads(gzip.decompress((files("spellchecker") / f"resources/{language}.json.gz").read_bytes()))
        )
        assert words == sorted(words)
        assert all(map(lexicon.is_listed, [words[0], *words[100:-100:997]]))
    assert all(map(lexicon.is_listed, ["mañana", "été", "straße", "perché", "coração", "fiets", "etxea", "paldies"]))
    assert not lexicon.is_english("sourdoug")


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("كتاب", "كِتَاب"),
        ("كتاب", "کتـــاب"),
        ("احمد", "أحمد"),
        ("اسلام", "إسلام"),
        ("علي", "علی"),
        ("مدرسه", "مدرسة"),
        ("45678", "٤٥٦٧٨"),
        ("۴۵۶۷۸", "45678"),
        ("45678", "४५६७८"),
        ("שלום", "שָׁלוֹם"),
    ],
)
def test_spellings_of_one_word_find_each_other(shelf, search, typed, written):
    assert fold(typed) == fold(written)
    ref = shelf.put("a", f"{'مُقَدِّمَة ' * 40}{written} end")
    for query in (typed, f'"{typed}"'):
        [hit] = search(query)["items"]
        assert hit["ref"] == ref
        assert written in hit["snippet"]


def test_a_word_inside_a_longer_one_comes_after_the_bare_one(shelf, search):
    pairs = {
        "Versicherung": "Hausratversicherung",
        "Steuer": "Einkommensteuer",
        "Vertrag": "Mietvertragsende",
        "مستشفى": "بالمستشفى",
        "بيت": "البيت",
        "ספר": "והספר",
        "dough": "sourdough",
    }
    shelf.fill(20)
    for word, longer in pairs.items():  # one by one, so that the vocabulary has to grow
        bare, inside = shelf.put(word, f"one two {word}"), shelf.put(longer, f"one two {longer}")
        assert refs(search(word)) == [bare, inside]
    assert "shelf:Hausratversicherung" in refs(search("cost of my Versicherung"))
    assert "shelf:مستشفى" in refs(search("المستشفى"))


def test_english_words_are_not_found_by_accident(shelf, search):
    bare = shelf.put("bare", "art rent sign count")
    shelf.put("longer", "party parent current design account signal country")
    for word in ("art", "rent", "sign", "count", "rent art"):
        assert refs(search(word)) == [bare], word


def test_a_file_that_is_found_by_its_name_shows_its_text(shelf, search):
    shelf.attach("a", "Signed", title="Lease.txt", files={"Lease.txt": b"The rent is due on the first of the month."})
    assert search("lease")["items"][0]["snippet"] == "The rent is due on the first of the month."
    assert search("signed")["items"][0]["snippet"] == "Signed"
