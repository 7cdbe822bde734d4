"""Sample history and bookmarks for tests, benchmarks and the demo."""

from pomona_safari.testing.builder import SCHEMA, BookmarksBuilder, HistoryBuilder

__all__ = ["SCHEMA", "BookmarksBuilder", "HistoryBuilder"]
