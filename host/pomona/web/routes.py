"""HTTP routes. Each is a tool call, but for the control panel's, and a few that only the pages need."""

from __future__ import annotations

import asyncio
import json
import threading
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from pomona import __version__
from pomona.api import ToolError
from pomona.config.editing import set_setting
from pomona.core.host import Host
from pomona.core.session import Session, pictures_of
from pomona.core.switches import SWITCH, configured_switch
from pomona.relay.link import FOR_THE_USER
from pomona.search.operators import search_arguments
from pomona.web import stores
from pomona.web.markdown import markdown_tree

STATIC = Path(__file__).parent / "static"
MAX_BODY_BYTES = 1_000_000
UNDO = "apple_undo"
UNNAMED_HTTP_CLIENT = "HTTP client"
SHORTCUTS = {
    "search": "apple_search",
    "synthesize": "apple_synthesize",
    "bridges": "apple_bridges",
    "clusters": "apple_topics",
    "entities": "apple_list_entities",
    "feed": "apple_feed",
}


class Routes:
    def __init__(self, host: Host, environ: Mapping[str, str]) -> None:
        self._host = host
        self.http_session = Session(host, environ, UNNAMED_HTTP_CLIENT)
        self._session = Session(host, {**environ, **FOR_THE_USER}, "web app")
        # So that the user can undo what an agent's own settings let it do. The config file can still forbid it.
        gates = {f"APPLE_{name.upper()}_ALLOW_WRITES": "1" for name in host.plugins}
        self._undoing = Session(host, gates | dict(environ), "web app", is_user=True)

    def app(self, mcp: ASGIApp) -> Starlette:
        routes = [
            Route("/", lambda _: FileResponse(STATIC / "index.html")),
            Mount("/static", StaticFiles(directory=STATIC)),
            Route("/mcp", mcp),
            Route("/api/control", self._control),
            Route("/api/control/writes", self._switch_writes, methods=["POST"]),
            Route("/api/control/sources", self._switch_source, methods=["POST"]),
            Route("/api/markdown", _markdown, methods=["POST"]),
            Route("/api/operators", self._operators, methods=["POST"]),
            Route("/api/folders", self._folders, methods=["POST"]),
            Route("/api/stamps", lambda _: _json(stores.stamps(self._session))),
            # Only by POST, so that no link, frame or script tag can load a stranger's file as this origin's.
            Route("/api/file", self._file, methods=["POST"]),
            Route("/api/call/{tool}", self._call, methods=["POST"]),
            Route("/api/{shortcut}", self._shortcut),
        ]
        return Starlette(routes=routes, exception_handlers={ToolError: _refusal})

    async def _shortcut(self, request: Request) -> Response:
        tool = self._host.tools.get(SHORTCUTS.get(request.path_params["shortcut"], ""))
        if tool is None:
            return _json({"error": "There is no such route.", "hint": f"Valid: /api/{', /api/'.join(SHORTCUTS)}."}, 404)
        # `q` and `k` are mcp-apple-notes' names.
        renamed = {"q": "query", "k": "k" if "k" in tool.schema["properties"] else "limit"}
        given = {
            renamed.get(key, key): value for key, value in request.query_params.items() if key != "token" and value
        }
        return await self._run(self._session, tool.name, given)

    async def _call(self, request: Request) -> Response:
        name, arguments = request.path_params["tool"], await _body(request)
        tool = self._session.target(name, arguments)  # a gateway counts as the tool that it would run
        if tool and tool.tool.writes and name != UNDO:
            raise ToolError("The web app does not write.", "Use an MCP client, or /mcp.")
        # What the control panel polls for would drown the activity that it shows.
        quiet = "poll" in request.query_params and tool is not None and not (tool.tool.keeps_state or "id" in arguments)
        if name == UNDO:  # it runs to its end, even if the page is closed
            return await self._run(self._undoing, name, arguments, quiet=quiet)
        cancelled = threading.Event()
        leaving = asyncio.ensure_future(request.receive())  # after the body, only a disconnection can come
        leaving.add_done_callback(lambda done: None if done.cancelled() else cancelled.set())
        try:
            return await self._run(self._session, name, arguments, quiet=quiet, cancelled=cancelled)
        finally:
            leaving.cancel()

    async def _run(
        self,
        session: Session,
        tool: str,
        given: Mapping[str, Any],
        *,
        quiet: bool = False,
        cancelled: threading.Event | None = None,
    ) -> Response:
        outcome = await run_in_threadpool(session.call, tool, given, quiet=quiet, cancelled=cancelled)
        if urls := [f"data:{each.mime_type};base64,{b64encode(each.data).decode()}" for each in pictures_of(outcome)]:
            outcome.payload["picture_urls"] = urls
        return _json(outcome.payload, 400 if outcome.failed else 200)

    async def _operators(self, request: Request) -> Response:
        apps = [name for name, plugin in self._host.plugins.items() if plugin.surface]
        return _json(search_arguments(str((await _body(request)).get("text", "")), lambda: apps))

    async def _folders(self, request: Request) -> Response:
        body = await _body(request)
        typed, apps = str(body.get("text", "")), str(body.get("apps", "")).replace(",", " ").split()
        return _json({"names": await run_in_threadpool(stores.folders, self._session, typed, apps)})

    async def _file(self, request: Request) -> Response:
        body = await _body(request)
        ref, is_item = str(body.get("ref", "")).strip(), bool(body.get("is_item"))
        content = await run_in_threadpool(stores.file_content, self._session, ref, is_item=is_item)
        headers, media_type = {"Content-Disposition": "attachment"}, "application/octet-stream"
        if isinstance(content, Path):
            return FileResponse(content, headers=headers, media_type=media_type)
        return Response(content, headers=headers, media_type=media_type)

    async def _control(self, _: Request) -> Response:
        host, policy = self._host, self._session.policy
        if policy.error:
            raise policy.error
        writers = {tool.surface for tool in host.tools.values() if tool.tool.writes}
        switches = {
            name: host.config().sections.get(name, {}).get("allow_writes")
            for name in policy.surfaces
            if name in writers
        }
        sessions = sorted(host.sessions, key=lambda each: each.connected)
        if self.http_session.client_name != UNNAMED_HTTP_CLIENT:  # HTTP has no connection to watch: this is the last
            sessions.append(self.http_session)
        clients = [
            {
                "name": each.client_name,
                "since": None if each is self.http_session else each.connected,
                "surfaces": each.policy.surfaces,
                "writes": [name for name in switches if each.policy.allows_writes(name)],
            }
            for each in sessions
        ]
        return _json(
            {
                "version": __version__,
                "surfaces": [name for name in policy.surfaces if host.plugins[name].surface],
                "tools": list(self._session.tools),
                "can_undo": any(map(self._undoing.policy.allows_writes, policy.surfaces)),
                "writes": switches,
                "sources": {
                    name: {"enabled": configured_switch(host.config(), name), "offer": host.plugins[name].offer}
                    for name in self._optional()
                },
                "clients": clients,
                "activity": [asdict(call) for call in host.activity.recent()],
            }
        )

    async def _switch_writes(self, request: Request) -> Response:
        body = await _body(request)
        surface, allow = body.get("surface"), body.get("allow")
        if surface not in self._session.policy.surfaces or not isinstance(allow, bool | None):
            raise ToolError("That is no switch.", "Send `surface`, and `allow` as true, false or null.")
        set_setting(self._host.config_path, surface, "allow_writes", allow)
        return await self._control(request)

    async def _switch_source(self, request: Request) -> Response:
        body = await _body(request)
        surface, enabled = body.get("surface"), body.get("enabled")
        if surface not in self._optional() or not isinstance(enabled, bool | None):
            raise ToolError("That is no switch.", "Send `surface`, and `enabled` as true, false or null.")
        set_setting(self._host.config_path, surface, SWITCH, enabled)
        return await self._control(request)

    def _optional(self) -> list[str]:
        """The plugins that have a switch, on or off."""
        policy = self._session.policy
        within = {*policy.surfaces, *(each.name for each in policy.on_offer)}
        return [name for name, plugin in self._host.plugins.items() if name in within and plugin.offer is not None]


async def _markdown(request: Request) -> Response:
    body = await _body(request)
    text, unescaped, typed = str(body.get("text", "")), bool(body.get("unescaped")), bool(body.get("typed"))
    return _json({"tree": await run_in_threadpool(markdown_tree, text, unescaped=unescaped, typed=typed)})


async def _body(request: Request) -> dict[str, Any]:
    data = b""
    async for part in request.stream():
        if len(data := data + part) > MAX_BODY_BYTES:
            raise ToolError(f"The request is larger than {MAX_BODY_BYTES:,} bytes.", "Send less.")
    try:
        return {**json.loads(data or "{}")}
    except (ValueError, TypeError, RecursionError) as error:
        raise ToolError("The request's body is not a JSON object.", "Send the tool's arguments as one.") from error


def _refusal(_: Request, error: Exception) -> Response:
    assert isinstance(error, ToolError)
    return _json({"error": error.message, "hint": error.hint}, 400)


def _json(payload: Mapping[str, object], status: int = 200) -> Response:
    return Response(json.dumps(payload, ensure_ascii=False).encode(errors="replace"), status, None, "application/json")
