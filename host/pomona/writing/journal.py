"""The journal of writes: their history, what undoes them, and the last minutes' sends. It is the user's own data."""

from __future__ import annotations

import json
import sqlite3
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pomona.api import IN_LIST, ToolError, json_list

FORMAT_VERSION = 1
KEPT_SECONDS = 30 * 86_400

Status = Literal["unknown", "done", "final", "undoing", "partly_undone", "imperfectly_undone", "undone"]
"""A write is `unknown` from before it starts until the app has answered, and for good if it never does. Then it is
`done` if it can be undone, and `final` if not. A `partly_undone` one has items left to undo. An
`imperfectly_undone` one has none, but not all is as it was."""

# A reader of this format needs only `writes`. The other tables are made when they are missing.
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS writes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, surface TEXT NOT NULL, tool TEXT NOT NULL,
        summary TEXT NOT NULL, status TEXT NOT NULL, containers TEXT NOT NULL, handles TEXT NOT NULL,
        state TEXT NOT NULL
    );
    CREATE TABLE IF NOT EXISTS items (
        write INTEGER PRIMARY KEY REFERENCES writes ON DELETE CASCADE, refs TEXT NOT NULL
    );
    CREATE TABLE IF NOT EXISTS sends (mark TEXT PRIMARY KEY, time REAL NOT NULL);
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""


@dataclass
class Record:
    surface: str
    tool: str
    summary: str
    containers: list[str]
    handles: list[str]
    status: Status = "unknown"
    refs: dict[str, str | None] = field(default_factory=dict)
    """The items that it was about, each with a digest of how the store showed it afterwards, if that was seen."""
    id: int | None = None
    time: float = field(default_factory=time.time)


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path

    def save(self, record: Record, state: Mapping[str, object]) -> None:
        """Add a record, which gives it its id, or bring it up to date."""
        summary = record.summary.encode(errors="replace").decode()
        lists = map(json.dumps, (record.containers, record.handles, state))
        values = [record.id, record.time, record.surface, record.tool, summary, record.status, *lists]
        with self._open() as db:
            key = db.execute("REPLACE INTO writes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid
            db.execute("REPLACE INTO items VALUES (?, ?)", [key, json.dumps(record.refs)])
        record.id = key

    def recent(self) -> list[Record]:
        """Newest first."""
        if not self._path.exists():
            return []
        with self._open() as db:
            refs = defaultdict[int, str](lambda: "{}", db.execute("SELECT write, refs FROM items"))
            sql = "SELECT id, time, surface, tool, summary, containers, handles, status FROM writes ORDER BY id DESC"
            return [
                Record(app, tool, summary, json.loads(places), json.loads(who), status, json.loads(refs[key]), key, at)
                for key, at, app, tool, summary, places, who, status in db.execute(sql)
            ]

    def state(self, write: int) -> dict[str, Any]:
        with self._open() as db:
            return dict(json.loads(db.execute("SELECT state FROM writes WHERE id = ?", [write]).fetchone()[0]))

    def move(self, write: int, old: Status, new: Status, state: Mapping[str, object] | None = None) -> bool:
        """Change a record's status. False if it was not `old`: so two clients cannot undo one write twice."""
        with self._open() as db:
            sql = "UPDATE writes SET status = ?, state = COALESCE(?, state) WHERE id = ? AND status = ?"
            return db.execute(sql, [new, None if state is None else json.dumps(state), write, old]).rowcount == 1

    def discard(self, write: int) -> None:
        with self._open() as db:
            db.execute("DELETE FROM writes WHERE id = ?", [write])

    def was_sent(self, marks: Collection[str], within_seconds: float) -> bool:
        with self._open() as db:
            return bool(_marked(db, marks, within_seconds))

    def mark_sent(self, marks: Collection[str], within_seconds: float, *, again: bool) -> list[str] | None:
        """Returns the marks that are new. Unless `again`, it sets none and returns None if one was there."""
        with self._open() as db:
            earlier = _marked(db, marks, within_seconds)
            if earlier and not again:
                return None
            db.executemany("REPLACE INTO sends VALUES (?, ?)", [(mark, time.time()) for mark in marks])
        return [mark for mark in marks if mark not in earlier]

    def unmark_sent(self, marks: Collection[str]) -> None:
        with self._open() as db:
            db.execute(f"DELETE FROM sends WHERE mark {IN_LIST}", [json_list(marks)])

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which holds the write lock from its start."""
        try:
            if not self._path.exists():
                self._path.touch(0o600)
            with closing(sqlite3.connect(self._path, timeout=10)) as db:
                db.execute("PRAGMA secure_delete = ON")
                db.execute("PRAGMA foreign_keys = ON")
                version = db.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT_VERSION:
                    raise ToolError(f"The undo journal has format {version}, from a newer Pomona.", "Upgrade Pomona.")
                if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'sends'").fetchone():
                    db.executescript(_SCHEMA)
                with db:
                    db.execute("DELETE FROM writes WHERE time < ?", [time.time() - KEPT_SECONDS])
                    yield db
        except (sqlite3.Error, OSError) as error:
            hint = "Free some disk space. If the file is damaged, move it away: earlier writes then cannot be undone."
            raise ToolError(f"The undo journal {self._path} cannot be used: {error}.", hint) from error


def _marked(db: sqlite3.Connection, marks: Collection[str], within_seconds: float) -> set[str]:
    db.execute("DELETE FROM sends WHERE time < ?", [time.time() - within_seconds])
    return {mark for (mark,) in db.execute(f"SELECT mark FROM sends WHERE mark {IN_LIST}", [json_list(marks)])}
