import asyncio
import json

import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from pomona.testing import SampleMac
from pomona_notes.testing import Attached, NotesBuilder
from tests.real_host import run, web_app

ROUTES = [
    "",
    "static/app.js",
    "mcp",
    "api/control",
    "api/search?q=x",
    "api/feed",
    "api/file",
    "api/call/apple_get",
    "nothing",
]


@pytest.fixture(scope="module")
def mac(tmp_path_factory):
    with SampleMac(tmp_path_factory.mktemp("http")) as mac, NotesBuilder(mac.home) as notes:
        page = [Attached("page.html", b"<script>1</script>")]
        mac.boiler = notes.add_note("Boiler", "The valve leaks.", folder="House", attachments=page)
        mac.secret = notes.add_note("Secret", "Another valve.", folder="Private", attachments=page)
    mac.configure("# mine\n[notes]\nmax_results = 50 # enough\n")
    return mac


@pytest.fixture(scope="module")
def served(mac):
    with web_app(mac, POMONA_SURFACES="notes", APPLE_NOTES_EXCLUDE_FOLDERS="Private") as served:
        yield served


@pytest.fixture
def stranger(served):
    with httpx2.Client(base_url=served["url"], trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def http(served, stranger):
    stranger.headers["Authorization"] = f"Bearer {served['token']}"
    return stranger


def test_every_route_needs_the_token(stranger):
    for route in ROUTES:
        assert stranger.get(route).status_code == 401
        assert stranger.post(route, headers={"Authorization": "Bearer wrong"}).status_code == 401


def test_the_cookie_opens_the_pages_but_no_data(served, stranger):
    assert served["token"] not in stranger.get("", params={"token": served["token"]}).headers["set-cookie"]
    assert stranger.get("static/app.js").status_code == 200
    assert stranger.get("api/control").status_code == 401


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "evil.example"},
        {"Origin": "https://evil.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_token(http, header):
    assert {http.get(route, headers=header).status_code for route in ROUTES} <= {403, 421}


def test_it_is_loopback_with_a_strict_policy(served, http):
    assert served["url"].startswith("http://127.0.0.1:")
    policy = http.get("").headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_scripts_get_the_tools_answers_within_the_scope(http):
    http.post("api/call/apple_index")
    assert [hit["title"] for hit in http.get("api/search?q=valve&k=5").json()["items"]] == ["Boiler"]
    misspelt = http.get("api/search?q=valve&foldr=House")
    assert (misspelt.status_code, "folder" in misspelt.json()["hint"]) == (400, True)
    assert http.post("api/call/apple_search", content=b"[1").status_code == 400


def test_a_file_is_served_by_ref_within_the_scope_and_only_as_a_download(mac, http):
    ref = http.post("api/call/apple_notes_list_attachments", json={"ref": mac.boiler}).json()["items"][0]["ref"]
    served = http.post("api/file", json={"ref": ref})
    assert (served.content, served.headers["content-type"]) == (b"<script>1</script>", "application/octet-stream")
    assert served.headers["content-disposition"] == "attachment"
    assert http.get("api/file", params={"ref": ref}).status_code in (404, 405)
    assert http.post("api/file", json={"ref": mac.boiler, "is_item": True}).status_code == 200
    for other in (mac.secret, str(mac.data_dir / "config.toml"), ""):
        assert http.post("api/file", json={"ref": other, "is_item": True}).status_code == 400
    assert [http.post("api/folders", json={"text": each}).json()["names"] for each in ("ho", "pri")] == [["House"], []]


def test_the_terminal_reads_the_same_operators(mac, http):
    http.post("api/call/apple_index")
    found = run(mac, "search", "--json", "valve", "in:notes", "in:House", "has:attachment")
    assert [hit["title"] for hit in json.loads(found.stdout)["items"]] == ["Boiler"]


def test_activity_has_no_arguments(http):
    http.get("api/search?q=private-words")
    control = http.get("api/control")
    assert control.json()["activity"][0]["tool"] == "apple_search"
    assert "private-words" not in control.text


def test_a_write_switch_edits_only_its_own_key_and_pages_still_cannot_write(mac, http):
    config = mac.data_dir / "config.toml"
    before = config.read_text(encoding="utf-8")
    assert http.post("api/control/writes", json={"surface": "notes", "allow": True}).json()["writes"] == {"notes": True}
    assert "does not write" in http.post("api/call/apple_notes_create_note", json={"title": "x"}).json()["error"]
    wrapped = {"tool": "apple_notes_create_note", "arguments": {"title": "x"}}
    assert "does not write" in http.post("api/call/apple_call_write", json=wrapped).text
    http.post("api/control/writes", json={"surface": "notes", "allow": None})
    assert config.read_text(encoding="utf-8") == before


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_mcp_over_http(served, http, mode):
    async def converse():
        async with (
            httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {served['token']}"}, trust_env=False, timeout=60
            ) as http,
            mcp.Client(streamable_http_client(served["url"] + "mcp", http_client=http), mode=mode) as client,
        ):
            return await client.call_tool("apple_notes_list_notes", {})

    assert [item["title"] for item in json.loads(asyncio.run(converse()).content[0].text)["items"]] == ["Boiler"]
    assert [client["name"] for client in http.get("api/control").json()["clients"]] == ["web app", "mcp"]


def test_a_taken_port_is_explained(mac, served):
    second = run(mac, "ui", "--port", served["url"].rstrip("/").rpartition(":")[2])
    assert (second.returncode, "--port" in second.stderr) == (1, True)
