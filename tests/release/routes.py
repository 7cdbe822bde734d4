"""The web app's routes, asked of a real host."""

import httpx2

from pomona_notes.testing import NotesBuilder
from tests.real_host import web_app
from tests.release.calls import key_paths

_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
REQUESTS = {
    "GET /": None,
    "GET /api/search?q=valve&k=1": None,
    "GET /api/synthesize?q=valve": None,
    "GET /api/bridges": None,
    "GET /api/clusters?k=2": None,
    "GET /api/entities": None,
    "GET /api/feed": None,
    "POST /api/call/apple_notes_list_notes": {},
    "POST /api/markdown": {"text": "Some *text*"},
    "POST /api/control/writes": {"surface": "notes", "allow": True},
    "GET /api/control": None,
    "POST /mcp": {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": _HELLO},
}


def answers(mac):
    """For each request that has a route, the keys at the top of its answer. With no model, the feed's is a refusal."""
    with NotesBuilder(mac.home) as notes:
        notes.add_note("Boiler", "The valve leaks.")
    with web_app(mac) as served:
        headers = {"Authorization": f"Bearer {served['token']}", "Accept": "application/json, text/event-stream"}
        with httpx2.Client(base_url=served["url"], headers=headers, trust_env=False, timeout=60) as http:
            http.post("/api/call/apple_index", json={})
            responses = {request: http.request(*request.split(), json=body) for request, body in REQUESTS.items()}
    return {request: _keys(response) for request, response in responses.items() if response.status_code <= 400}


def _keys(response):
    paths = key_paths(response.json()) if response.is_success and "json" in response.headers["content-type"] else ()
    return sorted(path for path in paths if path.count(".") == 1 and path != ".degraded")
