"""`pomona setup`: from nothing to a first search. It asks before each change."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from argparse import Namespace
from typing import Any

from pomona.api.permissions import FULL_DISK_ACCESS
from pomona.cli.health import print_surface
from pomona.cli.indexing import print_counts, run_index
from pomona.cli.installing import connect_client
from pomona.cli.output import console, line, print_degraded, print_error, text
from pomona.cli.plumbing import open_client
from pomona.cli.searching import print_hits
from pomona.config.editing import set_setting
from pomona.config.layers import FILE_NAME
from pomona.config.models import DEFAULT_MODEL, MULTILINGUAL_MODEL
from pomona.relay import link
from pomona.relay.location import find_data_dir
from pomona.setup import SetupError
from pomona.setup.clients import EDITED, PASTED, ClientFile, program_to_grant
from pomona.setup.language import needs_multilingual_model

SAMPLED_ITEMS = 50


def setup(arguments: Namespace) -> int:
    _step("1. Permissions")
    line("These are for searching from this terminal. Each client needs a grant of its own, which step 3 names.")
    report = _permissions(arguments)
    # Without Apple's apps, one of these may be all that there is to search.
    begins_with_offers = not _can_read(report) and _switch_on(report)
    if not _can_read(_permissions(arguments) if begins_with_offers else report):
        raise SetupError("No app's store can be read, so there is nothing to search. `pomona demo` works anywhere.")
    line("")
    line(f"Search needs an index: a copy of your text in {report['host']['data_dir']}.")
    if not _agrees("Build it? `pomona index --purge` deletes it again.", default=True):
        line("Nothing else was changed." if begins_with_offers else "Nothing was changed.")
        return 0
    _step("2. Model")
    _model(arguments)
    _step("3. Clients")
    _clients(arguments.tools)
    _step("4. Index")
    with open_client(arguments) as client:
        print_counts(run_index(client, "start", quiet=False, keywords_suffice=True))
        _step("5. A first search")
        query = _ask("Search for (Enter for the newest items):")
        result = client.call("apple_search", {"query": query, "limit": 5} if query else {"before": "now", "limit": 5})
    print_hits(result, refs=False)
    print_degraded(result)
    if not begins_with_offers and _switch_on(report):
        _permissions(arguments)
        with open_client(arguments) as client:
            print_counts(run_index(client, "start", quiet=False, keywords_suffice=True))
    line("")
    line("Done. Ask your agent about your notes and mail, or run `pomona ui`.")
    return 0


def _permissions(arguments: Namespace) -> dict[str, Any]:
    while True:
        with open_client(arguments) as client:
            report = client.call("apple_diagnostics", {})
        for name, surface in report["surfaces"].items():
            print_surface(name, surface)
        denied = any(surface.get("state") == "denied" for surface in report["surfaces"].values())
        if not denied or not _agrees("Open System Settings to grant access?", default=False):
            return report
        if sys.platform == "darwin":
            subprocess.run(["/usr/bin/open", FULL_DISK_ACCESS.pane], check=False)
        _ask("Press Enter once it is granted. If macOS restarts this terminal, run `pomona setup` again.")
        link.stop(find_data_dir(os.environ))


def _can_read(report: dict[str, Any]) -> bool:
    return any(surface.get("state") == "readable" for surface in report["surfaces"].values())


def _switch_on(report: dict[str, Any]) -> bool:
    """Offer the sources that are off until the user wants them, and say whether any was switched on."""
    if offers := report.get("switched_off", ()):
        _step("Further sources")
    chosen = [each["name"] for each in offers if _agrees(f"Let agents search {each['offer']}?", default=False)]
    for name in chosen:
        set_setting(find_data_dir(os.environ) / FILE_NAME, name, "enabled", True)
    return bool(chosen)


def _model(arguments: Namespace) -> None:
    with open_client(arguments) as client:
        model = client.call("apple_index_health", {})["model"]["name"]
        newest = client.call("apple_search", {"before": "now", "limit": SAMPLED_ITEMS})["items"]
    texts = [f"{item.get('title', '')} {item.get('snippet', '')}" for item in newest]
    if model == DEFAULT_MODEL and not os.environ.get("POMONA_MODEL") and needs_multilingual_model(texts):
        line("The default model understands English alone; keywords work in any language.")
        if _agrees("Use the multilingual one? It is a 220 MB download, and slower to index.", default=False):
            data_dir = find_data_dir(os.environ)
            set_setting(data_dir / FILE_NAME, None, "model", model := MULTILINGUAL_MODEL)
            link.stop(data_dir)
    line(text(f"Model: {model}. It runs on this Mac."))


def _clients(tools: str | None) -> None:
    states = {name: ClientFile.of(name).state for name in EDITED}
    for name, state in states.items():
        if state == "not connected" and _agrees(f"Connect {name}?", default=False):
            try:
                connect_client(name, tools=tools)
            except SetupError as error:
                print_error(error)
        elif state == "connected":
            line(text(f"{name}: connected. It needs Full Disk Access for {program_to_grant(name)}."))
        elif state != "not installed":
            line(text(f"{name}: {state}"))
    for name, program in zip(PASTED, ("claude", "code", "codex"), strict=True):
        if shutil.which(program):
            line(f"For {name}, paste:")
            connect_client(name, tools=tools)
    line(text("`pomona connect` does this at any time.", "dim"))


def _step(title: str) -> None:
    line("")
    line(text(title, "bold"))


def _ask(question: str) -> str:
    console.print(f"{question} ", end="", soft_wrap=True)
    answer = sys.stdin.readline()
    if not sys.stdin.isatty():
        print()
    return answer.strip()


def _agrees(question: str, *, default: bool) -> bool:
    answer = _ask(f"{question} {'[Y/n]' if default else '[y/N]'}").lower()
    return answer in ("y", "yes") if answer else default
