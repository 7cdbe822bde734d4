"""`serve`, `call` and `stop`: the commands that need nothing but the standard library."""

from __future__ import annotations

import json
import os
import sys
import tempfile
from argparse import Namespace
from base64 import b64decode
from pathlib import Path

from pomona.relay import link
from pomona.relay.client import HostClient, ToolFailedError
from pomona.relay.location import find_data_dir
from pomona.relay.stdio import Relay


def client_environ(arguments: Namespace) -> dict[str, str]:
    surfaces = getattr(arguments, "surfaces", None)
    return {**os.environ, **({"POMONA_SURFACES": surfaces} if surfaces else {})}


def open_client(arguments: Namespace) -> HostClient:
    return HostClient(find_data_dir(os.environ), client_environ(arguments))


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2))


def serve(arguments: Namespace) -> int:
    Relay(find_data_dir(os.environ), client_environ(arguments), sys.stdin.buffer, sys.stdout.buffer).run()
    return 0


def call(arguments: Namespace) -> int:
    try:
        given = json.loads(sys.stdin.buffer.read() if arguments.arguments == "-" else arguments.arguments)
        if not isinstance(given, dict):
            raise ValueError("it is not an object")
    except (ValueError, RecursionError) as error:
        hint = """Pass one JSON object in single quotes, such as '{"query": "tax"}'."""
        raise ToolFailedError({"error": f"Could not read the arguments: {error}.", "hint": hint}) from error
    with open_client(arguments) as client:
        result = client.call(arguments.tool, given)
    if client.pictures and arguments.pictures:
        result["picture_files"] = [_saved(each["data"], Path(arguments.pictures)) for each in client.pictures]
    elif client.pictures:
        print("The result has a picture. Add --pictures FOLDER to save it.", file=sys.stderr)
    print_json(result)
    return 0


def _saved(picture: str, folder: Path) -> str:
    try:
        folder.expanduser().mkdir(parents=True, exist_ok=True)
        descriptor, path = tempfile.mkstemp(".jpg", "picture-", folder.expanduser())
        with os.fdopen(descriptor, "wb") as file:
            file.write(b64decode(picture))
    except OSError as error:
        problem = f"Could not save the picture in {folder}: {error.strerror}."
        raise ToolFailedError({"error": problem, "hint": "Name a folder that you can write to."}) from error
    return path


def stop(arguments: Namespace) -> int:
    stopped = link.stop(find_data_dir(os.environ))
    if arguments.json:
        print_json({"stopped": stopped})
    else:
        print("The host has stopped." if stopped else "No host was running.")
    return 0
