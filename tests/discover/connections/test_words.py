import pytest

from pomona.api import stem
from pomona_discover.connections.words import quote


@pytest.mark.parametrize(
    "sentence",
    [
        "The biopsy went to Dr. Patel for a second opinion.",
        "Mrs. Okafor has had the biopsy since 9 a.m. Monday.",
        "the biopsy came back and it was all clear",
    ],
)
def test_a_quote_is_a_whole_sentence(sentence):
    assert (
        quote(f"We spent the morning at the clinic. {sentence}\nLunch was late again.", {stem("biopsy"): 1}) == sentence
    )
