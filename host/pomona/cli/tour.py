"""What `pomona demo` prints: real results, a line or two each."""

from __future__ import annotations

import json
import shlex
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from rich.cells import cell_len
from rich.text import Text

from pomona.cli.output import console, line, print_degraded, text

MAX_WIDTH = 120
HITS = 5
APP_WIDTH = 12
_WRITE_FACTS = ("title", "list", "folder", "calendar", "weekday", "due", "start", "undid")

Result = Mapping[str, Any]


def print_tour(results: Result) -> None:
    surfaces = results["index"].get("surfaces", {})
    counts = ", ".join(f"{name} {each['items']}" for name, each in surfaces.items())
    line(text(f"Indexed {sum(each['items'] for each in surfaces.values())} items: {counts}."))
    print_degraded(results["index"])
    if searches := [search for search in results["searches"] if search["items"]]:
        _print_searches(searches)
    for shown in results["reads"]:
        _print_call(shown)
        if shown["result"].get("confidence") == "low":
            missing = ", ".join(shown["result"]["missing_words"])
            _row(text("Nothing matches well.", "yellow"), text(f" No hit has: {missing}." if missing else ""))
            continue
        for item in shown["result"]["items"]:
            _row(text(f"{_day(item):<11}", "dim"), _app(item), *_summary(item))
    for write in results["writes"]:
        for shown in filter(None, (write, write.get("undo"))):
            _print_call(shown)
            facts = [str(shown["result"][name]) for name in _WRITE_FACTS if name in shown["result"]]
            _row(text(f"✓ {shown['result']['status']}  ", "green"), text(" · ".join(facts)))
    if results["writes"]:
        line(text("That went to a slow stand-in for the app. On your Mac, writes are off until you allow them.", "dim"))


def _print_searches(searches: Sequence[Result]) -> None:
    """In full the one that spans the most apps, and of the others the best hit."""
    widest = max(searches, key=lambda search: len({hit["surface"] for hit in search["items"][:HITS]}))
    _heading("One search ranks every app together", f"pomona search {shlex.quote(widest['query'])}", widest["ms"])
    for number, hit in enumerate(widest["items"][:HITS], 1):
        _row(f"{number}. ", _app(hit), text(_title(hit), "bold"), text(f"  {_day(hit)}", "dim"))
        if "snippet" in hit:
            _row(" " * (APP_WIDTH + len("1. ")), text(hit["snippet"]))
    others = [search for search in searches if search is not widest]
    if others:
        line("")
        line(text("More searches, each with its first hit", "bold"))
    for search in others:
        gap = max(cell_len(each["query"]) for each in others) - cell_len(search["query"]) + 2
        _row(text(search["query"] + " " * gap, "green"), _app(search["items"][0]), *_summary(search["items"][0]))


def _print_call(shown: Result) -> None:
    call = f"{shown['tool']} {json.dumps(shown['arguments'], ensure_ascii=False)}"
    _heading(f"“{shown['request']}”", f"Your agent calls {call}", shown["result"]["ms"])


def _heading(title: str, command: str, ms: int) -> None:
    line("")
    line(text(title, "bold"))
    line(text(command, "green"), text(f"  {ms} ms", "dim"), indent=2)


def _row(*parts: Text | str) -> None:
    row = Text.assemble(*parts)
    row.truncate((min(console.width, MAX_WIDTH) if console.is_terminal else MAX_WIDTH) - 2, overflow="ellipsis")
    line(row, indent=2)


def _app(item: Result) -> Text:
    return text(f"{item['surface']:<{APP_WIDTH}}", "cyan")


def _title(item: Result) -> str:
    return str(item.get("title") or item.get("from") or "")


def _summary(item: Result) -> tuple[Text, Text]:
    if "quote" in item:
        return text(item.get("from") or ", ".join(item.get("to", ())) or _title(item), "bold"), text(
            f"  “{item['quote']}”"
        )
    snippet = item.get("snippet", "")
    if snippet.endswith(("?", "？")) and "followed_by" in item:  # a row has no room for both
        answer = item["followed_by"][0]
        return text(answer.get("from", ""), "bold"), text(f"  {answer['text']}")
    return text(_title(item), "bold"), text(f"  {snippet}")


def _day(item: Result) -> str:
    return f"{datetime.fromisoformat(item['date']):%a %d %b} " if "date" in item else ""
