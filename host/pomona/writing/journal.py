"""The undo journal: the user's own data, kept apart from the index."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pomona.api import JournalEntry, ToolError

FORMAT_VERSION = 1
KEPT_SECONDS = 30 * 86_400

Status = Literal["unknown", "done", "undoing", "undone"]
"""An entry is `unknown` from before its write until the app has answered, and for good if it never does."""

_SCHEMA = f"""
    BEGIN;
    CREATE TABLE IF NOT EXISTS writes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, surface TEXT NOT NULL, tool TEXT NOT NULL,
        summary TEXT NOT NULL, status TEXT NOT NULL, containers TEXT NOT NULL, handles TEXT NOT NULL,
        state TEXT NOT NULL
    );
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""


@dataclass(frozen=True)
class Write:
    id: int
    time: float
    surface: str
    tool: str
    summary: str
    status: Status
    containers: list[str]
    handles: list[str]


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path

    def add(
        self,
        surface: str,
        tool: str,
        summary: str,
        state: Mapping[str, object],
        containers: Collection[str],
        handles: Collection[str],
    ) -> Entry:
        summary = summary.encode(errors="replace").decode()
        values = [time.time(), surface, tool, summary, *map(json.dumps, (list(containers), list(handles), state))]
        with self._open() as db:
            added = db.execute("INSERT INTO writes VALUES (NULL, ?, ?, ?, ?, 'unknown', ?, ?, ?)", values)
            return Entry(self, added.lastrowid or 0)

    def recent(self) -> list[Write]:
        """Newest first."""
        if not self._path.exists():
            return []
        with self._open() as db:
            sql = "SELECT id, time, surface, tool, summary, status, containers, handles FROM writes ORDER BY id DESC"
            return [Write(*row[:6], json.loads(row[6]), json.loads(row[7])) for row in db.execute(sql)]  # type: ignore[call-arg]

    def state(self, write: int) -> dict[str, Any]:
        with self._open() as db:
            return dict(json.loads(db.execute("SELECT state FROM writes WHERE id = ?", [write]).fetchone()[0]))

    def move(self, write: int, old: Status, new: Status, state: Mapping[str, object] | None = None) -> bool:
        """Change an entry's status. False if it was not `old`: so two clients cannot undo one write twice."""
        with self._open() as db:
            sql = "UPDATE writes SET status = ?, state = COALESCE(?, state) WHERE id = ? AND status = ?"
            return db.execute(sql, [new, None if state is None else json.dumps(state), write, old]).rowcount == 1

    def discard(self, write: int) -> None:
        with self._open() as db:
            db.execute("DELETE FROM writes WHERE id = ?", [write])

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self._path.exists():
                self._path.touch(0o600)
            with closing(sqlite3.connect(self._path, timeout=10)) as db:
                db.execute("PRAGMA secure_delete = ON")
                version = db.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT_VERSION:
                    raise ToolError(f"The undo journal has format {version}, from a newer Pomona.", "Upgrade Pomona.")
                if version == 0:
                    db.executescript(_SCHEMA)
                with db:
                    db.execute("DELETE FROM writes WHERE time < ?", [time.time() - KEPT_SECONDS])
                    yield db
        except (sqlite3.Error, OSError) as error:
            hint = "Free some disk space. If the file is damaged, move it away: earlier writes then cannot be undone."
            raise ToolError(f"The undo journal {self._path} cannot be used: {error}.", hint) from error


class Entry(JournalEntry):
    def __init__(self, journal: Journal, write: int) -> None:
        self.id = write
        self.finished = False
        self._journal = journal

    def done(self, state: Mapping[str, object]) -> None:
        try:
            self.finished = self._journal.move(self.id, "done" if self.finished else "unknown", "done", state)
        except ToolError:  # the write itself succeeded, and must not be reported as failed
            self.finished = False
