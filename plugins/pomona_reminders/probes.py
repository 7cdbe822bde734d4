"""The checks behind `apple_reminders_diagnostics`."""

from __future__ import annotations

from pomona.api import Finding
from pomona_reminders.lookup import RemindersContext, selected


def store(ctx: RemindersContext) -> Finding:
    """Whether the stores can be read, and how much of them this client sees."""
    found, stores = ctx.source.snapshot(), list(ctx.source.stores())
    facts = {
        "stores": len(stores),
        "accounts": len(ctx.scope.accounts),
        "lists": len(ctx.scope.containers),
        "reminders": len(selected(found.reminders.values(), ctx.scope.visible)),
        "open": len(selected(found.open, ctx.scope.visible)),
    }
    if found.gaps:
        return Finding(" ".join(gap.message for gap in found.gaps), ok=False, hint=found.gaps[0].hint, facts=facts)
    return Finding(f"Read {stores[0].path.parent if stores else 'Reminders through Apple Events'}.", facts=facts)


PROBES = (store,)
