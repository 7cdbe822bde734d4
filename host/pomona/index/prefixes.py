"""The words that some embedding models were trained to find before a query or a passage. fastembed adds none."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from typing import NamedTuple

from pomona.index.network import local_folder


class Prefixes(NamedTuple):
    query: str = ""
    passage: str = ""


_INSTRUCTION = "Instruct: Given a search query, retrieve relevant passages that answer the query\nQuery:"
# From the models' cards. The first pattern that matches counts.
_FAMILIES = {
    r"\be5-.*instruct": Prefixes(f"{_INSTRUCTION} "),
    r"\be5-(small|base|large)": Prefixes("query: ", "passage: "),
    r"nomic-embed-text|modernbert-embed": Prefixes("search_query: ", "search_document: "),
    r"embeddinggemma": Prefixes("task: search result | query: ", "title: none | text: "),
    r"qwen3-embedding": Prefixes(_INSTRUCTION),
    r"arctic-embed-\w+-v2": Prefixes("query: "),
    r"arctic-embed|mxbai-embed-large|\bbge-\w+-en": Prefixes(
        "Represent this sentence for searching relevant passages: "
    ),
    r"\bbge-\w+-zh": Prefixes("为这个句子生成表示以用于检索相关文章："),
}


def prefixes_of(name: str) -> Prefixes:
    """A folder is known by its path, or by the name that its model was exported from."""
    if folder := local_folder(name):
        with suppress(OSError, ValueError, KeyError, TypeError):  # loading the model reports a bad folder
            name += f" {json.loads((folder / 'config.json').read_bytes())['_name_or_path']}"
    spelt = name.lower().replace("_", "-")
    return next((prefixes for pattern, prefixes in _FAMILIES.items() if re.search(pattern, spelt)), Prefixes())
