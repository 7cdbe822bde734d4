"""`pomona watch`."""

from __future__ import annotations

import json
import sys
import time
from argparse import Namespace
from collections.abc import Iterator, Mapping
from typing import Any

from pomona.cli.output import errors, line, text
from pomona.cli.plumbing import open_client
from pomona.relay.location import HostError

FILTERS = ("account", "folder", "person", "category", "after", "before")
WAIT_SECONDS = 45
RECONNECT_SECONDS = 2


def watch(arguments: Namespace) -> int:
    said: set[str] = set()
    cursor = arguments.cursor
    for result in _results(arguments):
        for notice in ("Watching. Ctrl-C ends it.", *(f"! {gap['reason']}" for gap in result.get("degraded", ()))):
            if notice not in said:
                said.add(notice)
                errors.print(text(notice, "dim"), soft_wrap=True)
        items = result["items"]
        for number, item in enumerate(items, 1):
            # A script that stops within a batch resumes before it, and so repeats items rather than lose them.
            _print(item, result["next_cursor"] if number == len(items) else cursor, as_json=arguments.json)
        sys.stdout.flush()
        if items and arguments.once:
            break
        cursor = result["next_cursor"]
    return 0


def _results(arguments: Namespace) -> Iterator[dict[str, Any]]:
    """Without end. If the host goes, as for an upgrade, it carries on with the next."""
    request = {"query": " ".join(arguments.query) or None, **{name: getattr(arguments, name) for name in FILTERS}}
    request["cursor"] = arguments.cursor
    while True:
        wait_seconds = 0
        try:
            with open_client(arguments) as client:
                while True:
                    result = client.call("apple_changes", {**request, "wait_seconds": wait_seconds})
                    request["cursor"], wait_seconds = result["next_cursor"], WAIT_SECONDS
                    yield result
        except (HostError, ConnectionError):
            if not wait_seconds:  # this host never answered
                raise
            time.sleep(RECONNECT_SECONDS)


def _print(item: Mapping[str, Any], cursor: str | None, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps({**item, "cursor": cursor}, ensure_ascii=False))
        return
    facts = " · ".join(filter(None, (item["change"], item["surface"], item.get("from"))))
    words = item.get("title") or item.get("snippet") or "Untitled"
    line(text(facts, "cyan"), "  ", text(words, "bold"), "  ", text(item["ref"], "dim"))
