"""The `pomona` command. Each subcommand is a client of the host, and imports only what it needs."""

from __future__ import annotations

import argparse
import json
import os
import sys
from importlib import import_module
from typing import NoReturn

from pomona import __version__
from pomona.relay.client import ToolFailedError
from pomona.relay.location import HostError
from pomona.setup import SetupError

INTERRUPTED = 130
WEB_PORT = 3741


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="pomona", description="Search the Apple apps of this Mac, on the device.")
    parser.add_argument("--version", action="version", version=f"pomona {__version__}")
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, module: str, summary: str, *, surfaces: bool = False) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(module=f"pomona.cli.{module}")
        added.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print JSON, for scripts")
        if surfaces:
            added.add_argument("--surfaces", metavar="A,B", help="only these apps")
        return added

    command("serve", "plumbing", "serve MCP on stdio", surfaces=True)

    search = command("search", "searching", "search all apps", surfaces=True)
    search.add_argument("query", nargs="+", metavar="QUERY")
    for name in ("account", "folder", "person", "after", "before"):
        search.add_argument(f"--{name}")
    search.add_argument("--category", action="append", metavar="A,B", help="only these, such as person or transaction")
    search.add_argument("--limit", type=int)
    search.add_argument("--explain", action="store_true", help="show the parts of each score")

    export = command("export", "exporting", "write a thread, a chat or a search to a Markdown file", surfaces=True)
    export.add_argument("ref", nargs="?", metavar="REF", help="a chat, or any message of a thread or chat")
    export.add_argument("--search", dest="query", metavar="QUERY", help="export a search's hits instead")
    for name in ("person", "after", "before"):
        export.add_argument(f"--{name}")
    export.add_argument("--limit", type=int)
    export.add_argument("--directory", metavar="FOLDER", help="a folder inside the attachment folder")
    export.add_argument("--overwrite", action="store_true", help="replace a file of the same name")
    export.add_argument("--dry-run", action="store_true", help="only say what would be written")

    watch = command("watch", "watching", "print items as they are added or changed", surfaces=True)
    watch.add_argument("query", nargs="*", metavar="WORD", help="only items that have all of these")
    for name in ("account", "folder", "person", "category", "after", "before"):
        watch.add_argument(f"--{name}")
    watch.add_argument("--cursor", help="go on from a line of --json, rather than from now")
    watch.add_argument("--once", action="store_true", help="exit after the first changes")

    index = command("index", "indexing", "bring the index up to date, and wait until it is", surfaces=True)
    afresh = index.add_mutually_exclusive_group()
    afresh.add_argument("--rebuild", action="store_true", help="start from nothing")
    afresh.add_argument("--purge", action="store_true", help="delete the index, and build none")

    call = command("call", "plumbing", "call a tool and print its JSON")
    call.add_argument("tool", metavar="TOOL")
    call.add_argument("arguments", nargs="?", default="{}", metavar="JSON", help="an object, or - for standard input")
    call.add_argument("--pictures", metavar="FOLDER", help="save the result's pictures there")

    doctor = command("doctor", "health", "check access to each app, and say what to click", surfaces=True)
    further = doctor.add_mutually_exclusive_group()
    further.add_argument("--report", action="store_true", help="print a report that is safe to share")
    further.add_argument("--try-writes", action="store_true", help="try scripts, writes and the service, after asking")
    command("status", "health", "show the host and the index; starts nothing")
    command("stop", "plumbing", "stop the host")
    plugins = command("plugins", "health", "list the plugins, the broken ones too; install or remove one")
    plugins.add_argument("action", nargs="?", choices=["list", "install", "remove"], default="list")
    plugins.add_argument("package", nargs="?", metavar="PACKAGE", help="a name, a folder or a git URL")

    setup = command("setup", "setup", "walk through permissions, model, clients and index, to a first search")
    connect = command("connect", "installing", "add Pomona to an MCP client; without one, list them")
    connect.add_argument("client", nargs="?", metavar="CLIENT")
    connect.add_argument("--remove", action="store_true", help="take it out again")
    for connecting in (setup, connect):
        connecting.add_argument(
            "--tools", choices=["all", "compact"], help="default: compact for a client that limits its tools"
        )
    service = command("service", "installing", "run the host as a LaunchAgent, with one grant for all clients")
    service.add_argument("action", choices=["install", "uninstall", "status"])

    ui = command("ui", "ui", "open the web app: explore, and control what agents may do", surfaces=True)
    ui.add_argument("--port", type=int, default=WEB_PORT, help=f"default: {WEB_PORT}; 0 takes any free one")
    ui.add_argument("--no-open", action="store_true", help="only print the address")

    demo = command("demo", "demo", "build a sample Mac, index it and search it; your own index is not touched")
    demo.add_argument("--keep", metavar="FOLDER", help="build it in this new folder and keep it, to explore")
    return parser


def main() -> NoReturn:
    arguments = build_parser().parse_args(_attach_negative_dates(sys.argv[1:]))
    try:
        status = getattr(import_module(arguments.module), arguments.command)(arguments)
        sys.stdout.flush()
    except (HostError, SetupError, ToolFailedError) as error:
        if arguments.json or arguments.command == "call":
            print(json.dumps(getattr(error, "payload", {"error": str(error)}), ensure_ascii=False, indent=2))
        else:
            from pomona.cli.output import print_error

            print_error(error)
        status = 1
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    sys.exit(status)


def _attach_negative_dates(words: list[str]) -> list[str]:
    """argparse would take the `-7d` of `--after -7d` for an option."""
    joined: list[str] = []
    for word in words:
        if joined and joined[-1] in ("--after", "--before") and word[:1] == "-" and word[1:2].isdigit():
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
