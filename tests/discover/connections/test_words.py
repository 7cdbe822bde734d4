import pytest

from pomona.api import stem
from pomona_discover.connections.words import quote


@pytest.mark.parametrize(
    "sentence",
    [
        "The biopsy went to Dr. Patel for a second opinion.",
        "Mrs. Okafor has had the biopsy since 9 a.m. Monday.",
        "The biopsy takes approx. three weeks, incl. the report.",
        "Bring the biopsy, scans etc. to Prof. Lee's dept. on Monday.",
        "The biopsy showed cysts, scars etc.",
        "the biopsy came back and it was all clear",
    ],
)
def test_a_quote_is_a_whole_sentence(sentence):
    assert (
        quote(f"We spent the morning at the clinic. {sentence}\nLunch was late again.", {stem("biopsy"): 1}) == sentence
    )


def test_an_abbreviation_ends_a_sentence_when_a_capital_follows():
    text = "We packed the forms, the scans etc. The biopsy is on Monday morning."
    assert quote(text, {stem("biopsy"): 1}) == "The biopsy is on Monday morning."
