"""Searching and reading, in any app."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import Field

from pomona.api import (
    TEXT_PAGE_BYTES,
    Categories,
    Cursor,
    Date,
    Limit,
    Name,
    Page,
    Query,
    QueryText,
    Ref,
    Refs,
    Surfaces,
    ToolError,
    UnavailableError,
    UnknownNameError,
    attachment_ref,
    page_text,
    split_ref,
)
from pomona.api.text import cut_page
from pomona.system.faults import translated
from pomona.tools.context import HostContext

MAX_GET_BYTES = 4 * TEXT_PAGE_BYTES
MIN_SHARE_BYTES = 1000
SHARED_LINKS = 3


def search(
    ctx: HostContext,
    query: QueryText | None = None,
    surfaces: Surfaces | None = None,
    account: Name | None = None,
    folder: Annotated[Name | None, Field(description="A folder, mailbox, chat, calendar or list.")] = None,
    person: Name | None = None,
    sender: Name | None = None,
    has_attachment: bool = False,
    category: Categories | None = None,
    after: Date | None = None,
    before: Date | None = None,
    similar_to: Annotated[Ref | None, Field(description="Lists a hit's `similar` items.")] = None,
    rerank: Annotated[bool | None, Field(description="Slower, and better for questions.")] = None,
    explain: bool = False,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Start here: search all apps at once, by keyword and meaning. Typos are tolerated, "quoted phrases" must occur,
    and words like "latest" favour new items. With filters and no query, lists the newest. Read hits with apple_get."""
    dates = ctx.dates(after, before)
    if not any((query, surfaces, account, folder, person, sender, has_attachment, category, dates, similar_to)):
        raise ToolError("There is nothing to search for.", "Give a `query`, a filter, or both.")
    from_me = (sender or "").strip().lower() == "me"  # the apps know what the user sent, with or without a card
    if sender and not from_me:
        ctx.person(sender)  # so that the result says who was meant
    request = Query(
        text=query or "",
        surfaces=surfaces or (),
        account=account,
        folder=folder,
        person=person,
        sender=None if from_me else sender,
        labels=["sent"] if from_me else (),
        has_attachment=has_attachment,
        categories=category or (),
        dates=dates,
        similar_to=similar_to,
        rerank=rerank,
        explain=explain,
    )
    return ctx.search_page(request, limit, cursor)


def get(ctx: HostContext, refs: Refs, cursor: Cursor | None = None) -> Page:
    """Read items of any app in full, live, by their refs. To go on with a long text, pass its one ref and its
    next_cursor."""
    refs = list(dict.fromkeys(refs))
    if cursor and len(refs) > 1:
        raise ToolError("A cursor continues one item's text.", "Pass only that item's ref with it.")
    items: list[dict[str, Any]] = []
    errors = []
    share = max(TEXT_PAGE_BYTES // len(refs), MIN_SHARE_BYTES)
    allowed = min(ctx.state.max_results([ref.partition(":")[0] for ref in refs]), MAX_GET_BYTES // share)
    for ref in refs[:allowed]:
        try:
            items.append(_shortened(_read(ctx, ref, cursor), share if len(refs) > 1 else None))
        except Exception as error:
            known = translated(error)
            if isinstance(known, UnavailableError):
                ctx.state.degrade(known.degraded(ref.partition(":")[0]))
            elif known is None or len(refs) == 1:
                raise
            errors.append({"ref": ref, "error": known.message, "hint": known.hint})
    unread = refs[allowed:]
    return Page(items, truncated=bool(unread), extra={"errors": errors or None, "unread_refs": unread or None})


def read_attachment(
    ctx: HostContext, ref: Ref, cursor: Cursor | None = None, page: Limit | None = None, encoding: Name | None = None
) -> dict[str, object]:
    """Any app's attachment, by its ref: the text of a PDF, Office, iWork, mail or text file, or the picture of an
    image or scan. `page` shows a PDF's page; `encoding` overrules a wrong guessed_encoding."""
    app = split_ref(ref)[0]
    attachment, content = ctx.state.view(app).attachment(ref.strip())
    return {"ref": ref, **ctx.read_file_of(app, attachment, content, cursor, page, encoding)}


def skill(ctx: HostContext, name: Name | None = None) -> dict[str, object]:
    """How to use Pomona or one app well, and what to do when results look wrong. Without `name`: the general guide
    and a list of the others."""
    skills = {each.name: each for each in ctx.skills}
    wanted = (name or "pomona").strip().lower()
    found = skills.get(wanted) or skills.get(f"apple-{wanted.replace('_', '-')}")
    if found is None:
        raise UnknownNameError("skill", wanted, skills)
    others = [{"name": each.name, "description": each.description} for each in skills.values() if each is not found]
    return {"name": found.name, "text": found.text, "other_skills": None if name else others}


def _read(ctx: HostContext, ref: str, cursor: str | None) -> dict[str, Any]:
    name, item_id = split_ref(ref)
    view = ctx.state.view(name)
    if not view.is_blind and (item := ctx.call_getter(name, ref, cursor)) is not None:
        if view.surface.labelling and not view.surface.source.categorises:
            labelled = view.surface.documents([item_id]).get(item_id)
            item["category"] = labelled and labelled.category
        return {"surface": name, **item}
    document = view.document(ref, item_id)
    place = view.scope.place(document.containers)
    return {
        "ref": ref,
        "surface": name,
        "title": document.title or None,
        "date": document.date,
        "category": document.category,
        "account": place.account.name if place and place.account else None,
        view.surface.source.container_noun: place.label if place else None,
        "url": document.url,
        "problem": document.problem,
        **document.details,
        "attachments": [{"ref": attachment_ref(ref, each.id), "name": each.name} for each in document.attachments]
        or None,
        **page_text(document.text, cursor),
    }


def _shortened(item: dict[str, Any], max_bytes: int | None) -> dict[str, Any]:
    """Several items share one result's room."""
    text, links = item.get("text"), item.get("links")
    if max_bytes and isinstance(links, list) and len(links) > SHARED_LINKS:
        item = {"total_links": len(links), **item, "links": links[:SHARED_LINKS]}
    if max_bytes is None or not isinstance(text, str) or len(text.encode(errors="replace")) <= max_bytes:
        return item
    return item | cut_page(text, 0, item.get("total_chars", len(text)), max_bytes)
