"""`pomona demo`: a sample Mac with a host of its own."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import sys
import time
from argparse import Namespace
from contextlib import ExitStack
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tzlocal

from pomona.api.demo import Showing
from pomona.cli import tour
from pomona.cli.indexing import run_index
from pomona.cli.output import errors, line, text
from pomona.cli.plumbing import print_json
from pomona.relay import link
from pomona.relay.client import HostClient
from pomona.relay.location import HostError, default_model_cache
from pomona.testing import SampleMac

_KEPT_SETTINGS = ("POMONA_MODEL", "POMONA_MODEL_CACHE", "POMONA_TIMEZONE")


def demo(arguments: Namespace) -> int:
    if not arguments.json:
        line(text("A sample Mac, with made-up people. Your own data and index are not touched.", "bold"))
    with ExitStack() as stack:
        root = Path(arguments.keep or stack.enter_context(TemporaryDirectory(prefix="pomona-demo-"))).resolve()
        if root.exists() and (not root.is_dir() or any(root.iterdir())):
            raise HostError(f"{root} is not empty. Give --keep a new folder.")
        with SampleMac(root) as mac:
            queries = mac.build_demo(
                datetime.now(tzlocal.get_localzone()), lambda fault: errors.print(text(fault.message))
            )
            tools = mac.host.tools
            switches = "".join(f"[{name}]\nenabled = true\n" for name, each in mac.host.plugins.items() if each.offer)
            reads = [each for each in mac.showings if not tools[each.tool].tool.writes]
            writes = [each for each in mac.showings if each not in reads]
            osascript = mac.install_osascript()
        # None of the user's settings may lead to their own stores, or to their Qdrant server.
        environ = {
            "POMONA_MODEL_CACHE": str(default_model_cache()),
            **{k: v for k, v in os.environ.items() if k in _KEPT_SETTINGS or not k.startswith(link.SETTING_PREFIXES)},
            **{f"APPLE_{tools[each.tool].surface}_ALLOW_WRITES".upper(): "1" for each in writes},
            "HOME": str(mac.home),
        }
        # Never the real osascript, which would reach the user's own apps: not for a later host of this folder either.
        mac.configure(f"osascript = {json.dumps(str(osascript), ensure_ascii=False)}\n{switches}")
        stack.callback(link.stop, mac.data_dir)
        client = stack.enter_context(HostClient(mac.data_dir, environ))
        can_write = find_spec("quickjs") is not None
        results: dict[str, Any] = {
            "index": run_index(client, "start", quiet=arguments.json),
            "searches": [_search(client, query) for query in queries],
            "reads": [_show(client, each) for each in reads],
            "writes": [_write_and_undo(client, each) for each in writes if can_write],
        }
    if arguments.json:
        print_json(results)
        return 0
    tour.print_tour(results)
    if not can_write:
        line("")
        line(text("A write and its undo are left out: the stand-in for the apps needs the quickjs-ng package.", "dim"))
    _print_next_steps(mac if arguments.keep else None, environ["POMONA_MODEL_CACHE"])
    return 0


def _search(client: HostClient, query: str) -> dict[str, Any]:
    return {"query": query, **_timed(client, "apple_search", {"query": query})}


def _show(client: HostClient, showing: Showing) -> dict[str, Any]:
    return showing._asdict() | {"result": _timed(client, showing.tool, showing.arguments)}


def _write_and_undo(client: HostClient, showing: Showing) -> dict[str, Any]:
    shown = _show(client, showing)
    if undo_id := shown["result"].get("undo_id"):
        shown["undo"] = _show(client, Showing("Undo that.", "apple_undo", {"id": undo_id, "confirm": True}))
    return shown


def _timed(client: HostClient, tool: str, arguments: dict[str, object]) -> dict[str, Any]:
    started = time.perf_counter()
    return client.call(tool, arguments) | {"ms": round((time.perf_counter() - started) * 1000)}


def _print_next_steps(kept: SampleMac | None, models: str) -> None:
    script = Path(sys.executable).with_name("pomona")
    on_path = shutil.which("pomona")
    program = "pomona" if on_path and Path(on_path).resolve() == script.resolve() else shlex.quote(str(script))
    line("")
    if kept:
        places = {"HOME": kept.home, "POMONA_DATA_DIR": kept.data_dir, "POMONA_MODEL_CACHE": models}
        settings = " ".join(f"{name}={shlex.quote(str(value))}" for name, value in places.items())
        print(f"Explore it in the web app, or with any other command in place of ui:\n  {settings} {program} ui")
    else:
        print(f"Explore this sample yourself:  {program} demo --keep FOLDER")
        print(f"Start on your own Mac:         {program} setup")
