"""Judged retrieval sets in the BEIR layout. They are read in place: their licences keep them out of the project."""

from __future__ import annotations

import gzip
import json
import math
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(os.environ.get("RETRIEVAL_DIR") or Path(__file__).resolve().parents[2] / "shared" / "retrieval")
CUTOFF = 10


@dataclass(frozen=True)
class Corpus:
    name: str
    documents: list[dict[str, Any]]
    queries: dict[str, str]
    relevant: dict[str, set[str]]

    @classmethod
    def load(cls, name: str) -> Corpus:
        folder = FOLDER / name
        if not folder.is_dir():
            raise SystemExit(f"{folder} is missing. Set RETRIEVAL_DIR; docs/performance.md lists the sets.")
        with gzip.open(folder / "corpus.jsonl.gz") as lines:
            documents = [json.loads(line) for line in lines]
        queries = map(json.loads, (folder / "queries.jsonl").read_bytes().splitlines())
        relevant = defaultdict(set)
        for row in (folder / "qrels.tsv").read_text(encoding="utf-8").splitlines()[1:]:
            query, document, _ = row.split("\t")
            relevant[query].add(document)
        return cls(name, documents, {query["_id"]: query["text"] for query in queries}, relevant)


def ndcg(ranked: Sequence[str | None], relevant: set[str]) -> float:
    """nDCG@10 with binary gains."""
    gains = [1 / math.log2(rank + 2) for rank in range(CUTOFF)]
    found = sum(gain for gain, document in zip(gains, ranked, strict=False) if document in relevant)
    return found / sum(gains[: len(relevant)])
