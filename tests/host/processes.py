"""Real `pomona` processes, on a Mac that has a few notes."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import mcp

from pomona.relay import link
from pomona.relay.location import take_lock
from pomona_notes.testing import NotesBuilder
from tests.host.fakes import DEADLINE_SECONDS

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def wait_until(condition):
    """For what another process does, where there is no event to wait on."""
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return json.loads(result.content[0].text)


class RealMac:
    def __init__(self, root, data_folder="data"):
        self.home, self.data_dir = root / "home", root / data_folder
        with NotesBuilder(self.home) as self.notes:
            self.bread = self.notes.add_note("Sourdough", "Feed the starter with rye flour.", folder="Kitchen")
            self.notes.add_note("Tax \x1b[31mreturn", "[bold]Receipts[/bold] for the accountant.", account="On My Mac")
        self.environ = {
            "PATH": os.defpath,
            "HOME": str(self.home),
            "POMONA_DATA_DIR": str(self.data_dir),
            "POMONA_MODEL": "none",
            "POMONA_SURFACES": "notes",
            "POMONA_OSASCRIPT": str(root / "no-osascript"),
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        link.stop(self.data_dir)

    @property
    def pid(self):
        return int((self.data_dir / "host.lock").read_text())

    @property
    def running(self):
        if (lock := take_lock(self.data_dir)) is not None:
            os.close(lock)
        return lock is None

    def logged(self, event):
        records = map(json.loads, (self.data_dir / "logs/host.log").read_text().splitlines())
        return [record for record in records if record["event"] == event]

    def pomona(self, *words, status=0, stdin="", **environ):
        command = [sys.executable, "-m", "pomona", *words]
        done = subprocess.run(command, env=self.environ | environ, input=stdin, capture_output=True, encoding="utf-8")
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *words, **options):
        return json.loads(self.pomona(*words, "--json", **options).stdout)

    def client(self, mode="auto", **environ):
        arguments = ["-m", "pomona", "serve"]
        server = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=self.environ | environ)
        return mcp.Client(server, mode=mode)

    @contextmanager
    def wire(self, **environ):
        """`pomona serve` after its handshake, for what the SDK's client would not send or would hide."""
        command = [sys.executable, "-m", "pomona", "serve"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, env=self.environ | environ, stdin=pipe, stdout=pipe) as process:
            try:
                wire = Wire(process)
                assert "result" in wire.ask("initialize", HELLO)
                wire.send({"method": "notifications/initialized"})
                yield wire
            finally:
                process.kill()


class Wire:
    def __init__(self, process):
        self.process = process
        self.last_id = 0

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def request(self, method, params):
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})

    def answer(self):
        message = json.loads(self.process.stdout.readline())
        assert message["jsonrpc"] == "2.0"
        return message

    def ask(self, method, params):
        self.request(method, params)
        answer = self.answer()
        assert answer["id"] == self.last_id
        return answer

    def call(self, tool, **arguments):
        answer = self.ask("tools/call", {"name": tool, "arguments": arguments})
        return json.loads(answer["result"]["content"][0]["text"])
