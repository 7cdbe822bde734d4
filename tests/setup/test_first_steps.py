import asyncio
import json
from zipfile import ZipFile

import mcp
import pytest

from pomona.langchain import IncompleteSearchError, PomonaRetriever, get_tools
from pomona.server.protocol import build_server
from pomona.setup.language import needs_multilingual_model
from pomona_notes.testing import NotesBuilder
from scripts.bundle import build
from tests.real_host import environ_of, run


@pytest.fixture
def notes(mac):
    with NotesBuilder(mac.home) as builder:
        builder.add_note("Boiler", "The pressure valve leaks.", folder="House")
        builder.add_note("Review", "Ask about the pressure of deadlines.", folder="Work")


def test_setup_ends_in_a_first_search_and_connects_only_what_was_agreed(mac, notes):
    for folder in (".cursor", ".lmstudio"):
        (mac.home / folder).mkdir()
    finished = run(mac, "setup", stdin="y\ny\nn\nvalve\n", POMONA_SURFACES="notes")
    assert finished.returncode == 0, finished.stderr
    assert "1. Boiler" in finished.stdout
    assert (mac.home / ".cursor/mcp.json").exists()
    assert not (mac.home / ".lmstudio/mcp.json").exists()


def test_claude_desktop_is_told_to_restart_once_its_tools_have_changed(mac, notes):
    async def converse():
        desktop = mcp.types.Implementation(name="claude-ai", version="1")
        async with mcp.Client(build_server(mac.client().session), mode="legacy", client_info=desktop) as client:
            await client.list_tools()
            before = await client.call_tool("apple_notes_list_notes", {})
            mac.configure("[notes]\nallow_writes = true")
            return before, await client.call_tool("apple_notes_list_notes", {})

    before, after = (json.loads(result.content[0].text) for result in asyncio.run(converse()))
    assert "notice" not in before
    assert "restart Claude Desktop" in after["notice"]


def test_the_multilingual_model_is_offered_for_other_languages(mac, monkeypatch):
    english = ["Ask the plumber about the valve that leaks in the cellar"] * 3
    monkeypatch.setenv("LANG", "C.UTF-8")
    assert not needs_multilingual_model(english)
    assert needs_multilingual_model(
        [*english, "春天去京都看樱花", "Morgen muss ich den Klempner wegen dem Ventil anrufen"]
    )
    monkeypatch.setenv("LANG", "de_DE.UTF-8")
    assert needs_multilingual_model(english)


def test_langchain_has_the_tools_and_the_search_under_the_same_policy(mac, notes):
    settings = environ_of(mac, POMONA_SURFACES="notes", APPLE_NOTES_FOLDERS="House")
    tools = {tool.name: tool for tool in get_tools(settings)}
    assert "apple_undo" not in tools
    assert json.loads(tools["apple_index"].invoke({}))["state"] == "done"
    assert "Unknown folder" in tools["apple_notes_list_notes"].invoke({"folder": "Work"})
    [found] = PomonaRetriever(settings=settings).invoke("pressure")
    assert (found.page_content, found.metadata["title"]) == ("The pressure valve leaks.", "Boiler")
    with pytest.raises(IncompleteSearchError):
        PomonaRetriever(settings=settings | {"APPLE_NOTES_INDEX_MODE": "off"}).invoke("pressure")


def test_the_bundle_has_its_entry_point_the_skills_and_the_web_files(tmp_path):
    build(tmp_path / "pomona.mcpb")
    with ZipFile(tmp_path / "pomona.mcpb") as bundle:
        entry_point = json.loads(bundle.read("manifest.json"))["server"]["entry_point"]
        wanted = {entry_point, "plugins/pomona_notes/skills/apple-notes/SKILL.md", "host/pomona/web/static/app.js"}
        assert wanted <= set(bundle.namelist())


def test_trying_writes_asks_first_and_leaves_no_scratch_item(mac, notes):
    mac.install_osascript()
    declined = run(mac, "doctor", "--try-writes", stdin="\n", POMONA_SURFACES="notes")
    assert (declined.returncode, mac.app("notes").events) == (1, [])
    without_launchctl = str(mac.home)  # on a Mac, the test must not touch the real LaunchAgent
    agreed = run(mac, "doctor", "--try-writes", "--json", stdin="y\n", POMONA_SURFACES="notes", PATH=without_launchctl)
    assert json.loads(agreed.stdout) == {"notes": {"make": "ok", "read back": "ok", "remove": "ok"}}
    checks = json.loads((mac.data_dir / "logs/try-writes.json").read_bytes())["checks"]
    assert checks["osascript"]["prelude"] == checks["notes"]["read the undo back"] == "ok"
    assert {note["title"] for note in mac.client().call("apple_notes_list_notes")["items"]} == {"Boiler", "Review"}
