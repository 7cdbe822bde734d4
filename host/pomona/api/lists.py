"""Lists in the settings, however they were typed or pasted."""

from __future__ import annotations

import json
import re
import unicodedata
from functools import lru_cache

from pomona.api.text import fold

QUOTES = "\"'`‘’‚‛“”„‟«»‹›「」『』〝〞"
_WRAPPING = f"{QUOTES}[](){{}}【】《》\\ "
# NFKC has turned the full-width and small forms into these.
_SEPARATOR = re.compile(rf"[,;|、،؛。•\n\r\t\u2028\u2029]|(?<=[{QUOTES}]) +(?=[{QUOTES}])")
_BULLET = re.compile(r"^[-*] ")


def as_written(text: str) -> tuple[str, ...]:
    """The entries of a JSON list, or those between commas. Nothing else is read into them."""
    if text.lstrip().startswith('["'):
        return tuple(json.loads(text))
    return tuple(name.strip().strip("\"'") for name in text.split(",") if name.strip())


def legible(text: str) -> str:
    """`text` as it looks: without invisible marks, and with full-width forms as ordinary ones."""
    return "".join(each for each in unicodedata.normalize("NFKC", text) if unicodedata.category(each) != "Cf")


def split_list(text: str) -> tuple[str, ...]:
    """The names in a text, at whatever separates them, without the quotes and brackets around them."""
    names = (_BULLET.sub("", each.strip()).strip(_WRAPPING) for each in _SEPARATOR.split(legible(text)))
    return tuple(filter(None, names))


@lru_cache(maxsize=65536)
def name_key(text: str) -> tuple[str, ...]:
    """The form in which an exclusion meets a name. Both are split alike, so a name may hold a separator."""
    return tuple(filter(None, (re.sub(" ?/ ?", "/", fold(name)).strip("/") for name in split_list(text))))
