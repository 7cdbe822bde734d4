"""Which stores macOS refuses this process. A client that can open one has a grant that this host lacks."""

from __future__ import annotations

import asyncio
import os

from pomona.api import ToolError
from pomona.core.call import Call
from pomona.core.host import Host
from pomona.core.session import Session

PATIENCE_SECONDS = 2


class Access:
    """A process keeps the grants that it started with, so each store is tried once."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._looks: dict[str, asyncio.Task[str | None]] = {}

    async def refused_paths(self, session: Session) -> list[str]:
        """Only among the apps that this client may read: touching another's store could raise a prompt."""
        if session.policy.error:
            return []
        call = Call(self._host, session.policy, {}, None)
        for name in call.searchable:
            if name not in self._looks or (self._looks[name].done() and call.surface(name).denied):
                self._looks[name] = asyncio.create_task(asyncio.to_thread(_refused_path, call, name))
        looks = [self._looks[name] for name in call.searchable]
        if waiting := [look for look in looks if not look.done()]:
            await asyncio.wait(waiting, timeout=PATIENCE_SECONDS)
        return [path for look in looks if look.done() and not look.exception() and (path := look.result())]


def _refused_path(call: Call, name: str) -> str | None:
    try:
        call.store_view(name)
    except ToolError as error:
        cause: BaseException | None = error
        while cause and not isinstance(cause, PermissionError):
            cause = cause.__cause__ or cause.__context__
        if isinstance(cause, PermissionError) and cause.filename:
            return os.fsdecode(cause.filename)
    return None
