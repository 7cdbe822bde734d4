"""What clients have done lately: who, which tool, when and how it ended. Never arguments or content."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

KEPT_CALLS = 200
# A plugin chooses its statuses, and could put content in one.
_OUTCOMES = ("dry_run", "unknown", "partial", "pending", "declined", "not_sent")


@dataclass(frozen=True)
class CallRecord:
    time: float
    client: str
    tool: str
    outcome: str
    ms: float
    undo_id: int | None


class Activity:
    """In memory only."""

    def __init__(self) -> None:
        self._calls: deque[CallRecord] = deque(maxlen=KEPT_CALLS)

    def record(self, client: str, tool: str, payload: Mapping[str, Any], ms: float, *, failed: bool) -> None:
        outcome = "failed" if failed else "degraded" if "degraded" in payload else "ok"
        if payload.get("status") in _OUTCOMES:
            outcome = payload["status"]
        self._calls.appendleft(CallRecord(time.time(), client, tool, outcome, ms, payload.get("undo_id")))

    def recent(self) -> list[CallRecord]:
        return list(self._calls)
