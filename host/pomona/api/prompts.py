"""Ready-made requests that a client can offer its user."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Prompt:
    """A ready-made request that a client can offer its user."""

    name: str
    description: str
    template: str
    """With a `{placeholder}` for each argument."""
    arguments: Mapping[str, str] = field(default_factory=dict)
    """Descriptions by name."""
    defaults: Mapping[str, str] = field(default_factory=dict)
    """An argument without one is required."""
    needs: tuple[str, ...] = ()
    """The prompt is offered only to clients that have these tools."""
