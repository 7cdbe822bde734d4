"""What works, what does not, and what to click."""

from __future__ import annotations

import os
import platform
from typing import Any

from pomona import __version__
from pomona.api import API_VERSION, Context, Finding, Probe, Tool, UnavailableError
from pomona.api.permissions import responsible_program
from pomona.call import Call, CallContext
from pomona.faults import translated


def diagnostics(ctx: CallContext) -> dict[str, object]:
    """Check every app's access and the host itself. Call it when a result is `degraded` or looks wrong."""
    call, host = ctx.state, ctx.state.host
    surfaces = {name: _examine(call, name) for name in call.policy.surfaces}
    return {
        "ok": not host.failures and all(report["ok"] for report in surfaces.values()),
        "host": {
            "version": __version__,
            "api_version": API_VERSION,
            "pid": os.getpid(),
            "clients": len(host.sessions),
            "python": platform.python_version(),
            "data_dir": host.data_dir,
            "home": host.mac.home,
            "timezone": str(ctx.zone),
            "program_to_grant": responsible_program(),
        },
        "surfaces": surfaces,
        "broken_plugins": host.failures or None,
        "ignored_settings": call.policy.notes or None,
    }


def diagnostics_tool(surface: str) -> Tool:
    def examine(ctx: CallContext) -> dict[str, object]:
        return {
            "surface": surface,
            **_examine(ctx.state, surface),
            "broken_plugins": ctx.state.host.failures or None,
            "ignored_settings": ctx.state.policy.notes or None,
        }

    examine.__doc__ = f"Whether {surface} works, and if not, why and what to click."
    return Tool(examine, name="diagnostics")


def store(ctx: Context[Any, Any]) -> Finding:
    """The probe of a plugin that brings none."""
    count = sum(ctx.scope.allows(entry.containers) for entry in ctx.source.entries())
    return Finding("The source can be read.", facts={"items": count})


def _examine(call: Call, surface: str) -> dict[str, Any]:
    plugin = call.host.plugins[surface]
    ctx = CallContext(call, surface)
    probes = [_run(probe, ctx) for probe in plugin.probes or ([store] if plugin.surface else [])]
    failed = [probe for probe in probes if not probe["ok"]]
    unmatched = ctx.scope.unmatched if plugin.surface and probes[0]["ok"] else []
    return {
        "ok": not failed,
        "state": probes[0]["state"] if probes else None,
        "plugin": plugin.origin,
        "tools": sum(tool.surface == surface for tool in call.tools.values()),
        "writes": call.policy.allows_writes(surface),
        "probes": probes,
        "settings_that_match_nothing": unmatched or None,
        "last_fault": call.host.last_faults.get(surface),
    }


def _run(probe: Probe, ctx: CallContext) -> dict[str, Any]:
    name = getattr(probe, "__name__", "probe")
    try:
        found = probe(ctx)
    except Exception as error:
        known = translated(error)
        report = {"name": name, "ok": False, "state": "error", "detail": f"{type(error).__name__}: {error}"}
        if known:
            report |= {"detail": known.message, "hint": known.hint}
        if isinstance(known, UnavailableError):
            report |= {
                "state": known.state,
                "settings_pane": known.pane,
                "grant_to": known.pane and responsible_program(),
            }
        return report
    return {
        "name": name,
        "ok": found.ok,
        "state": found.state,
        "detail": found.detail,
        "hint": found.hint,
        **found.facts,
    }
