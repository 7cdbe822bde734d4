"""What assigning a note's `body` would destroy. Scripts have no other way to change its text, even to append."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from html import unescape
from typing import NamedTuple

from pomona_notes.models import NOTE_LINK_UTI, OBJECT, TAG_UTI, Attachment, Block, Kind, LiveNote
from pomona_notes.source import NotesContext
from pomona_notes.writes.html import to_html, writable
from pomona_notes.writes.live import own_html, stored

_UTI_NAMES = {TAG_UTI: "tags", NOTE_LINK_UTI: "note_links"}
_KIND_NAMES = {Kind.INLINE: "mentions_or_calculations", Kind.TABLE: "tables"}


class Rewrite(NamedTuple):
    html: str
    """The body that brings the note back as nearly as can be."""
    losses: Mapping[str, int]
    """What even that lacks, and how many of each."""
    warning: str | None = None
    """The styles that it lacks."""


def rewrite_of(ctx: NotesContext, live: LiveNote) -> Rewrite:
    content = stored(ctx, live)
    if content is None and (html := own_html(ctx, live)) is not None:
        return Rewrite(html, {})
    html = writable(live.html, live.text)
    if content is None:
        # The app shows a checklist as a bulleted list, so any such list may be one.
        losses = {"attachments_tables_or_tags": live.text.count(OBJECT), "possible_checklists": html.count("<ul")}
        warning = "The store did not have this version of the note, so links and styles in it may be lost."
        return Rewrite(html, +Counter(losses), warning)

    counts = Counter(map(_name, content.attachments.values()))
    counts["checklist_items"] = sum(each.style.block is Block.CHECKLIST for each in content.paragraphs)
    styles = {run.style for paragraph in content.paragraphs for run in paragraph.runs}
    flattened = {
        "heading styles": any(each.paragraph.block in (Block.HEADING, Block.SUBHEADING) for each in styles),
        "quotation bars": any(each.paragraph.quote for each in styles),
        "highlights": any(each.highlight for each in styles),
    }
    # The app leaves links and raised text out of its HTML. The store has those, though Pomona reads no colours in it.
    linked = {unescape(url) for url in re.findall(r'href="([^"]*)"', html)}
    if any(each.baseline or (each.link and each.link not in linked) for each in styles):
        html, flattened["colours and fonts, if it has any"] = to_html(content.paragraphs), True
    lost = [name for name, present in flattened.items() if present]
    return Rewrite(html, +counts, f"Scripts cannot keep the note's {', '.join(lost)}." if lost else None)


def _name(attachment: Attachment) -> str:
    return _UTI_NAMES.get(attachment.uti) or _KIND_NAMES.get(attachment.kind, "attachments")
