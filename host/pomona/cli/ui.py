"""`pomona ui`."""

from __future__ import annotations

import json
import os
import sys
import webbrowser
from argparse import Namespace
from contextlib import closing, suppress

from pomona.cli.plumbing import client_environ
from pomona.relay.link import connect
from pomona.relay.location import HostError, find_data_dir


def ui(arguments: Namespace) -> int:
    with closing(connect(find_data_dir(os.environ), client_environ(arguments), "ui")) as link:
        link.send(json.dumps({"port": arguments.port}).encode() + b"\n")
        served = json.loads(link.receive() or '{"error": "The host stopped. Run the command again."}')
        if "error" in served:
            raise HostError(served["error"])
        address = f"{served['url']}?token={served['token']}"
        print(json.dumps(served) if arguments.json else f"Pomona is at {address}\nCtrl-C closes it.", flush=True)
        if not arguments.no_open and sys.stdout.isatty():
            webbrowser.open(address)
        with suppress(KeyboardInterrupt):
            link.receive()  # the host serves until this connection ends
    return 0
