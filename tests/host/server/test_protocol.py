"""`pomona serve`, as MCP clients meet it."""

import json
import stat
import subprocess
import sys

import pytest

from pomona.relay.link import MAX_MESSAGE_BYTES
from tests.host.fakes import refs
from tests.host.processes import call


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_client_lists_searches_reads_and_gets_skills_and_progress(shared_mac, mode):
    progress = []

    async def note_progress(done, total, message):
        progress.append(done)

    async with shared_mac.client(mode) as client:
        assert (client.protocol_version == "2025-11-25") == (mode == "legacy")
        assert "Start with apple_search" in client.instructions
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools["apple_notes_search_notes"].annotations.read_only_hint
        assert not tools["apple_index"].annotations.read_only_hint

        await client.call_tool(
            "apple_index", {"action": "rebuild", "wait_seconds": 45}, progress_callback=note_progress
        )
        assert refs(await call(client, "apple_search", query="what did I write about rye")) == [shared_mac.bread]
        assert "rye flour" in (await call(client, "apple_get", refs=[shared_mac.bread]))["items"][0]["text"]
        assert (await client.call_tool("apple_search", {"qeury": "rye"})).is_error
        assert progress == sorted(set(progress))
        assert progress[-1] == 100

        skills = {str(resource.uri) for resource in (await client.list_resources()).resources}
        assert skills >= {"skill://pomona/SKILL.md", "skill://apple-notes/SKILL.md"}
        assert "apple_notes_get_note" in (await client.read_resource("skill://apple-notes/SKILL.md")).contents[0].text


def test_connections_have_their_own_settings_and_none_of_the_first_clients(shared_mac):
    with shared_mac.wire(APPLE_NOTES_ACCOUNTS="iCloud", TZ="Europe/Paris") as narrow, shared_mac.wire() as wide:
        hosts = [wire.call("apple_diagnostics")["host"] for wire in (narrow, wide)]
        assert [len(wire.call("apple_notes_list_notes")["items"]) for wire in (narrow, wide)] == [1, 2]
    own_zone = [sys.executable, "-c", "import tzlocal; print(tzlocal.get_localzone())"]
    zone = subprocess.check_output(own_zone, env=shared_mac.environ, text=True).strip()
    assert [host["timezone"] for host in hosts] == ["Europe/Paris", zone]
    assert hosts[0]["pid"] == hosts[1]["pid"]


def test_stdout_holds_only_mcp_and_requests_are_answered_after_stdin_closes(shared_mac):
    with shared_mac.wire() as wire:
        wire.write(b"\nnot json\n\xff\xfe\n[]\n")
        wire.request("skills/list", {})
        wire.request("tools/call", {"name": "apple_search", "arguments": {"query": "rye"}})
        wire.process.stdin.close()
        answers = [json.loads(line) for line in wire.process.stdout]
        assert wire.process.wait() == 0
    assert sorted(answer["id"] for answer in answers if "result" in answer) == [2, 3]


def test_an_oversized_request_is_refused_and_the_next_is_served(shared_mac):
    with shared_mac.wire() as wire:
        answer = wire.ask("tools/call", {"name": "apple_search", "arguments": {"query": "x" * MAX_MESSAGE_BYTES}})
        assert "larger than" in answer["error"]["message"]
        assert wire.call("apple_get", refs=[shared_mac.bread])["items"]


@pytest.mark.timeout(60)
@pytest.mark.parametrize(
    "params",
    [
        {"name": "apple_search", "arguments": {"query": "half an emoji \ud83d"}},
        {"name": "apple_search", "arguments": {"query": json.loads("[" * 300 + "]" * 300)}},
        {"name": "apple_search", "arguments": "rye"},
        "rye",
    ],
)
def test_a_malformed_request_is_answered(shared_mac, params):
    with shared_mac.wire() as wire:
        answer = wire.ask("tools/call", params)
        assert answer["error"]["message"]
        assert wire.call("apple_get", refs=[shared_mac.bread])["items"]


def test_logs_hold_tool_names_and_no_arguments_or_content(shared_mac):
    with shared_mac.wire() as wire:
        wire.call("apple_search", query="zanzibar rye")
        wire.call("apple_search", after="zanzibar")
        wire.call("apple_get", refs=[shared_mac.bread, "notes:zanzibar"])
        wire.call("zanzibar", zanzibar=1)
        wire.ask("zanzibar", {})
    logs = "".join(path.read_text() for path in (shared_mac.data_dir / "logs").iterdir()).lower()
    assert "apple_get" in logs
    assert not [word for word in ("zanzibar", "sourdough", "flour", shared_mac.bread.lower()) if word in logs]


def test_the_data_folder_is_private(shared_mac):
    paths = [shared_mac.data_dir / name for name in (".", "logs", "index")]
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700] * 3


def test_the_relay_imports_only_the_standard_library(shared_mac):
    program = """
import atexit, sys
before = set(sys.modules)
atexit.register(lambda: print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names))
from pomona.cli import main
main()"""
    said = subprocess.check_output([sys.executable, "-c", program, "serve"], env=shared_mac.environ, input=b"")
    assert said.split() == [b"pomona"]
