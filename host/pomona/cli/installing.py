"""`pomona connect` and `service`."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Iterator

from pomona.api import FULL_DISK_ACCESS
from pomona.cli.output import console, errors, line, text
from pomona.cli.plumbing import print_json
from pomona.relay.location import find_data_dir
from pomona.setup import SetupError
from pomona.setup import service as launch_agent
from pomona.setup.clients import (
    EDITED,
    PASTED,
    TOOL_LIMITED,
    ClientFile,
    client_name,
    command_to_paste,
    program_to_grant,
)


def connect(arguments: Namespace) -> int:
    if arguments.client:
        client = client_name(arguments.client)
        connect_client(client, remove=arguments.remove, tools=arguments.tools, as_json=arguments.json)
        return 0
    if arguments.remove:
        raise SetupError(f"Name the client to remove Pomona from: {', '.join([*EDITED, *PASTED])}.")
    states = {name: ClientFile.of(name).state for name in EDITED} | dict.fromkeys(PASTED, "by a command to paste")
    if arguments.json:
        print_json(states)
    else:
        for name, state in states.items():
            line(text(f"{name:<15} ", "bold"), text(state))
        line("Run `pomona connect CLIENT` for the one you want.")
    return 0


def connect_client(client: str, *, remove: bool = False, tools: str | None = None, as_json: bool = False) -> None:
    """Without `tools`, a choice that the entry has already is kept."""
    file = None if client in PASTED else ClientFile.of(client)
    tools = tools or (file.tools if file else None) or ("compact" if client in TOOL_LIMITED else None)
    result: dict[str, object]
    if file:
        result = file.change(remove=remove, tools=tools)
    else:
        result = {"command": command_to_paste(client, remove=remove, tools=tools)}
    if as_json:
        print_json(result if remove else result | {"program_to_grant": program_to_grant(client)})
        return
    if file is None:
        print(result["command"], flush=True)
    elif result["changed"]:
        line(text(f"{'Removed from' if remove else 'Added to'} {result['file']}. Restart {client} to see it."))
        if "backup" in result:
            line(text(f"The file as it was: {result['backup']}", "dim"))
    else:
        line(text(f"Nothing to change in {result['file']}."))
    for advice in () if remove else _advice(client, tools):
        # Standard output holds a command to paste and nothing else, so that it can be piped.
        (console if file else errors).print(text(advice), soft_wrap=True)


def _advice(client: str, tools: str | None) -> Iterator[str]:
    yield f"For {client}, give Full Disk Access to {program_to_grant(client)}. Then restart {client}."
    yield f'  open "{FULL_DISK_ACCESS.pane}"'
    if client == "claude-desktop":
        yield "A grant to Claude or to this terminal does not count. In the file picker, Cmd-Shift-G takes that path."
        yield "Restart Claude Desktop whenever you switch an app or its writes on or off: it keeps its list of tools."
    if tools == "compact":
        yield f"It gets a few tools that reach all the others. `pomona connect {client} --tools all` lists every tool."


def service(arguments: Namespace) -> int:
    data_dir = find_data_dir(os.environ)
    if arguments.action != "status":
        (launch_agent.install if arguments.action == "install" else launch_agent.uninstall)(data_dir)
    status = launch_agent.status(data_dir)
    if arguments.json:
        print_json(status)
    elif not status["installed"]:
        line("The service is not installed. Clients start the host themselves.")
    else:
        line(f"The service is installed, and {'running' if status['running'] else 'not running yet'}.")
        line(text(f"Give Full Disk Access to {status['program_to_grant']}, then run `pomona stop` to restart it:"))
        line(text(f'open "{FULL_DISK_ACCESS.pane}"'), indent=2)
        line("Any program that runs as you can then read what config.toml allows. Only config.toml switches writes on.")
        if "warning" in status:
            line(text(status["warning"], "yellow"))
    return 0
