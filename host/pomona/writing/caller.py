"""The few things that writing needs of the call that it serves."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from pomona.api import Attachment, Degraded, Settings
from pomona.index.surface import View
from pomona.writing.gate import Ask
from pomona.writing.journal import Journal
from pomona.writing.lane import Lane


@dataclass(frozen=True, kw_only=True)
class Caller:
    lane: Lane
    journal: Journal
    home: Path
    data_dir: Path
    plugins: Collection[str]
    settings: Callable[[str], Settings]
    view: Callable[[str], View]
    """A surface within the client's scope, through its fallback if need be."""
    store_view: Callable[[str], View]
    whole_file: Callable[[str], tuple[Attachment, Path | bytes]]
    is_limited: Callable[[str], bool]
    """Whether any setting hides a part of the surface from the client."""
    approval_required: bool
    ask: Ask | None
    cancelled: threading.Event
    progress: Callable[[float, float | None, str | None], None]
    degrade: Callable[[Degraded], None]
