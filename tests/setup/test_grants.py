"""A host has the grants of the client that started it."""

import asyncio

import mcp
import pytest

from pomona.relay import link
from pomona.server import access
from pomona_notes.testing import NotesBuilder
from tests.real_host import POMONA, environ_of, run

# As macOS does, it binds a process and all that the process starts.
NO_GRANT = """
import errno, os, sys

def refuse(event, arguments):
    if event in ("open", "os.listdir", "os.scandir") and "group.com.apple.notes" in str(arguments[0]):
        raise PermissionError(errno.EPERM, "Operation not permitted", arguments[0])

sys.addaudithook(refuse)
"""


@pytest.fixture
def plugins():
    return None


def test_every_apps_refusal_names_a_path_for_the_client_to_try(mac, monkeypatch):
    monkeypatch.setattr(access, "PATIENCE_SECONDS", 60)
    mac.build_demo()
    mac.enable()
    session = mac.client().session
    with mac.denied(mac.home):
        refused = asyncio.run(access.Access(mac.host).refused_paths(session))
    assert len(refused) == sum(bool(plugin.surface) for plugin in mac.host.plugins.values())
    assert all(map(link._can_open, refused))
    assert asyncio.run(access.Access(mac.host).refused_paths(session)) == []


def test_a_denied_host_yields_to_a_granted_client_while_the_denied_one_stays(mac, tmp_path):
    with NotesBuilder(mac.home) as builder:
        builder.add_note("Boiler", "The pressure valve leaks.")
    (tmp_path / "sitecustomize.py").write_text(NO_GRANT, encoding="utf-8")
    denied = {"PYTHONPATH": str(tmp_path), "POMONA_SURFACES": "notes"}

    def host_id():
        greeting = link.greet(mac.data_dir, "status", {})
        greeting.close()
        return greeting.greeting["pid"]

    async def converse():
        server = mcp.StdioServerParameters(
            command=POMONA[0], args=[*POMONA[1:], "serve"], env=environ_of(mac, **denied)
        )
        async with mcp.Client(server) as staying:
            await staying.list_tools()
            first = host_id()
            assert "macOS denied" in run(mac, "call", "apple_notes_list_notes", **denied).stdout
            assert host_id() == first
            assert "Boiler" in run(mac, "call", "apple_notes_list_notes", POMONA_SURFACES="notes").stdout
            second = host_id()
            assert (await staying.list_tools()).tools
            assert host_id() == second != first

    asyncio.run(converse())
