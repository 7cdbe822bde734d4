"""One client's connection, whatever carries it: its policy, its tools, and its calls."""

from __future__ import annotations

import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import structlog

from pomona.api import SAVE_ATTACHMENT, Degraded, Picture, ToolError
from pomona.config.layers import config_stamp
from pomona.core.call import Call, Progress
from pomona.core.call_context import run_tool
from pomona.core.host import Host
from pomona.core.policy import Policy, resolve_policy
from pomona.system.faults import describe, translated
from pomona.system.zone import local_zone
from pomona.tools import compact
from pomona.tools.exporting import EXPORT
from pomona.tools.served import ServedTool, plain, visible
from pomona.tools.skill import Skill
from pomona.watching.watches import MAX_WAITING
from pomona.writing.gate import Ask

log = structlog.get_logger()


class Outcome(NamedTuple):
    payload: dict[str, Any]
    failed: bool


class Illustrated(Outcome):
    """An outcome with pictures. Like any other, it unpacks into two."""

    pictures: Sequence[Picture]


def pictures_of(outcome: Outcome) -> Sequence[Picture]:
    return outcome.pictures if isinstance(outcome, Illustrated) else ()


class Session:
    def __init__(
        self, host: Host, environ: Mapping[str, str], client_name: str = "client", *, is_user: bool = False
    ) -> None:
        self._is_user = is_user
        """The user's own view, which has the history of writes even while every gate is closed."""
        self.host = host
        self.client_name = client_name
        self.connected = time.time()
        self.calls_under_way = 0
        self.environ = dict(environ)
        self._resolved: tuple[object, Policy, dict[str, ServedTool]] | None = None

    @property
    def policy(self) -> Policy:
        return self._current()[0]

    @property
    def tools(self) -> dict[str, ServedTool]:
        return self._current()[1]

    @property
    def listed(self) -> list[ServedTool]:
        """What the client is shown. Every one of `tools` can be called, whether it is listed or not."""
        policy, tools = self._current()
        return compact.listing(tools) if policy.compact else list(tools.values())

    def target(self, name: str, arguments: Mapping[str, Any]) -> ServedTool | None:
        """The tool that a call would run."""
        with suppress(ToolError):  # the call reports it
            name, _ = compact.unwrap(name, arguments, self.host.tools, self.host.tools)
        return self.host.tools.get(name)

    @property
    def skills(self) -> list[Skill]:
        return self.host.skills_for(self.policy)

    def call(
        self,
        name: str,
        arguments: Mapping[str, Any],
        progress: Progress | None = None,
        ask: Ask | None = None,
        *,
        quiet: bool = False,
        cancelled: threading.Event | None = None,
    ) -> Outcome:
        """Never raises: a failure is an outcome that says what to do."""
        started = time.perf_counter()
        policy, tools = self._current()
        call = Call(self.host, policy, tools, progress)
        call.ask, call.current_policy = ask, lambda: self.policy
        call.cancelled = cancelled or call.cancelled
        failed = True
        try:
            if policy.error:
                raise ToolError(policy.error.message, policy.error.hint)
            name, arguments = compact.unwrap(name, arguments, self.host.tools, tools)
            for warning in policy.warnings:
                call.degrade(Degraded("settings", warning, "Correct or remove it."))
            with suppress(ToolError):  # a tool that needs the index reports its failure itself
                self.host.purge_excluded()
            if name == compact.FINDER.name:
                payload = compact.find_tools(tools, **compact.FINDER.arguments(arguments))
            else:
                payload = run_tool(call, name, arguments)
            failed = False
        except (Exception, SystemExit) as error:
            known = translated(error) or self._unforeseen(name, error)
            payload = plain({"error": known.message, "hint": known.hint, **known.details}, policy.zone)
        if call.degraded:
            payload["degraded"] = [*payload.get("degraded", ()), *plain(call.degraded, policy.zone)]
        if policy.compact:
            payload |= compact.directions(name, payload, tools)
        if failed or name not in tools or not tools[name].tool.raw:
            payload = visible(payload)
        milliseconds = round((time.perf_counter() - started) * 1000, 1)
        if not quiet:
            known_name = name if name in self.host.tools or name in compact.NAMES else "(unknown)"
            log.info("call", tool=known_name, ms=milliseconds, failed=failed)
            self.host.activity.record(self.client_name, known_name, payload, milliseconds, failed=failed)
        if failed or not call.pictures:
            return Outcome(payload, failed)
        outcome = Illustrated(payload, failed)
        outcome.pictures = call.pictures
        return outcome

    def _current(self) -> tuple[Policy, dict[str, ServedTool]]:
        """An edit of the config file or of a card that it names, or a new time zone, binds connected clients too."""
        cards = self._resolved and self._resolved[1].cards
        cards_stamp = cards and (cards.stamp(),)
        stamp = config_stamp(self.host.config_path), self.host.admit_latecomers(), local_zone(), cards_stamp
        if self._resolved is None or self._resolved[0] != stamp:
            policy = resolve_policy(self.host, self.environ)
            tools = {name: tool for name, tool in self.host.tools.items() if _offers(policy, tool, self._is_user)}
            if not any(each.tool is SAVE_ATTACHMENT for each in tools.values()):  # it may write no file at all
                tools = {name: each for name, each in tools.items() if each.tool is not EXPORT}
            self._resolved = (stamp, policy, tools)
        return self._resolved[1:]

    def _unforeseen(self, name: str, error: BaseException) -> ToolError:
        log.error("tool failed", tool=name, **describe(error))
        tool = self.host.tools.get(name)
        if tool and tool.surface:
            self.host.last_faults[tool.surface] = f"{name} raised {type(error).__name__}"
        return ToolError(
            f"{name} failed unexpectedly: {type(error).__name__}: {str(error)[:200]}",
            "This is a fault in the tool, not in the request. Report it with the output of `pomona doctor`.",
        )


def keep_watches(host: Host) -> None:
    """Start to check the standing watches, each as a client with the scope of the one that made it."""

    @lru_cache(maxsize=MAX_WAITING)
    def session(scope: frozenset[tuple[str, str]]) -> Session:
        return Session(host, dict(scope))

    host.keeper.start(lambda scope: Call(host, session(frozenset(scope.items())).policy, {}, None).afresh())


def _offers(policy: Policy, tool: ServedTool, to_user: bool) -> bool:
    if tool.surface is None:
        return to_user or not tool.tool.writes or any(map(policy.allows_writes, policy.surfaces))
    if tool.tool.writes:
        return policy.allows_writes(tool.surface)
    return (tool.tool.across_apps and tool.surface not in policy.off) or tool.surface in policy.surfaces
