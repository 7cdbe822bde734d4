"""What works, what does not, and what to click."""

from __future__ import annotations

import os
import platform
import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pomona import __version__
from pomona.api import API_VERSION, AppleEventError, Context, Finding, Probe, Tool, ToolError, UnavailableError
from pomona.api.permissions import responsible_program
from pomona.core.call import Call
from pomona.core.call_context import CallContext
from pomona.system.faults import PluginError, translated
from pomona.writing.failures import NOT_YET_ASKED, REFUSED, automation_hint

PROBE_SECONDS = 15


def diagnostics(ctx: CallContext, report: bool = False) -> dict[str, object]:
    """Check every app's access and the host itself. Call it when a result is `degraded` or looks wrong. `report`
    gives only what is safe to share: versions, schemas, counts and timings."""
    call, host = ctx.state, ctx.state.host
    if report:
        return _shareable(call)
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


def automation(ctx: Context[Any, Any]) -> Finding:
    """It matters only to a client that may write, and is never asked in a way that raises the prompt."""
    assert isinstance(ctx, CallContext)
    app, needed = ctx.state.host.plugins[ctx.surface].app, ctx.state.policy.allows_writes(ctx.surface)
    assert app
    try:
        answer = ctx.state.host.lane.permission(app)
    except AppleEventError as error:
        return Finding(error.message, "unavailable", ok=not needed, hint=error.hint if needed else None)
    if answer == 0:
        return Finding(f"Automation of {app.name} is allowed.", "granted")
    if answer == REFUSED:
        return Finding(f"Automation of {app.name} is refused.", "denied", ok=not needed, hint=automation_hint(app.name))
    if answer == NOT_YET_ASKED:
        return Finding(f"macOS will ask about Automation of {app.name} at the first write.", "not_asked")
    return Finding(f"The Automation grant is not known while {app.name} is closed.", "unknown")


def _shareable(call: Call) -> dict[str, object]:
    """Messages and hints are left out, since they hold paths and names."""
    surfaces = {}
    for name in call.policy.surfaces:
        started = time.perf_counter()
        probes = [
            {key: value for key, value in probe.items() if key in ("name", "state") or isinstance(value, int | float)}
            for probe in _examine(call, name)["probes"]
        ]
        plugin = call.host.plugins[name]
        schemas: list[str] = []
        milliseconds = round((time.perf_counter() - started) * 1000)
        with suppress(ToolError):  # the probes say why
            schemas = plugin.surface.fingerprints() if plugin.surface else []
        surfaces[name] = {"plugin": plugin.origin, "probes": probes, "schemas": schemas, "ms": milliseconds}
    return {
        "pomona": __version__,
        "system": f"{platform.system()} {platform.mac_ver()[0] or platform.release()} {platform.machine()}",
        "python": platform.python_version(),
        "sqlite": sqlite3.sqlite_version,
        "surfaces": surfaces,
        "broken_plugins": [failure.name for failure in call.host.failures],
        "trials": [
            {"surface": tool.surface, "tool": tool.name, "arguments": tool.tool.trial}
            for tool in call.host.tools.values()
            if tool.tool.trial and tool.surface in call.policy.surfaces
        ],
    }


def _examine(call: Call, surface: str) -> dict[str, Any]:
    plugin = call.host.plugins[surface]
    ctx = CallContext(call, surface)
    call.may_fall_back = False  # a probe reports on the store, and sends no event
    own = plugin.probes or ([store] if plugin.surface else [])
    probes = [_run(probe, ctx, f"probe {number}") for number, probe in enumerate(own, 1)]
    state = probes[0]["state"] if probes else None
    if plugin.app:
        probes.append(_run(automation, ctx, "the check of Automation"))
    unmatched: Sequence[str] = ()
    if plugin.surface and probes[0]["ok"]:
        try:
            unmatched = ctx.scope.unmatched
        except ToolError:  # the plugin's own probe does not go through its source
            probes.append(_run(store, ctx, "the check of its source"))
    return {
        "ok": all(probe["ok"] for probe in probes),
        "state": state,
        "plugin": plugin.origin,
        "tools": sum(tool.surface == surface for tool in call.tools.values()),
        "writes": call.policy.allows_writes(surface),
        "probes": probes,
        "settings_that_match_nothing": unmatched or None,
        "last_fault": call.host.last_faults.get(surface),
    }


def _run(probe: Probe, ctx: CallContext, what: str) -> dict[str, Any]:
    name = getattr(probe, "__name__", "probe")
    try:
        found = ctx.state.host.plugins[ctx.surface].watch.call(what, lambda: probe(ctx), PROBE_SECONDS)
        report = {"name": name, "ok": found.ok, "state": found.state, "detail": found.detail, "hint": found.hint}
        return {**report, **found.facts}
    except BaseException as error:
        known = translated(error)
        report = {"name": name, "ok": False, "state": "error", "detail": f"{type(error).__name__}: {error}"}
        if known:
            report |= {"detail": known.message, "hint": known.hint}
        if isinstance(known, UnavailableError) and not isinstance(known, PluginError):
            report |= {
                "state": known.state,
                "settings_pane": known.pane,
                "grant_to": known.pane and responsible_program(),
            }
        return report
