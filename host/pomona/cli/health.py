"""`pomona doctor`, `status` and `plugins`."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Mapping
from typing import Any

from pomona.cli.indexing import print_counts
from pomona.cli.output import errors, line, text
from pomona.cli.plumbing import client_environ, open_client, print_json
from pomona.cli.trial import shareable, try_writes
from pomona.relay.client import HostClient
from pomona.relay.link import FOR_THE_USER, greet, stop
from pomona.relay.location import find_data_dir
from pomona.setup import SetupError, packages
from pomona.setup.service import lost_grant

_PROBE_FIELDS = {"name", "ok", "state", "detail", "hint", "settings_pane", "grant_to"}


def doctor(arguments: Namespace) -> int:
    if arguments.try_writes:
        return try_writes(arguments)
    with HostClient(find_data_dir(os.environ), client_environ(arguments) | FOR_THE_USER) as client:
        report = client.call("apple_diagnostics", {"report": arguments.report})
    if arguments.report:
        print_json(shareable(report))
        return 0
    if warning := lost_grant(find_data_dir(os.environ)):
        report |= {"ok": False, "service": warning}
    if arguments.json:
        print_json(report)
    else:
        host = report["host"]
        line(text(f"Pomona {host['version']}", "bold"), text(f"  Python {host['python']}, {host['timezone']}", "dim"))
        line(text(f"Stores under {host['home']}; index and config in {host['data_dir']}", "dim"))
        for name, surface in report["surfaces"].items():
            print_surface(name, surface)
        _print_off(report)
        _print_broken(report)
        for each in report.get("exclusions", ()):
            mark = text("✓ ", "green") if each["ok"] else text("! ", "yellow")
            line(mark, text(f"{each['setting']}: {each['entry']}", "bold"), text(f"  {each['detail']}"))
        for note in filter(None, [*report.get("ignored_settings", ()), warning]):
            line(text(f"! {note}", "yellow"))
    return 0 if report["ok"] else 1


def status(arguments: Namespace) -> int:
    data_dir = find_data_dir(os.environ)
    report: dict[str, Any] = {"running": False, "data_dir": str(data_dir)}
    if link := greet(data_dir, "status", {}):
        link.close()
        report |= {"running": True} | {key: value for key, value in link.greeting.items() if key != "status"}
        with open_client(arguments) as client:
            report["index"] = client.call("apple_index_health", {})
    if arguments.json:
        print_json(report)
    elif not report["running"]:
        line(text(f"No host is running for {data_dir}. The next client starts one."))
    else:
        index = report["index"]
        line(f"Host {report['version']}: process {report['pid']}, {report['clients']} other clients")
        line(text(f"Index: {index['bytes_on_disk'] / 1e6:.1f} MB in {index['folder']}, on {index['vector_store']}"))
        job = index.get("job", {}).get("state", "none yet")
        line(text(f"Model: {index['model']['name']} ({index['model']['state']}). Index job: {job}"))
        print_counts(index)
    return 0


def plugins(arguments: Namespace) -> int:
    if arguments.action != "list":
        if not arguments.package:
            raise SetupError(f"Name the package to {arguments.action}.")
        if arguments.action == "remove":
            packages.remove(arguments.package)
        elif not packages.install(arguments.package):
            errors.print("It is installed, but brought no new plugin.")
        stop(find_data_dir(os.environ))  # connected clients carry on with a new host, which loads plugins anew
    with open_client(arguments) as client:
        report = client.call("apple_diagnostics", {})
    loaded = [
        {"name": name, "package": each["plugin"], "tools": each["tools"]} for name, each in report["surfaces"].items()
    ]
    if arguments.json:
        print_json(
            {"plugins": loaded, "broken": report.get("broken_plugins", []), "off": report.get("switched_off", [])}
        )
    else:
        for plugin in loaded:
            line(text(f"{plugin['name']:<10} ", "bold"), text(f"{plugin['package']}, {plugin['tools']} tools"))
        _print_off(report)
        _print_broken(report)
    return 0


def print_surface(name: str, surface: Mapping[str, Any]) -> None:
    mark = text("✓ ", "green") if surface["ok"] else text("✗ ", "red")
    line(mark, text(name, "bold"), text(f"  {surface.get('state', '')}".rstrip().replace("_", " "), "dim"))
    # When a store cannot be read, every probe that needs it fails in the same words.
    for ok, detail, facts, hint in dict.fromkeys(map(_as_printed, surface["probes"])):
        line(text(detail, "" if ok else "red"), text(f" ({facts})" if facts else "", "dim"), indent=2)
        if hint:
            line(text(hint, "dim" if ok else "yellow"), indent=2)
    for setting in surface.get("settings_that_match_nothing", ()):
        line(text(f"In the settings, this matches no account or folder: {setting}.", "yellow"), indent=2)
    if "last_fault" in surface:
        line(text(surface["last_fault"], "yellow"), indent=2)


def _as_printed(probe: Mapping[str, Any]) -> tuple[bool, str, str, str | None]:
    facts = ", ".join(f"{key.replace('_', ' ')}: {value}" for key, value in probe.items() if key not in _PROBE_FIELDS)
    return probe["ok"], probe["detail"], facts, probe.get("hint")


def _print_off(report: Mapping[str, Any]) -> None:
    for off in report.get("switched_off", ()):
        line(text("– ", "dim"), text(off["name"], "bold"), text(f"  off. `pomona setup` offers {off['offer']}.", "dim"))


def _print_broken(report: Mapping[str, Any]) -> None:
    for broken in report.get("broken_plugins", ()):
        line(text("✗ ", "red"), text(broken["name"], "bold"), text(f"  not loaded ({broken['origin']})", "dim"))
        line(text(f"{broken['reason']} ", "red"), text(broken["hint"], "yellow"), indent=2)
