"""`pomona search`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable, Mapping
from typing import Any

from pomona.cli.output import line, print_degraded, text
from pomona.cli.plumbing import open_client, print_json
from pomona.search.operators import from_shell, search_arguments

FILTERS = ("account", "folder", "person", "category", "after", "before", "limit", "explain")


def search(arguments: Namespace) -> int:
    flags = {name: getattr(arguments, name) for name in FILTERS}
    request = flags | search_arguments(from_shell(arguments.query), _installed_apps)
    with open_client(arguments) as client:
        result = client.call("apple_search", request)
    if arguments.json:
        print_json(result)
    else:
        print_hits(result)
        print_degraded(result)
        if result.get("truncated"):
            line(text("There is more: raise --limit, or add a filter.", "dim"))
    return 0


def _installed_apps() -> set[str]:
    from importlib.metadata import entry_points

    return entry_points(group="pomona").names


def print_hits(result: Mapping[str, Any], *, refs: bool = True) -> None:
    for typed, found in result.get("also_searched", {}).items():
        line(text(f"Also searched {found} for {typed}.", "dim"))
    if not result["items"]:
        line("Nothing found in what could be searched." if result.get("degraded") else "Nothing matched.")
    elif result.get("confidence") == "low":
        line(text("Nothing matches well. These are only the nearest.", "yellow"))
    if result["items"] and (missing := result.get("missing_words")):
        line(text(f"No hit has: {', '.join(missing)}.", "dim"))
    for number, hit in enumerate(result["items"], 1):
        facts = [hit["surface"], hit.get("date", "")[:10], hit.get("title") and hit.get("from"), hit.get("match")]
        facts += [hit.get("weak") and "weak match", hit.get("similar") and f"{hit['similar']} similar"]
        if hit.get("category") != "person":
            facts.append(hit.get("category"))
        heading = hit.get("title") or hit.get("from") or "Untitled"
        line(f"{number:>2}. ", text(heading, "bold"), "  ", text(" · ".join(filter(None, facts)), "cyan"))
        _print_lines(hit.get("preceded_by", ()))
        if "snippet" in hit:
            line(text(hit["snippet"]), indent=4)
        _print_lines(hit.get("followed_by", ()))
        if later := hit.get("later"):
            where = f"with {later['with']}" if "with" in later else "in this thread"
            line(text(f"{later['count']} later {where}" + (f", up to {later['ref']}" if refs else ""), "dim"), indent=4)
        if refs:
            line(text(hit["ref"], "dim"), indent=4)
        if "explain" in hit:
            line(text("  ".join(f"{name} {value}" for name, value in hit["explain"].items()), "dim"), indent=4)


def _print_lines(lines: Iterable[Mapping[str, str]]) -> None:
    for each in lines:
        line(text(f"{each.get('from', '?')}: {each['text']}", "dim"), indent=4)
