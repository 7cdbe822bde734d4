"""What works, what does not, and what to click."""

from __future__ import annotations

import os
import platform
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from pomona import __version__
from pomona.api import API_VERSION, App, AppleEventError, Context, Finding, Probe, Tool, ToolError, UnavailableError
from pomona.api.permissions import responsible_program
from pomona.system.faults import PluginError, translated
from pomona.tools.context import Examinee, HostContext, Installation
from pomona.writing.failures import NOT_YET_ASKED, REFUSED, automation_hint

PROBE_SECONDS = 15


def diagnostics(ctx: HostContext, report: bool = False) -> dict[str, object]:
    """Check every app's access and the host itself. Call it when a result is `degraded` or looks wrong. `report`
    gives only what is safe to share: versions, schemas, counts and timings."""
    host = ctx.installation()
    if report:
        return _shareable(host)
    surfaces = {name: _examine(plugin) for name, plugin in host.plugins.items()}
    return {
        "ok": not host.broken_plugins and all(report["ok"] for report in surfaces.values()),
        "host": {
            "version": __version__,
            "api_version": API_VERSION,
            "pid": os.getpid(),
            "clients": host.clients,
            "python": platform.python_version(),
            "data_dir": host.data_dir,
            "home": ctx.mac.home,
            "timezone": str(ctx.zone),
            "program_to_grant": responsible_program(),
        },
        "surfaces": surfaces,
        "switched_off": host.switched_off or None,
        "broken_plugins": host.broken_plugins or None,
        "ignored_settings": host.ignored_settings or None,
        "exclusions": host.exclusions() or None,
    }


def diagnostics_tool(surface: str) -> Tool:
    def examine(ctx: HostContext) -> dict[str, object]:
        host = ctx.installation()
        return {
            "surface": surface,
            **_examine(ctx.examinee(surface)),
            "broken_plugins": host.broken_plugins or None,
            "ignored_settings": host.ignored_settings or None,
        }

    examine.__doc__ = f"Whether {surface} works, and if not, why and what to click."
    return Tool(examine, name="diagnostics")


def store(ctx: Context[Any, Any]) -> Finding:
    """The probe of a plugin that brings none."""
    count = sum(ctx.scope.allows(entry.containers) for entry in ctx.source.entries())
    return Finding("The source can be read.", facts={"items": count})


def _automation(plugin: Examinee, app: App) -> Finding:
    """It matters only to a client that may write, and is never asked in a way that raises the prompt."""
    needed = plugin.may_write
    try:
        answer = plugin.lane.permission(app)
    except AppleEventError as error:
        return Finding(error.message, "unavailable", ok=not needed, hint=error.hint if needed else None)
    if answer == 0:
        return Finding(f"Automation of {app.name} is allowed.", "granted")
    if answer == REFUSED:
        return Finding(f"Automation of {app.name} is refused.", "denied", ok=not needed, hint=automation_hint(app.name))
    if answer == NOT_YET_ASKED:
        return Finding(f"macOS will ask about Automation of {app.name} at the first write.", "not_asked")
    return Finding(f"The Automation grant is not known while {app.name} is closed.", "unknown")


def _shareable(host: Installation) -> dict[str, object]:
    """Messages and hints are left out, since they hold paths and names."""
    surfaces = {}
    for name, plugin in host.plugins.items():
        started = time.perf_counter()
        probes = [
            {key: value for key, value in probe.items() if key in ("name", "state") or isinstance(value, int | float)}
            for probe in _examine(plugin)["probes"]
        ]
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
        "broken_plugins": [failure.name for failure in host.broken_plugins],
        "trials": _trials(host, lambda tool: tool.trial if tool.writes else None),
        "trial_edits": _trials(host, lambda tool: tool.trial_edit),
        "trial_reads": _trials(host, lambda tool: None if tool.writes else tool.trial),
    }


def _trials(host: Installation, arguments_of: Callable[[Tool], object]) -> list[dict[str, object]]:
    return [
        {"surface": surface, "tool": name, "arguments": arguments}
        for surface, plugin in host.plugins.items()
        for name, tool in plugin.tools.items()
        if (arguments := arguments_of(tool))
    ]


def _examine(plugin: Examinee) -> dict[str, Any]:
    own = plugin.probes or ([store] if plugin.surface else [])
    probes = [_run(probe, plugin, f"probe {number}") for number, probe in enumerate(own, 1)]
    state = probes[0]["state"] if probes else None
    if app := plugin.app:

        def automation(_: Context[Any, Any]) -> Finding:
            return _automation(plugin, app)

        probes.append(_run(automation, plugin, "the check of Automation"))
    unmatched: Sequence[str] = ()
    if plugin.surface and probes[0]["ok"]:
        try:
            scope = plugin.ctx.scope
            unmatched = [*scope.unmatched_allowed, *("an exclusion" for each in scope.exclusions if not each.ids)]
        except ToolError:  # the plugin's own probe does not go through its source
            probes.append(_run(store, plugin, "the check of its source"))
    return {
        "ok": all(probe["ok"] for probe in probes),
        "state": state,
        "plugin": plugin.origin,
        "tools": plugin.tool_count,
        "writes": plugin.may_write,
        "probes": probes,
        "settings_that_match_nothing": unmatched or None,
        "last_fault": plugin.last_fault,
    }


def _run(probe: Probe, plugin: Examinee, what: str) -> dict[str, Any]:
    name = getattr(probe, "__name__", "probe")
    try:
        found = plugin.watch.call(what, lambda: probe(plugin.ctx), PROBE_SECONDS)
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
