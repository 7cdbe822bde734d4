"""`pomona index`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Mapping
from typing import Any

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from pomona.cli.output import errors, line, print_degraded, text
from pomona.cli.plumbing import open_client, print_json
from pomona.relay.client import HostClient


def index(arguments: Namespace) -> int:
    action = "purge" if arguments.purge else "rebuild" if arguments.rebuild else "start"
    with open_client(arguments) as client:
        report = run_index(client, action, quiet=arguments.json)
    if arguments.json:
        print_json(report)
    elif report["state"] == "purged":
        line("The index is deleted. The next search builds it again.")
    else:
        print_counts(report)
    unembedded = any(gap["capability"] == "semantic-search" for gap in report.get("degraded", ()))
    return 0 if report["state"] in ("done", "purged") and not unembedded else 1


def run_index(client: HostClient, action: str, *, quiet: bool, keywords_suffice: bool = False) -> dict[str, Any]:
    columns = (TextColumn("{task.description:<17}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(*columns, console=errors, disable=quiet or action == "purge") as bar:
        task = bar.add_task("Starting", total=100)

        def show(progress: Mapping[str, Any]) -> None:
            bar.update(task, completed=progress["progress"], description=progress["message"])

        while (report := client.call("apple_index", {"action": action}, show))["state"] == "running":
            if keywords_suffice and report.get("phase") != "Reading":
                line("Keyword search is ready. Search by meaning follows in the background.")
                break
            action = "purge" if action == "purge" else "start"
    return report


def print_counts(report: Mapping[str, Any]) -> None:
    for name, counts in report.get("surfaces", {}).items():
        facts = [f"{counts['items']:,} items", f"{counts['embedded']:,} of {counts['chunks']:,} passages embedded"]
        if counts["incomplete_items"]:
            facts.append(f"{counts['incomplete_items']:,} not read in full")
        if when := counts.get("last_indexed"):
            facts.append(f"indexed {when[:16].replace('T', ' ')}")
        if counts.get("up_to_date") is False:
            facts.append("changed since")
        line(text(f"{name:<10} ", "bold"), ", ".join(facts))
    if report.get("state") == "cancelled":
        line("Indexing was cancelled.")
    print_degraded(report)
