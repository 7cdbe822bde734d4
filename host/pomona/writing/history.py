"""What the history says of a write, who may see it, and whether its items have been touched since."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence

from pomona.api import Document, Subject, ToolError, excerpt, split_ref
from pomona.index.labelling import admits
from pomona.index.surface import View
from pomona.writing.caller import Caller
from pomona.writing.journal import Record

TITLE_CHARS = 80
MAX_REF_CHARS = 500
ANYWHERE = "\0"
"""Stands for a write's containers where its plugin named none."""


def summary(action: str, subjects: Sequence[Subject]) -> str:
    titles = [excerpt(subject.title, size=TITLE_CHARS) for subject in subjects]
    named = f" “{titles[0]}”" if titles and titles[0] else ""
    return f"{action}{named}" + (f" and {len(titles) - 1} more" if titles[1:] else "")


def refs_in(value: object, surface: str) -> Iterator[str]:
    """The refs of a surface's items, wherever they stand in a call's arguments or its result."""
    if isinstance(value, str):
        if value.startswith(f"{surface}:") and len(surface) + 1 < len(value.strip()) <= MAX_REF_CHARS:
            yield value.strip()
    elif isinstance(value, Mapping | list | tuple):
        for inner in (*value, *value.values()) if isinstance(value, Mapping) else value:
            yield from refs_in(inner, surface)


def failed_items(result: object) -> list[Mapping[str, object]]:
    items = result.get("items") if isinstance(result, Mapping) else None
    listed = items if isinstance(items, list) else ()
    return [item for item in listed if isinstance(item, Mapping) and item.get("status") == "failed"]


def may_see(caller: Caller, record: Record) -> bool:
    """The scope that bound a write binds its record too, also where its items have moved since."""
    if not caller.is_limited(record.surface):
        return True
    try:
        view = caller.view(record.surface)
        refs = record.refs or refs_in(caller.journal.state(record.id or 0), record.surface)
        documents = _documents(view, refs).values()
    except ToolError:
        return False
    places = [[each] for each in record.containers if each != ANYWHERE]
    if ANYWHERE in record.containers and not documents:
        return False
    as_it_was = places or ([] if documents else [[]])
    return all(view.scope.allows(place, record.handles) for place in as_it_was) and all(
        admits(view.scope.visible, each) for each in documents
    )


def digests(caller: Caller, surface: str, refs: Iterable[str]) -> dict[str, str]:
    """How the store shows these items. The date is left out: an edit that has been undone still moves it."""
    shown = {}
    for ref, each in _documents(caller.store_view(surface), refs).items():
        people = sorted((person.handle, person.role) for person in each.people)
        files = sorted(file.name for file in each.attachments)
        lists = (sorted(each.containers), people, files, sorted(each.labels), sorted(each.details.items()))
        shown[ref] = hashlib.blake2b(ascii((each.title, each.text, *lists)).encode(), digest_size=12).hexdigest()
    return shown


def touched(caller: Caller, record: Record) -> set[str]:
    """The write's items that the store now shows otherwise than just after it."""
    seen = {ref: digest for ref, digest in record.refs.items() if digest}
    now = digests(caller, record.surface, seen) if seen else {}
    return {ref for ref, digest in now.items() if digest != seen[ref]}


def _documents(view: View, refs: Iterable[str]) -> dict[str, Document]:
    ids = {ref: split_ref(ref)[1] for ref in refs}
    found = view.surface.documents(list(ids.values())) if ids else {}
    return {ref: found[key] for ref, key in ids.items() if key in found}
