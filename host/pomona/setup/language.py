"""Whether an English model would serve this user badly."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from pomona.api import fold
from pomona.api.tokens import STOP_WORDS, words
from pomona.config.layers import mac_locale

MIN_WORDS = 8
MIN_FOREIGN_SHARE = 0.2


def needs_multilingual_model(texts: Sequence[str]) -> bool:
    language = mac_locale(Path.home(), os.environ)[:2].lower()
    if language.isalpha() and language not in ("en", "c", "po"):  # C and POSIX name no language
        return True
    return sum(map(_is_foreign, texts)) > MIN_FOREIGN_SHARE * len(texts)


def _is_foreign(text: str) -> bool:
    """Mostly in another script, or a whole sentence with none of English's commonest words."""
    folded = fold(text)
    letters = [letter.isascii() for letter in folded if letter.isalpha()]
    found = words(folded)
    telling = (word for word in found if len(word) > 2 or word in ("to", "of", "is", "it"))
    return sum(letters) < len(letters) / 2 or (len(found) >= MIN_WORDS and STOP_WORDS.isdisjoint(telling))
