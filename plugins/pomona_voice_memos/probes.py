"""The checks behind `apple_voice_memos_diagnostics`."""

from __future__ import annotations

from collections import Counter

from pomona.api import Finding
from pomona_voice_memos.lookup import visible_recordings
from pomona_voice_memos.models import State
from pomona_voice_memos.source import VoiceMemosContext


def store(ctx: VoiceMemosContext) -> Finding:
    facts = {"recordings": len(visible_recordings(ctx))}
    return Finding(f"Read {ctx.source.memos.path}. Recently Deleted is left out.", facts=facts)


def transcripts(ctx: VoiceMemosContext) -> Finding:
    states = Counter(map(ctx.source.memos.state, visible_recordings(ctx)))
    lacking = states.total() - states[State.TEXT]
    return Finding(
        f"{states[State.TEXT]} of {states.total()} memos have a transcript.",
        ok=not states[State.UNREADABLE],
        hint="apple_voice_memos_list_recordings with transcribed=false lists the others." if lacking else None,
        facts={state.value: count for state, count in states.items()},
    )


PROBES = (store, transcripts)
