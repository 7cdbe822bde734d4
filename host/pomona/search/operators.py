"""Filters that a person types among the words of a search, such as `from:priya in:mail`.

The web app's box and `pomona search` both read them here. To `apple_search` itself a query is only words.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

_ARGUMENTS = {
    "from": "sender",
    "with": "person",
    "person": "person",
    "in": "folder",
    "folder": "folder",
    "account": "account",
    "category": "category",
    "has": "has_attachment",
    "after": "after",
    "since": "after",
    "before": "before",
}
_FILES = ("attachment", "file")
_QUOTED = r'["“”][^"“”]*["“”]?'  # the closing mark may not have been typed yet
# A quoted phrase is matched too, so that an operator inside one stays text.
_PIECE = re.compile(rf"{_QUOTED}|(?<!\S)({'|'.join(_ARGUMENTS)})[:：]({_QUOTED}|\S+)", re.IGNORECASE | re.ASCII)
_GROUPED = re.compile(rf"""({"|".join(_ARGUMENTS)}):([^\s":]+ [^":]+)""", re.IGNORECASE | re.ASCII)


def search_arguments(typed: str, apps: Callable[[], Iterable[str]]) -> dict[str, Any]:
    """`apple_search`'s arguments for what was typed. `in:` names one of `apps()`, or else a folder."""
    found: dict[str, Any] = {}

    def take(match: re.Match[str]) -> str:
        operator, value = (match[1] or "").lower(), (match[2] or "").strip('"“” ')
        if not value or (operator == "has" and _singular(value) not in _FILES):
            return match[0]
        if operator == "in" and (named := _apps_named(value, apps())):
            found["surfaces"] = list(dict.fromkeys([*found.get("surfaces", ()), *named]))
        elif operator == "category":
            found["category"] = [*found.get("category", ()), *value.lower().split(",")]
        else:
            found[_ARGUMENTS[operator]] = operator == "has" or value
        return ""

    words = _PIECE.sub(take, " ".join(typed.split())).split()
    return {"query": " ".join(words), **found} if words else found


def from_shell(words: Sequence[str]) -> str:
    """Put back the quotes that a shell took off `from:"Ann Lee"`. A lone argument is a whole query, as in the box."""
    if len(words) == 1:
        return words[0]
    return " ".join(f'{match[1]}:"{match[2]}"' if (match := _GROUPED.fullmatch(word)) else word for word in words)


def _apps_named(value: str, apps: Iterable[str]) -> list[str]:
    known = {_singular(app): app for app in apps}
    wanted = [_singular(name) for name in value.split(",") if name]
    return [known[name] for name in wanted] if known.keys() >= set(wanted) else []


def _singular(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower()).removesuffix("s")
