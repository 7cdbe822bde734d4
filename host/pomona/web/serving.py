"""The HTTP server, which runs for as long as the `pomona ui` that asked for it."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import uvicorn
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager

from pomona.core.host import Host
from pomona.core.session import Session
from pomona.web.guard import Guard, read_token
from pomona.web.routes import Routes

LOOPBACK = "127.0.0.1"


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # signals are the host's


@asynccontextmanager
async def serving(
    host: Host, environ: Mapping[str, str], port: int, mcp_server: Callable[[Session], Server[Any]]
) -> AsyncIterator[dict[str, str]]:
    """Serve under the settings in `environ`. Gives the address and the token; raises `OSError` if the port is taken."""
    with socket.create_server((LOOPBACK, port)) as listener:
        port, token = listener.getsockname()[1], read_token(host.data_dir)
        routes = Routes(host, environ)
        mcp = StreamableHTTPSessionManager(mcp_server(routes.http_session))
        app = Guard(routes.app(StreamableHTTPASGIApp(mcp)), token, port)
        # No access log: addresses hold queries and the token.
        config = uvicorn.Config(
            app, lifespan="off", ws="none", log_config=None, access_log=False, timeout_graceful_shutdown=1
        )
        server = _Server(config)
        async with mcp.run():
            running = asyncio.create_task(server.serve([listener]))
            try:
                yield {"url": f"http://{LOOPBACK}:{port}/", "token": token}
            finally:
                server.should_exit = True
                await running
