"""One host for a folder: how it starts, dies, makes way and leaves. A start takes seconds, so a test tells a story."""

import os
import signal
import stat

import anyio
import pytest

from pomona.relay import link
from pomona.relay.location import socket_path
from tests.host.fakes import refs
from tests.host.processes import RealMac, call, wait_until


@pytest.mark.anyio
async def test_four_clients_at_once_on_a_long_path_share_one_host_and_one_index_job(tmp_path):
    found = []

    async def work(mac, mode):
        async with mac.client(mode) as client:
            await call(client, "apple_search", query="rye")
            while (await call(client, "apple_index"))["state"] == "running":
                pass
            found.extend(refs(await call(client, "apple_search", query="rye")))

    with RealMac(tmp_path, " a very long name, é" * 8) as mac:
        async with anyio.create_task_group() as clients:
            for mode in ("auto", "legacy") * 2:
                clients.start_soon(work, mac, mode)
        assert found == [mac.bread] * 4
        assert len(mac.logged("host started")) == len(mac.logged("index job started")) == 1
        socket = socket_path(mac.data_dir)
        assert len(bytes(socket)) < 104
        assert stat.S_IMODE(socket.stat().st_mode) == stat.S_IMODE(socket.parent.stat().st_mode) == 0o700
    assert not socket.exists()


@pytest.mark.anyio
async def test_relays_outlive_a_killed_host(own_mac):
    async with own_mac.client() as modern:
        with own_mac.wire() as legacy:
            legacy.call("apple_index", wait_seconds=45)
            killed = own_mac.pid
            os.kill(killed, signal.SIGSTOP)  # so that the request is still in flight
            try:
                legacy.request("tools/call", {"name": "apple_search", "arguments": {"query": "rye"}})
                legacy.write(b" " * 200_000 + b"\n")  # more than a pipe holds: the relay has taken the request
            finally:
                os.kill(killed, signal.SIGKILL)
            assert "host stopped" in legacy.answer()["error"]["message"]

            assert not legacy.call("apple_check_changes")["changed"]
            assert refs(legacy.call("apple_search", query="rye")) == [own_mac.bread]
        assert (await call(modern, "apple_diagnostics"))["host"]["pid"] == own_mac.pid != killed


def test_a_host_makes_way_for_a_newer_version_only_and_its_successor_leaves_when_idle(own_mac, monkeypatch):
    def greeted_as(version):
        monkeypatch.setattr(link, "__version__", version)
        greeting = link.greet(own_mac.data_dir, "mcp", {})
        greeting.close()
        return greeting.greeting["status"]

    with own_mac.wire(POMONA_IDLE_SECONDS="2") as wire:
        first = own_mac.pid
        assert greeted_as("0.0.0") == "ready"
        assert greeted_as("999.0.0") == "leaving"
        wait_until(lambda: not own_mac.running)
        while "error" in wire.ask("tools/list", {}):  # the relay may be yet to notice
            pass
        assert own_mac.pid != first
    wait_until(lambda: not own_mac.running)
    assert [record["reason"] for record in own_mac.logged("host leaving")] == ["a newer client arrived", "idle"]


def test_a_host_that_started_on_a_broken_config_makes_way_once_it_is_alone(own_mac):
    own_mac.data_dir.mkdir()
    (config := own_mac.data_dir / "config.toml").write_text("[notes")
    assert "config.toml" in own_mac.pomona("search", "rye", status=1).stderr
    config.unlink()
    assert own_mac.json("call", "apple_notes_list_notes")["items"]
    assert own_mac.pomona("stop").stdout == "The host has stopped.\n"
    assert not own_mac.running
