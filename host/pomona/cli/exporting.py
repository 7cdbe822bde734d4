"""`pomona export`."""

from __future__ import annotations

from argparse import Namespace

from pomona.cli.output import line, print_degraded, text
from pomona.cli.plumbing import open_client, print_json

PASSED_ON = ("ref", "query", "person", "after", "before", "limit", "directory", "overwrite", "dry_run")


def export(arguments: Namespace) -> int:
    with open_client(arguments) as client:
        result = client.call("apple_export", {name: getattr(arguments, name) for name in PASSED_ON})
    if arguments.json:
        print_json(result)
        return 0
    verb, path = ("Would write", result["would"]["path"]) if arguments.dry_run else ("Wrote", result["path"])
    line(
        text(f"{verb} {result['items_written']:,} item(s) from {', '.join(result['surfaces'])} to "), text(path, "bold")
    )
    print_degraded(result)
    if result.get("truncated"):
        line(text("More matched: raise --limit, or add a filter.", "dim"))
    return 0
