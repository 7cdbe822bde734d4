"""The user's votes on the feed, and the taste that they add up to."""

from __future__ import annotations

import math
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from pomona.api import VersionedList, replace_file

FORMAT = 1
LEARNING_RATE = 0.25
STEPS_PER_VOTE = 3
REMEMBERED_CARDS = 1000
FIRST_WEIGHTS = {"bias": -1.0, "kind:bridge": 0.6, "kind:pair": 0.45, "kind:entity": 0.1, "merit": 1.6, "spread": 0.4}

Features = Mapping[str, float]

_writing = threading.Lock()


class Vote(BaseModel, allow_inf_nan=False):
    id: str
    vote: Literal[-1, 0, 1]
    features: dict[str, float]
    """Kept with the vote, so that it still teaches when its item is gone. Names in them are digests."""


class _ShownFile(BaseModel):
    format: int
    cards: dict[str, dict[str, float]]


class ShownCards:
    """What a vote needs to know of the cards last shown, whichever filters they were found under.

    Losing it costs the user nothing, so a damaged file is replaced and a failure to write is no error.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / "shown.json"

    def read(self) -> dict[str, dict[str, float]]:
        try:
            file = _ShownFile.model_validate_json(self._path.read_bytes())
        except (OSError, ValidationError):
            return {}
        return file.cards if file.format == FORMAT else {}

    def add(self, cards: Mapping[str, Features]) -> None:
        with _writing, suppress(OSError):
            known = self.read()
            if any(known.get(card) != features for card, features in cards.items()):
                earlier = [each for each in known.items() if each[0] not in cards][-REMEMBERED_CARDS:]
                shown = dict(earlier) | {card: dict(features) for card, features in cards.items()}
                replace_file(self._path, _ShownFile(format=FORMAT, cards=shown).model_dump_json().encode())


class VoteLog:
    """Every vote in order. It only grows, so its length names the ranking that a page was cut from."""

    def __init__(self, folder: Path) -> None:
        path = folder / "votes.json"
        advice = f"Restore {path}, or move it away to start again."
        self._file = VersionedList(path, "votes", Vote, if_damaged=advice, version=FORMAT, version_key="format")

    def read(self) -> list[Vote]:
        return self._file.read()

    def add(self, vote: Vote) -> None:
        with _writing:
            votes = self.read()
            earlier = standing(votes).get(vote.id)
            if vote.vote != (earlier.vote if earlier else 0):
                self._file.write([*votes, vote])


def standing(votes: Sequence[Vote]) -> dict[str, Vote]:
    """The last vote on each id, unless it was withdrawn."""
    last = {vote.id: vote for vote in votes}
    return {voted: vote for voted, vote in last.items() if vote.vote}


class Taste:
    """Logistic regression, replayed from the standing votes."""

    def __init__(self, votes: Sequence[Vote]) -> None:
        self._weights = dict(FIRST_WEIGHTS)
        for vote in standing(votes).values():
            for _ in range(STEPS_PER_VOTE):
                step = LEARNING_RATE * ((vote.vote > 0) - self.score(vote.features))
                for name, value in vote.features.items():
                    # A vote says what the user likes. It never says that weaker evidence is better.
                    if name not in ("bias", "merit"):
                        self._weights[name] = self._weights.get(name, 0) + step * value

    def score(self, features: Features) -> float:
        return (1 + math.tanh(sum(self._weights.get(name, 0) * value for name, value in features.items()) / 2)) / 2
