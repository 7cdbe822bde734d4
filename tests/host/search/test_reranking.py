"""`rerank`, with a cross-encoder that likes the word "because"."""

import pytest

from pomona.search import reranking
from tests.host.fakes import gaps, refs


@pytest.fixture
def judged(monkeypatch):
    passages = []

    class CrossEncoder:
        def __init__(self, name, cache):
            pass

        def knows(self, query):
            return query.isascii()

        def judge(self, query, passage):
            passages.append(passage)
            return passage.count("because")

    monkeypatch.setattr(reranking, "CrossEncoder", CrossEncoder)
    return passages


def test_the_cross_encoder_reorders_only_when_asked(judged, shelf, search):
    question = shelf.put("a", "launch delayed")
    answer = shelf.put("b", "We delayed it because the launch needs an audit")
    assert (refs(search("launch delayed")), judged) == ([question, answer], [])
    assert refs(search("launch delayed", rerank=True)) == [answer, question]


def test_pages_past_the_judged_hits_lose_and_repeat_nothing(judged, shelf, search):
    everything = shelf.fill(reranking.MAX_PASSAGES + 10)
    first = search("filler", rerank=True, limit=reranking.MAX_PASSAGES - 5)
    assert len(judged) == reranking.MAX_PASSAGES
    second = search("filler", rerank=True, limit=50, cursor=first["next_cursor"])
    assert sorted(refs(first) + refs(second)) == sorted(everything)


def test_no_hits_are_no_error(judged, shelf, search):
    shelf.put("a", "launch")
    assert refs(search("zanzibar", rerank=True)) == []


def test_a_script_that_the_model_does_not_know_keeps_the_usual_order(judged, shelf, search):
    ref = shelf.put("a", "北京会议")
    found = search("北京", rerank=True)
    assert (refs(found), judged) == ([ref], [])
    assert "script" in gaps(found)


def test_a_model_that_cannot_be_loaded_is_named_and_the_hits_still_come(mac, tmp_path, shelf, search):
    mac.environ["POMONA_RERANK_MODEL"] = str(tmp_path)
    ref = shelf.put("a", "launch")
    found = search("launch", rerank=True)
    assert refs(found) == [ref]
    assert "no .onnx file" in gaps(found)


def test_a_setting_makes_it_the_default_which_a_call_can_overrule(judged, mac, shelf, search):
    mac.configure("rerank = true")
    question = shelf.put("a", "launch delayed 北京")
    answer = shelf.put("b", "We delayed it because the launch needs an audit")
    assert refs(search("launch delayed")) == [answer, question]
    assert refs(search("launch delayed", rerank=False)) == [question, answer]
    assert not gaps(search("北京"))
