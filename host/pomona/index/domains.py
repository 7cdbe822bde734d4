"""The addresses in the catalogue that an excluded domain covers."""

from __future__ import annotations

import json
import sqlite3
import threading
from collections.abc import Callable

from pomona.api import Selection


class DomainHandles:
    def __init__(self, connect: Callable[[], sqlite3.Connection]) -> None:
        self._connect = connect
        self._connection: sqlite3.Connection | None = None
        """Its own, since `data_version` is comparable only within one connection."""
        self._lock = threading.Lock()
        self._found: dict[tuple[str, str], tuple[int, set[str]]] = {}

    def excluded_by(self, surface: str, selection: Selection) -> list[str]:
        with self._lock:
            near = set().union(*(self._in_items_with(surface, domain) for domain in selection.exclude_domains))
        return [handle for handle in near if handle in selection.exclude_people]

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None
            self._found.clear()

    def _in_items_with(self, surface: str, domain: str) -> set[str]:
        connection = self._connection = self._connection or self._connect()
        [(version,)] = connection.execute("PRAGMA data_version").fetchall()
        known = self._found.get((surface, domain))
        if known is None or known[0] != version:
            handles: set[str] = set()
            sql = "SELECT fields FROM items WHERE surface = ? AND instr(fields, ?)"
            for (encoded,) in connection.execute(sql, [surface, json.dumps(domain)[1:]]).fetchall():
                fields = json.loads(encoded)
                handles.update((person[0] for person in fields.get("people", ())), fields.get("quoted", ()))
            known = self._found[surface, domain] = version, handles
        return known[1]
