"""The `Context` through which a plugin sees one call."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pomona.api import (
    Degraded,
    Hit,
    Library,
    Paging,
    Person,
    Query,
    Scope,
    Settings,
    Source,
    ToolError,
)
from pomona.api.paging import DEFAULT_LIMIT
from pomona.api.search import DEFAULT_SEARCH_LIMIT
from pomona.relay.location import make_private
from pomona.search.engine import Search
from pomona.tools.undoing import UndoContext
from pomona.writing.actions import CallActions
from pomona.writing.attempt import Attempt

if TYPE_CHECKING:
    from pomona.core.call import Call


class CallContext(UndoContext):
    def __init__(
        self,
        call: Call,
        surface: str,
        tool: str = "",
        arguments: Mapping[str, Any] | None = None,
        attempt: Attempt | None = None,
    ) -> None:
        self.state = call
        self.attempt = attempt
        self.for_client = call.for_client
        self.surface = surface
        self.mac = call.host.mac
        self.zone = call.policy.zone
        self.now = call.now
        self._tool = tool
        self._arguments = arguments or {}

    @property
    def settings(self) -> Settings:
        return self.state.policy.of(self.surface).settings

    @property
    def source(self) -> Source:
        return self.state.view(self.surface).surface.source

    @property
    def scope(self) -> Scope:
        return self.state.view(self.surface).scope

    @property
    def actions(self) -> CallActions:
        return CallActions(self.state.caller, self.surface, self.attempt)

    @property
    def library(self) -> Library:
        from pomona.search.library import CallLibrary  # brings numpy

        return CallLibrary(self.state)

    @property
    def data_folder(self) -> Path:
        return make_private(self.state.host.data_dir / "plugins" / self.surface)

    @property
    def apps(self) -> list[str]:
        return self.state.policy.surfaces

    def undo_of(self, tool: str) -> Callable[[dict[str, Any]], Mapping[str, object]] | None:
        served = self.state.tools.get(tool)
        if served is None or served.tool.undo is None:
            return None
        on_its_behalf = CallContext(self.state, served.surface or "", self._tool, self._arguments, self.attempt)
        return partial(served.tool.undo, on_its_behalf)

    @property
    def surfaces(self) -> list[str]:
        return self.state.searchable

    @property
    def agenda_tools(self) -> Mapping[str, str]:
        return {tool.surface: name for name, tool in self.state.tools.items() if tool.tool.agenda and tool.surface}

    def paging(self, limit: int | None, cursor: str | None, default: int = DEFAULT_LIMIT) -> Paging:
        own = [self.surface] if self.surface in self.surfaces else self._arguments.get("surfaces") or self.surfaces
        listed = sorted((key, value) for key, value in self._arguments.items() if key not in ("limit", "cursor"))
        request = hashlib.blake2b(ascii((self._tool, listed)).encode(), digest_size=3).hexdigest()
        return Paging.resume(min(limit or default, self.state.max_results([*own, self.surface])), cursor, request)

    def degrade(self, capability: str, reason: str, hint: str) -> None:
        self.state.degrade(Degraded(capability, reason, hint))

    def echo(self, **fields: object) -> None:
        self.state.echoes.update(fields)

    def progress(self, done: float, total: float | None = None, message: str | None = None) -> None:
        self.state.progress(done, total, message)

    def search(
        self, query: Query, limit: int = DEFAULT_SEARCH_LIMIT, offset: int = 0, *, echo: bool = False
    ) -> list[Hit]:
        if echo and query.person:
            self.person(query.person)
        search = Search(self.state, query)
        hits = search.hits(limit, offset)
        if echo and search.also_searched:
            self.echo(also_searched=search.also_searched)
        return hits

    def matching_ids(self, query: Query) -> list[str]:
        return Search(self.state, query).ids()

    def person(self, who: str) -> Person:
        person = self.state.person(who)
        note = None if person.handles else "No address or number is known for this name, so only names are matched."
        self.echo(person={"name": person.name, "ref": person.ref, "handles": person.handles or None, "note": note})
        return person

    def people(self, name: str) -> Sequence[Person]:
        found = self.state.directory
        return found[0].find(name, found[1]) if found else ()

    def names(self, handles: Collection[str]) -> Mapping[str, str]:
        return self.state.names(handles)

    def me(self) -> Person | None:
        found = self.state.directory
        return found[0].me(found[1]) if found else None

    def call(self, tool: str, **arguments: object) -> dict[str, Any]:
        served = self.state.tools.get(tool)
        if served and served.tool.writes:
            raise ToolError(f"{tool} writes, so only the client can call it.")
        self.state.for_client = False
        try:
            result = self.state.run_inside(tool, arguments)
        finally:
            self.state.for_client = self.for_client
        if result.get("index") == "incomplete":
            self.state.report_index("incomplete")
        return result
