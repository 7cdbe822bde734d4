"""Builds Safari's history and bookmarks with Apple's column and key names, for tests, benchmarks and the demo."""

from __future__ import annotations

import plistlib
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import NAMESPACE_URL, uuid4, uuid5

from pomona.api import make_ref, redact_url, to_apple_time
from pomona.testing import StoreBuilder
from pomona_safari.decoders.bookmarks import FOLDER, ID_PREFIX, LEAF, SHOWN_NAMES
from pomona_safari.decoders.urls import page_key
from pomona_safari.models import DEFAULT_PROFILE, READING_LIST, SURFACE, page_id
from pomona_safari.store.profiles import (
    BOOKMARKS_FILE,
    CONTAINER,
    HISTORY_FILE,
    LIBRARY,
    PROFILE_SUBTYPE,
    TABS_FILE,
)

# The two tables that matter, as of macOS 26.
SCHEMA = """
    CREATE TABLE history_items (
        id INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT NOT NULL UNIQUE, domain_expansion TEXT,
        visit_count INTEGER NOT NULL, daily_visit_counts BLOB NOT NULL, visit_count_score INTEGER NOT NULL,
        should_recompute_derived_visit_counts INTEGER NOT NULL, status_code INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE history_visits (
        id INTEGER PRIMARY KEY AUTOINCREMENT, history_item INTEGER NOT NULL, visit_time REAL NOT NULL, title TEXT,
        load_successful BOOLEAN NOT NULL DEFAULT 1, http_non_get BOOLEAN NOT NULL DEFAULT 0,
        synthesized BOOLEAN NOT NULL DEFAULT 0, redirect_source INTEGER UNIQUE, redirect_destination INTEGER UNIQUE,
        origin INTEGER NOT NULL DEFAULT 0, generation INTEGER NOT NULL DEFAULT 0);
    CREATE INDEX history_visits__last_visit ON history_visits (history_item, visit_time DESC, synthesized ASC);
    CREATE INDEX history_visits__origin ON history_visits (origin, generation);
"""
_TABS_SCHEMA = """
    CREATE TABLE bookmarks (
        id INTEGER PRIMARY KEY, parent INTEGER, type INTEGER, subtype INTEGER, title TEXT, url TEXT,
        external_uuid TEXT);
"""


class HistoryBuilder(StoreBuilder):
    """Creates a profile's history under `home`, or opens the one there. Without `profile` it is the default one's.

    `schema` is DDL to use in place of the builder's own.
    """

    def __init__(self, home: Path, profile: str | None = None, *, schema: str = SCHEMA) -> None:
        self.profile_id = str(uuid5(NAMESPACE_URL, f"safari/{profile}")).upper() if profile else DEFAULT_PROFILE
        super().__init__(home / (CONTAINER / "Profiles" / self.profile_id if profile else LIBRARY) / HISTORY_FILE)
        if self.create(schema) and profile:
            tabs = StoreBuilder(home / CONTAINER / TABS_FILE)
            tabs.create(_TABS_SCHEMA)
            tabs.add_row(
                "bookmarks", parent=0, type=1, subtype=PROFILE_SUBTYPE, title=profile, external_uuid=self.profile_id
            )

    def visit(self, url: str, title: str | None = "", *times: datetime, redirected_from: str | None = None) -> str:
        """Add a visit at each of `times`, or one now, and return the page's ref."""
        with self.transaction():
            for time in times or [datetime.now(UTC)]:
                hop = self._visit(redirected_from, "", time) if redirected_from else None
                visit = self._visit(url, title, time, hop)
                if hop:
                    self.set_row("history_visits", hop, redirect_destination=visit)
        return make_ref(SURFACE, page_id(page_key(redact_url(url)), self.profile_id))

    def forget(self, url: str) -> None:
        """Remove a page from the history."""
        with self.transaction():
            for (item,) in self.sql("DELETE FROM history_items WHERE url = ? RETURNING id", url):
                self.sql("DELETE FROM history_visits WHERE history_item = ?", item)

    def _visit(self, url: str, title: str | None, time: datetime, source: int | None = None) -> int:
        [(item,)] = self.sql(
            """INSERT INTO history_items (url, visit_count, daily_visit_counts, visit_count_score,
                should_recompute_derived_visit_counts) VALUES (?, 1, x'', 100, 0)
            ON CONFLICT (url) DO UPDATE SET visit_count = visit_count + 1 RETURNING id""",
            url,
        )
        return self.add_row(
            "history_visits", history_item=item, visit_time=to_apple_time(time), title=title, redirect_source=source
        )


class BookmarksBuilder:
    """Creates `Bookmarks.plist` under `home`, or adds to the one there. Each call writes the file."""

    def __init__(self, home: Path) -> None:
        self.path = home / LIBRARY / BOOKMARKS_FILE
        self.root: dict[str, Any] = plistlib.loads(self.path.read_bytes()) if self.path.exists() else _folder("")
        if not self.root["Children"]:
            proxy = {"WebBookmarkType": "WebBookmarkTypeProxy", "Title": "History"}
            self.root["Children"] = [proxy, *map(_folder, SHOWN_NAMES)]
            self.save()

    def bookmark(self, url: str, title: str, folder: str = "Favorites") -> str:
        """Add a bookmark to a folder such as `Favorites/Work`, and return its ref."""
        return self._add(folder, url, title)

    def read_later(
        self, url: str, title: str, preview: str = "", *, added: datetime | None = None, viewed: datetime | None = None
    ) -> str:
        """Add to the Reading List, and return the ref."""
        dates = {"DateAdded": added or datetime.now(UTC), "DateLastViewed": viewed}
        stored = {key: date.astimezone(UTC).replace(tzinfo=None) for key, date in dates.items() if date}
        return self._add(READING_LIST, url, title, ReadingList={"PreviewText": preview, **stored})

    def save(self) -> None:
        """Write `root`, by rename as Safari does."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_suffix(".draft")
        draft.write_bytes(plistlib.dumps(self.root, fmt=plistlib.FMT_BINARY))
        draft.replace(self.path)

    def _add(self, path: str, url: str, title: str, **more: object) -> str:
        node = self.root
        for name in path.split("/"):
            found = [
                each for each in node["Children"] if name in (each.get("Title"), SHOWN_NAMES.get(each.get("Title")))
            ]
            if not found:
                node["Children"].append(_folder(name))
            node = found[0] if found else node["Children"][-1]
        key = str(uuid4()).upper()
        leaf = {"WebBookmarkType": LEAF, "WebBookmarkUUID": key, "URLString": url, "URIDictionary": {"title": title}}
        node["Children"].append(leaf | more)
        self.save()
        return make_ref(SURFACE, ID_PREFIX + key)


def _folder(title: str) -> dict[str, Any]:
    return {"WebBookmarkType": FOLDER, "WebBookmarkUUID": str(uuid4()).upper(), "Title": title, "Children": []}
