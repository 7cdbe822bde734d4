"""Probes say whether a plugin can do its work, and if not, what to click."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pomona.api.context import Context
from pomona.api.errors import StoreState


@dataclass(frozen=True)
class Finding:
    """What a probe saw. `facts` are counts and versions within the caller's scope, never content."""

    detail: str
    state: str = StoreState.READABLE
    ok: bool = True
    hint: str | None = None
    facts: Mapping[str, object] = field(default_factory=dict)


Probe = Callable[[Context[Any, Any]], Finding]
"""Really reads something. It is reported under its function's name, and may simply let `UnavailableError` out."""
