"""`pomona demo`: a sample Mac with a host of its own."""

from __future__ import annotations

import json
import os
import shlex
import sys
import time
from argparse import Namespace
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tzlocal

from pomona.cli.indexing import print_counts, run_index
from pomona.cli.output import line, text
from pomona.cli.plumbing import print_json
from pomona.cli.searching import print_hits
from pomona.relay import link
from pomona.relay.client import HostClient
from pomona.relay.location import HostError, default_model_cache
from pomona.testing import SampleMac

HITS_SHOWN = 3
_KEPT_SETTINGS = ("POMONA_MODEL", "POMONA_MODEL_CACHE", "POMONA_TIMEZONE")


def demo(arguments: Namespace) -> int:
    with ExitStack() as stack:
        root = Path(arguments.keep or stack.enter_context(TemporaryDirectory(prefix="pomona-demo-"))).resolve()
        if root.exists() and (not root.is_dir() or any(root.iterdir())):
            raise HostError(f"{root} is not empty. Give --keep a new folder.")
        with SampleMac(root) as mac:
            queries = mac.build_demo(datetime.now(tzlocal.get_localzone()))
            osascript = mac.install_osascript()
        # None of the user's settings may lead to their own stores, or to their Qdrant server.
        environ = {
            "POMONA_MODEL_CACHE": str(default_model_cache()),
            **{k: v for k, v in os.environ.items() if k in _KEPT_SETTINGS or not k.startswith(link.SETTING_PREFIXES)},
            "HOME": str(mac.home),
        }
        # Never the real osascript, which would reach the user's own apps: not for a later host of this folder either.
        mac.configure(f"osascript = {json.dumps(str(osascript), ensure_ascii=False)}\n")
        stack.callback(link.stop, mac.data_dir)
        client = stack.enter_context(HostClient(mac.data_dir, environ))
        if not arguments.json:
            line(text("A sample Mac, with made-up people. Your own data and index are not touched.", "bold"))
        report = run_index(client, "start", quiet=arguments.json)
        searches = [_search(client, query) for query in queries]
    if arguments.json:
        print_json({"index": report, "searches": searches})
    else:
        _print_tour(report, searches, mac if arguments.keep else None, environ["POMONA_MODEL_CACHE"])
    return 0


def _search(client: HostClient, query: str) -> dict[str, Any]:
    started = time.perf_counter()
    result = client.call("apple_search", {"query": query, "limit": HITS_SHOWN})
    return {"query": query, "ms": round((time.perf_counter() - started) * 1000), **result}


def _print_tour(report: dict[str, Any], searches: list[dict[str, Any]], kept: SampleMac | None, models: str) -> None:
    print_counts(report)
    for result in searches:
        line("")
        line(text(f"$ pomona search {shlex.quote(result['query'])}", "bold green"), text(f"  {result['ms']} ms", "dim"))
        print_hits(result, refs=False)
    line("")
    program = shlex.join([sys.executable, "-m", "pomona"])
    if kept:
        places = {"HOME": kept.home, "POMONA_DATA_DIR": kept.data_dir, "POMONA_MODEL_CACHE": models}
        settings = " ".join(f"{name}={shlex.quote(str(value))}" for name, value in places.items())
        line("Explore it with:")
        print(f"  {settings} {program} search atlas")
    else:
        line("To explore it yourself, run `pomona demo --keep FOLDER`. On your own Mac, start with `pomona doctor`.")
