"""One generated Mac, and the programs that are compared on it."""

from __future__ import annotations

import json
import os
import random
import re
from dataclasses import dataclass
from pathlib import Path

from benchmarks.corpora import Corpus
from benchmarks.harness import BenchMac
from benchmarks.scale.peer import Peer

CALLS = 200
MAIL_KEYWORDS = {"POMONA_SURFACES": "mail", "POMONA_MODEL": "none"}
"""The peer's job."""


@dataclass(frozen=True)
class Stage:
    root: Path
    times: float

    @property
    def home(self) -> Path:
        return self.root / "home"

    @property
    def ours(self) -> BenchMac:
        return BenchMac(self.home, self.root / "data")

    @property
    def ours_for_mail(self) -> BenchMac:
        return BenchMac(self.home, self.root / "mail-data")

    @property
    def release(self) -> BenchMac:
        """In a folder of the shape that the release's own benchmarks expect."""
        return BenchMac(self.home, self.root / "release" / "data", _named("RELEASED") / ".venv" / "bin" / "python")

    @property
    def peer(self) -> Peer:
        return Peer(_named("PEER"), self.home, self.root / "peer")

    def remember(self, **figures: float) -> None:
        """For a later part to compare with."""
        (self.root / "figures.json").write_text(json.dumps(self.figures | figures))

    @property
    def figures(self) -> dict[str, float]:
        path = self.root / "figures.json"
        return json.loads(path.read_bytes()) if path.exists() else {}

    def stop(self) -> None:
        for folder in ("data", "mail-data", "release/data"):
            BenchMac(self.home, self.root / folder).stop()


def questions() -> list[str]:
    names = ("notes-qmsum", "mail-aeslc", "chat-locomo")
    return random.Random(0).sample([text for name in names for text in Corpus.load(name).queries.values()], CALLS)


def phrases() -> list[str]:
    """Two words from the middle of a real mail, as someone would remember them."""
    chance = random.Random(0)
    found = (re.findall(r"\b[A-Za-z]{4,} [A-Za-z]{4,}\b", each["text"]) for each in Corpus.load("mail-aeslc").documents)
    return chance.sample([chance.choice(pairs) for pairs in found if pairs], CALLS)


def _named(variable: str) -> Path:
    if variable not in os.environ:
        raise SystemExit(f"{variable} is not set. `make bench` installs what it names, and sets it.")
    return Path(os.environ[variable]).absolute()
