"""Memos as results."""

from __future__ import annotations

from pomona.api import as_clock, excerpt
from pomona_voice_memos.models import Recording, Transcript
from pomona_voice_memos.source import VoiceMemosContext


def show_recording(ctx: VoiceMemosContext, recording: Recording, transcript: Transcript) -> dict[str, object]:
    folder = ctx.scope.place(recording.containers)
    return {
        "ref": ctx.ref(recording.id),
        "title": recording.title or None,
        "date": recording.date,
        "duration": as_clock(recording.seconds),
        "folder": folder.label if folder else None,
        "favorite": recording.favorite or None,
        "transcript": transcript.state.value,
    }


def list_recording(ctx: VoiceMemosContext, recording: Recording) -> dict[str, object]:
    transcript = ctx.source.memos.transcript(recording)
    return show_recording(ctx, recording, transcript) | {"snippet": excerpt(spoken(transcript)) or None}


def spoken(transcript: Transcript, *, timestamps: bool = False) -> str:
    return "\n".join(f"[{as_clock(start)}] {text}" if timestamps else text for start, text in transcript.lines)
