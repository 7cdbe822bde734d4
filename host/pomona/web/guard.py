"""Every request passes here. Any local program, and any page in the user's browser, can reach a loopback port."""

from __future__ import annotations

import hashlib
import hmac
import secrets
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

TOKEN_FILE = "web-token"
MIN_TOKEN_CHARS = 32
COOKIE_SECONDS = 365 * 86400  # so that a bookmark outlasts the browser's session
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def read_token(data_dir: Path) -> str:
    """It lasts, so that scripts can keep it. Deleting the file makes a new one."""
    path = data_dir / TOKEN_FILE
    path.touch(0o600)
    token = path.read_text(encoding="utf-8").strip()
    if len(token) < MIN_TOKEN_CHARS:
        path.write_text(token := secrets.token_urlsafe(MIN_TOKEN_CHARS), encoding="utf-8")
    return token


class Guard:
    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app = app
        self._token = token
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
        # Browsers send a cookie to every port of a host, so this one opens only the pages' own files, never data.
        self._cookie_name = f"pomona-{port}"
        self._cookie = hashlib.sha256(f"pages {token}".encode()).hexdigest()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        bearer = request.headers.get("authorization", "").partition(" ")[2]
        has_token = _same(bearer or request.query_params.get("token", ""), self._token)
        path = scope["path"]

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if has_token and path == "/":
                    cookie = f"{self._cookie_name}={self._cookie}; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Strict"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        is_page = path == "/" or path.startswith("/static/")
        origin = request.headers.get("origin")
        app = self._app
        if request.headers.get("host") not in self._hosts:
            app = JSONResponse({"error": "That Host is not this server's.", "hint": "Use 127.0.0.1."}, 421)
        elif origin is not None and origin not in {f"http://{host}" for host in self._hosts}:
            app = JSONResponse({"error": "Requests from other sites are refused."}, 403)
        elif not (has_token or (is_page and _same(request.cookies.get(self._cookie_name, ""), self._cookie))):
            hint = "Open the address that `pomona ui` prints, or send its token as `Authorization: Bearer`."
            app = JSONResponse({"error": "The token is missing or wrong.", "hint": hint}, 401)
        await app(scope, receive, send_with_headers)


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())
