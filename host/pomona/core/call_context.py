"""Running a tool, and the `Context` through which it sees the call and runs other tools."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from pomona.api import (
    SAVE_ATTACHMENT,
    Attachment,
    Degraded,
    Library,
    Paging,
    Person,
    Query,
    Ranking,
    Scope,
    Settings,
    Source,
    StoreState,
    Subject,
    ToolError,
    UnavailableError,
)
from pomona.api.paging import DEFAULT_LIMIT
from pomona.api.search import DEFAULT_SEARCH_LIMIT
from pomona.attachments.extractor import readable_kind
from pomona.core.audit import census
from pomona.core.call import Call
from pomona.core.namesakes import describe
from pomona.relay.location import make_private
from pomona.search.engine import Search
from pomona.system.faults import blaming
from pomona.tools.context import Examinee, HostContext, Installation
from pomona.tools.files import FileResults
from pomona.tools.served import ServedTool, plain
from pomona.tools.skill import Skill
from pomona.tools.undoing import UndoContext
from pomona.tools.watching import ended_watches
from pomona.watching.keeper import Keeper
from pomona.writing.actions import CallActions
from pomona.writing.attempt import Attempt

INNER_CALL_SECONDS = 15


class CallContext(HostContext, UndoContext):
    def __init__(
        self,
        call: Call,
        surface: str,
        tool: str = "",
        arguments: Mapping[str, Any] | None = None,
        attempt: Attempt | None = None,
    ) -> None:
        self._call = call
        self.attempt = attempt
        self.for_client = call.for_client
        self.surface = surface
        self.mac = call.host.mac
        self.zone = call.policy.zone
        self.now = call.now
        self._tool = tool
        self._arguments = arguments or {}

    @property
    def state(self) -> Call:
        return self._call

    @property
    def settings(self) -> Settings:
        return self.state.policy.of(self.surface).settings

    @property
    def source(self) -> Source:
        view = self.state.view(self.surface)
        if view.is_blind:
            reason = f"A plugin gives {self.surface} items categories, and this tool cannot apply exclude_categories."
            raise UnavailableError(StoreState.DENIED, reason, "apple_search and apple_get apply it, and still work.")
        return view.surface.source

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
        return self.paging_within([*own, self.surface], limit or default, cursor)

    def paging_within(self, surfaces: Collection[str], limit: int | None, cursor: str | None) -> Paging:
        listed = sorted((key, value) for key, value in self._arguments.items() if key not in ("limit", "cursor"))
        request = hashlib.blake2b(ascii((self._tool, listed)).encode(), digest_size=3).hexdigest()
        return Paging.resume(min(limit or DEFAULT_LIMIT, self.state.max_results(list(surfaces))), cursor, request)

    def degrade(self, capability: str, reason: str, hint: str) -> None:
        self.state.degrade(Degraded(capability, reason, hint))

    def echo(self, **fields: object) -> None:
        self.state.echoes.update(fields)

    def progress(self, done: float, total: float | None = None, message: str | None = None) -> None:
        self.state.progress(done, total, message)

    def rank(self, query: Query, limit: int = DEFAULT_SEARCH_LIMIT, offset: int = 0, *, echo: bool = False) -> Ranking:
        if echo and query.person:
            self.person(query.person)
        search = Search(self.state, query)
        ranking = search.ranking(limit, offset)
        if echo and search.also_searched:
            self.echo(also_searched=search.also_searched)
        return ranking

    def matching_ids(self, query: Query) -> list[str]:
        return Search(self.state, query).ids()

    def person(self, who: str) -> Person:
        person = self.state.person(who)
        self.echo(person=describe(person, self.state.people_named(who)))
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
            result = _run_inside(self.state, tool, arguments)
        finally:
            self.state.for_client = self.for_client
        if result.get("index") == "incomplete":
            self.state.report_index("incomplete")
        return result

    @property
    def skills(self) -> list[Skill]:
        return self.state.host.skills_for(self.state.policy)

    def call_getter(self, app: str, ref: str, cursor: str | None) -> dict[str, Any] | None:
        getter = next((tool for tool in self.state.host.plugins[app].tools if tool.tool.getter), None)
        return _run_inside(self.state, getter.name, {"ref": ref, "cursor": cursor}) if getter else None

    @property
    def saving_apps(self) -> list[str]:
        return [each.surface for each in self.state.tools.values() if each.surface and each.tool is SAVE_ATTACHMENT]

    def save_export(
        self, items: Sequence[Subject], name: str, content: bytes, directory: str | None, *, overwrite: bool
    ) -> Path:
        return self.actions.save_export(items, name, content, directory, overwrite=overwrite)

    def read_file(
        self,
        attachment: Attachment,
        content: Path | bytes,
        *,
        cursor: str | None = None,
        page: int | None = None,
        encoding: str | None = None,
    ) -> dict[str, object]:
        return self.read_file_of(self.surface, attachment, lambda: content, cursor, page, encoding)

    def read_file_of(
        self,
        app: str,
        attachment: Attachment,
        content: Callable[[], Path | bytes],
        cursor: str | None,
        page: int | None,
        encoding: str | None,
    ) -> dict[str, object]:
        files = self._files()
        readable_kind(files.formats, attachment)
        return files.read(attachment, content(), self.state.excluded_people(app), cursor, page, encoding)

    def show_picture(self, content: Path | bytes, name: str) -> dict[str, object]:
        return self._files().show(content, name)

    def _files(self) -> FileResults:
        return FileResults(self, self.state.host.formats.current(), self.state.pictures)

    @property
    def watcher(self) -> Call:
        return self.state

    @property
    def keeper(self) -> Keeper:
        return self.state.host.keeper

    @property
    def is_service(self) -> bool:
        return self.state.host.is_service

    def ended_watches(self, since: datetime | None = None) -> Sequence[Mapping[str, object]]:
        return ended_watches(self, since)

    def unindex(self, apps: Collection[str]) -> None:
        self.state.host.unindex(apps)

    def installation(self) -> Installation:
        host, policy = self.state.host, self.state.policy
        return Installation(
            data_dir=host.data_dir,
            clients=len(host.sessions),
            plugins={name: self.examinee(name) for name in policy.surfaces},
            broken_plugins=host.failures,
            switched_off=[{"name": each.name, "offer": each.offer, "hint": each.hint} for each in policy.on_offer],
            ignored_settings=policy.notes,
            exclusions=lambda: census(policy, self.state.stores) if policy.for_the_user else [],
        )

    def examinee(self, name: str) -> Examinee:
        call, plugin = self.state, self.state.host.plugins[name]
        call.may_fall_back = False
        return Examinee(
            ctx=CallContext(call, name),
            origin=plugin.origin,
            surface=plugin.surface,
            app=plugin.app,
            probes=plugin.probes,
            watch=plugin.watch,
            lane=call.host.lane,
            may_write=call.policy.allows_writes(name),
            tool_count=sum(tool.surface == name for tool in call.tools.values()),
            tools={tool.name: tool.tool for tool in plugin.tools},
            last_fault=call.host.last_faults.get(name),
        )


def run_tool(call: Call, name: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """A tool's result as JSON values, without `degraded`."""
    tool = call.tools.get(name)
    if tool is None:
        raise call.no_such_tool(name)
    arguments = tool.arguments(given)
    outer, call.echoes = call.echoes, {}
    try:
        try:
            if tool.tool.writes:
                result = _write(call, tool, arguments)
            else:
                result = tool.tool.function(CallContext(call, tool.surface or "", name, arguments), **arguments)
        except UnavailableError as error:
            call.degrade(error.degraded(tool.surface or "index"))
            if tool.tool.writes or not tool.returns_page:
                raise
            result = {"items": []}
        shown = plain(result, call.policy.zone)
        echoes: dict[str, Any] = plain(call.echoes, call.policy.zone)
        shown = shown if isinstance(shown, dict) else {"items" if isinstance(shown, list) else "result": shown}
        return {**shown, **{key: value for key, value in echoes.items() if key not in shown}}
    finally:
        call.echoes = outer


def _run_inside(call: Call, name: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """`run_tool`, for one tool that calls another. If that is an app's, its fault must not become the caller's."""
    tool = call.tools.get(name)
    if tool is None or tool.surface is None or tool.tool.across_apps:
        return run_tool(call, name, given)
    inner = copy(call)  # if it is left behind, it must not swap this call's echoes
    guarded = blaming(tool.surface, but=ToolError)(lambda: run_tool(inner, name, given))
    return call.host.plugins[tool.surface].watch.call(name, guarded, INNER_CALL_SECONDS)


def _write(call: Call, tool: ServedTool, arguments: dict[str, Any]) -> object:
    attempt = Attempt(call.caller, tool.tool, tool.name, tool.surface or "", arguments)
    if tool.adds_send_again:
        del arguments["send_again"]
    ctx = CallContext(call, tool.surface or "", tool.name, arguments, attempt)
    result, added = attempt.conclude(lambda: tool.tool.function(ctx, **arguments))
    call.echoes |= added
    return result
