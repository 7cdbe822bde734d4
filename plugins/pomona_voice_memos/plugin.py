"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable

from pomona.api import Mac, Probe, Tool, hookimpl, layout_hooks
from pomona_voice_memos.probes import PROBES
from pomona_voice_memos.settings import VoiceMemosSettings
from pomona_voice_memos.source import VoiceMemosSource
from pomona_voice_memos.tools import READ_TOOLS

POMONA_API = 1

pomona_skills, pomona_demo, _ = layout_hooks("pomona_voice_memos")


@hookimpl
def pomona_settings() -> type[VoiceMemosSettings]:
    return VoiceMemosSettings


@hookimpl
def pomona_source(settings: VoiceMemosSettings, mac: Mac) -> VoiceMemosSource:
    return VoiceMemosSource(mac.home, settings)


@hookimpl
def pomona_tools() -> Iterable[Tool]:
    return READ_TOOLS


@hookimpl
def pomona_probes() -> Iterable[Probe]:
    return PROBES
