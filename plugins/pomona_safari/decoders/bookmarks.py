"""The tree in `Bookmarks.plist`, as bookmarks and folders."""

from __future__ import annotations

import plistlib
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from pomona.api import Container, fold, one_line, redact_url
from pomona_safari.decoders.urls import page_key, readable, redact_title
from pomona_safari.models import READING_LIST, Bookmark, Shelf

FOLDER, LEAF = "WebBookmarkTypeList", "WebBookmarkTypeLeaf"
ID_PREFIX = "b-"
SHOWN_NAMES = {"BookmarksBar": "Favorites", "BookmarksMenu": "Bookmarks Menu", READING_LIST: "Reading List"}
TOP_LEVEL = Container(id="bookmarks", name="Bookmarks")


def decode(data: bytes) -> Shelf:
    shelf = Shelf(folders=[TOP_LEVEL])
    root = plistlib.loads(data)
    if root.get("WebBookmarkType") != FOLDER and "Children" not in root:
        raise ValueError("not a tree of bookmarks")
    _add_children(shelf, root, TOP_LEVEL)
    return shelf


def _add_children(shelf: Shelf, node: Mapping[str, Any], folder: Container) -> None:
    for child in _typed(node, "Children", list) or ():
        if not isinstance(child, dict):
            continue
        if child.get("WebBookmarkType") == FOLDER:
            inner = _folder(child, folder)
            shelf.folders.append(inner)
            _add_children(shelf, child, inner)
        elif _typed(child, "URLString", str):
            bookmark = _bookmark(child, folder)
            shelf.bookmarks.setdefault(bookmark.id, bookmark)


def _folder(node: Mapping[str, Any], parent: Container) -> Container:
    title = _typed(node, "Title", str) or "Untitled"
    key = _typed(node, "WebBookmarkUUID", str) or f"{parent.id}/{title}"
    if parent is not TOP_LEVEL:
        return Container(id=key, name=title, path=f"{parent.label}/{title}", parent=parent.id)
    if title == READING_LIST:
        return Container(id=READING_LIST, name=SHOWN_NAMES[title])
    aliases = (title, "Favourites") if title == "BookmarksBar" else (title,)
    return Container(id=key, name=SHOWN_NAMES.get(title, title), parent=parent.id, aliases=aliases)


def _bookmark(node: Mapping[str, Any], folder: Container) -> Bookmark:
    url = redact_url(node["URLString"])
    title = redact_title((_typed(node, "URIDictionary", dict) or {}).get("title"))
    saved = _typed(node, "ReadingList", dict) or {}
    preview = one_line(_typed(saved, "PreviewText", str) or _typed(node, "previewText", str) or "")
    added, viewed = (_typed(saved, name, datetime) for name in ("DateAdded", "DateLastViewed"))
    return Bookmark(
        id=ID_PREFIX + (_typed(node, "WebBookmarkUUID", str) or page_key(folder.id + url)),
        key=page_key(url),
        url=url,
        title=title,
        folder=folder,
        preview=preview,
        added=added and added.replace(tzinfo=UTC),
        viewed=viewed and viewed.replace(tzinfo=UTC),
        folded_text=fold(f"{title} {readable(url)} {preview} {'' if folder.id == READING_LIST else folder.label}"),
    )


def _typed(node: Mapping[str, Any], key: str, kind: type) -> Any:
    value = node.get(key)
    return value if isinstance(value, kind) else None
