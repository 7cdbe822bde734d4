"""`pomona connect` and `service`."""

from __future__ import annotations

import os
from argparse import Namespace

from pomona.api import FULL_DISK_ACCESS
from pomona.cli.output import line, text
from pomona.cli.plumbing import print_json
from pomona.relay.location import find_data_dir
from pomona.setup import SetupError
from pomona.setup import service as launch_agent
from pomona.setup.clients import EDITED, PASTED, ClientFile, client_name, command_to_paste


def connect(arguments: Namespace) -> int:
    if arguments.client:
        connect_client(client_name(arguments.client), remove=arguments.remove, as_json=arguments.json)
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


def connect_client(client: str, *, remove: bool = False, as_json: bool = False) -> None:
    if client in PASTED:
        command = command_to_paste(client, remove=remove)
        print_json({"command": command}) if as_json else print(command)
        return
    result = ClientFile.of(client).change(remove=remove)
    if as_json:
        print_json(result)
    elif result["changed"]:
        line(text(f"{'Removed from' if remove else 'Added to'} {result['file']}. Restart {client} to see it."))
        if "backup" in result:
            line(text(f"The file as it was: {result['backup']}", "dim"))
    else:
        line(text(f"Nothing to change in {result['file']}."))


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
