"""The tools. Only `search_recordings` needs the index."""

from __future__ import annotations

from collections import Counter

from pomona.api import Cursor, Date, Limit, Name, Page, Query, QueryText, Ref, Tool, page_text
from pomona_voice_memos.lookup import find_recording, visible_recordings
from pomona_voice_memos.models import PROBLEMS, State
from pomona_voice_memos.showing import list_recording, show_recording, spoken
from pomona_voice_memos.source import FAVORITE, VoiceMemosContext, audio_url

ONLY_BY_TITLE = "They are found only by title. apple_voice_memos_list_recordings with transcribed=false lists them."


def search_recordings(
    ctx: VoiceMemosContext,
    query: QueryText,
    folder: Name | None = None,
    favorites: bool = False,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Search voice memos' titles and transcripts by meaning and keywords. A hit's `at` is when its words are said."""
    dates, memos = ctx.dates(after, before), ctx.source.memos
    search = Query(text=query, surfaces=[ctx.surface], folder=folder, dates=dates, labels=[FAVORITE] * favorites)
    page = ctx.search_page(search, limit, cursor)
    if count := sum(memos.state(each) is not State.TEXT for each in visible_recordings(ctx, folder, dates, favorites)):
        ctx.echo(without_transcript={"count": count, "note": ONLY_BY_TITLE})
    return page


def list_recordings(
    ctx: VoiceMemosContext,
    folder: Name | None = None,
    favorites: bool = False,
    transcribed: bool | None = None,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """List voice memos, newest first. Each one's `transcript` says whether it has one, or why not."""
    found, memos = visible_recordings(ctx, folder, ctx.dates(after, before), favorites), ctx.source.memos
    if transcribed is not None:
        found = [each for each in found if (memos.state(each) is State.TEXT) == transcribed]
    return ctx.paging(limit, cursor).slice(found, lambda each: list_recording(ctx, each), total=len(found))


def list_folders(ctx: VoiceMemosContext, limit: Limit | None = None, cursor: Cursor | None = None) -> Page:
    """List the folders of Voice Memos, each with its `count` of memos."""
    counts = Counter(folder for each in visible_recordings(ctx) for folder in each.containers)
    folders = [{"id": key, "name": each.name, "count": counts[key]} for key, each in ctx.scope.containers.items()]
    return ctx.paging(limit, cursor).slice(folders)


def get_recording(
    ctx: VoiceMemosContext, ref: Ref, timestamps: bool = False, cursor: Cursor | None = None
) -> dict[str, object]:
    """A voice memo with its transcript. With `timestamps`, each line starts with its time."""
    recording = find_recording(ctx, ref)
    transcript = ctx.source.memos.transcript(recording)
    return show_recording(ctx, recording, transcript) | {
        "language": transcript.language,
        "problem": PROBLEMS.get(transcript.state),
        "url": audio_url(recording, transcript.state),
        **(page_text(spoken(transcript, timestamps=timestamps), cursor) if transcript.lines else {}),
    }


READ_TOOLS = (Tool(search_recordings), Tool(list_recordings), Tool(list_folders), Tool(get_recording, getter=True))
