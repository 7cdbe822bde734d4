"""Robin's browsing on the sample Mac. The pages are in demo.toml."""

from __future__ import annotations

from pomona.testing import Demo
from pomona_safari.testing.builder import BookmarksBuilder, HistoryBuilder


def build(demo: Demo) -> list[str]:
    """Write the history and the bookmarks, and return searches that show them off."""
    story = demo.story(__file__)
    for profile, pages in ((None, story["personal"]), ("Work", story["work"])):
        with HistoryBuilder(demo.home, profile) as history:
            for url, title, clock, *days in pages:
                history.visit(url, title, *(demo.at(day, clock) for day in days))
    bookmarks = BookmarksBuilder(demo.home)
    for url, title, folder in story["bookmarks"]:
        bookmarks.bookmark(url, title, folder)
    for each in story["reading_list"]:
        bookmarks.read_later(**each | {key: demo.at(each[key], "21:30") for key in ("added", "viewed") if key in each})
    return list(story["searches"])
