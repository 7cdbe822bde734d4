"""From a ref, or a call's filters, to memos."""

from __future__ import annotations

from pomona.api import DateRange, NotFoundError
from pomona_voice_memos.models import Recording
from pomona_voice_memos.source import VoiceMemosContext


def find_recording(ctx: VoiceMemosContext, ref: str) -> Recording:
    recording = ctx.source.memos.recordings().get(ctx.item_id(ref))
    if recording is None:
        raise NotFoundError(ref)
    ctx.require_visible(ref, recording.containers)
    return recording


def visible_recordings(
    ctx: VoiceMemosContext, folder: str | None = None, dates: DateRange | None = None, favorites: bool = False
) -> list[Recording]:
    """Newest first."""
    selection = ctx.scope.select(folder=folder)
    return [
        each
        for each in ctx.source.memos.recordings().values()
        if selection.allows(each.containers) and (not dates or each.date in dates) and (each.favorite or not favorites)
    ]
