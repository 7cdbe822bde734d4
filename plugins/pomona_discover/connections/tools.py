"""The connection tools."""

from __future__ import annotations

from pomona.api import Tool

TOOLS: list[Tool] = []
