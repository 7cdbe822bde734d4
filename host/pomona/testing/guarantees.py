"""What the host promises of every write, tried on one of a plugin's."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any
from unittest.mock import patch

from pomona.core.session import Session
from pomona.testing.mac import SampleMac

SECONDS_AN_EVENT = 0.7
"""What users of large libraries have measured."""
SECRET = "SECRET"


@dataclass(frozen=True)
class WriteCase:
    """A write for `check_plugin` to try several times."""

    tool: str
    """Its full name."""
    arguments: Callable[[], Mapping[str, object]]
    """Called for each try, so that it can put a fresh item in the store to act on."""
    title: str = ""
    """What the history must call the item."""
    touch: Callable[[dict[str, Any]], object] | None = None
    """Given the result, changes the item as the user would. The undo must then be refused."""
    text_argument: str | None = None
    """For a call that sends: the argument that holds the text."""


class Trial:
    def __init__(self, mac: SampleMac, surface: str, case: WriteCase) -> None:
        self._mac, self._surface, self._case = mac, surface, case
        self._gate = {f"APPLE_{surface.upper()}_ALLOW_WRITES": "1"}
        self._client = mac.client(**self._gate)
        self._client.answer = True
        self._app = mac.app(surface) if mac.host.plugins[surface].app else None
        self._takes = mac.host.tools[case.tool].schema["properties"]

    def run(self) -> None:
        checks = [self._dry_run, self._history_and_undo, self._later_changes, self._partial_batch, self._sending]
        for check in checks + [self._cancelling, self._busy_store, self._timeout] * bool(self._app):
            try:
                check()
            except AssertionError as error:
                raise AssertionError(f"{self._case.tool}: {error}") from error

    def _dry_run(self) -> None:
        arguments, before = self._arguments(), (self._changes(), self._history())
        self._client.attempt(self._case.tool, **arguments, dry_run=True)
        assert (self._changes(), self._history()) == before, "a dry run changes something"

    def _history_and_undo(self) -> None:
        arguments, counts = self._arguments(), [self._events()]
        with self._after_each_script(lambda: counts.append(self._events())):
            result = self._client.call(self._case.tool, **arguments)
            newest = self._history()[0]
            assert newest["tool"] == self._case.tool, "the history lacks it"
            assert self._case.title in newest["title"], f"the history calls it {newest['title']!r}"
            self._undo(result)
        most = max((later - earlier for earlier, later in pairwise(counts)), default=0)
        seconds = self._client.session.policy.of(self._surface).settings.osascript_timeout_ms / 1000
        assert most * SECONDS_AN_EVENT <= seconds, f"one script sends {most} events, too many for its time limit"

    def _later_changes(self) -> None:
        if self._case.touch:
            result = self._client.call(self._case.tool, **self._arguments())
            self._case.touch(result)
            undone = self._client.attempt("apple_undo", id=result["undo_id"], confirm=True)
            assert undone.failed or undone.payload["status"] == "partial", "undo overwrites the user's later change"

    def _partial_batch(self) -> None:
        arguments = self._arguments() if "refs" in self._takes else {}
        if refs := arguments.get("refs"):
            result = self._client.call(self._case.tool, **arguments | {"refs": [*refs, f"{self._surface}:no-such"]})
            assert result["status"] == "partial", "a batch with one failure is not called partial"
            self._undo(result)

    def _sending(self) -> None:
        if (name := self._case.text_argument) is None:
            return
        tool, client = self._case.tool, self._client
        arguments = self._arguments() | {name: "Thanks!" + "\n" * 2000 + SECRET, "send_again": False}
        effects: list[str] = []
        lane = self._mac.host.lane
        run = lane.run

        def noting(script: Any, *others: Any, **options: Any) -> Any:
            effects.append(script.effect)
            return run(script, *others, **options)

        with patch.object(lane, "run", noting):
            self._mac.client(**self._gate).attempt(tool, **arguments)
        assert set(effects) <= {"read", "draft"}, "an unapproved send does more than make a draft"
        client.call(tool, **arguments)
        assert SECRET in "".join(client.questions[-1].splitlines()[:40]), "the approval hides a part of the text"
        self._mac.restart()
        assert client.error(tool, **arguments).get("status") == "held", "a repeated send is not held"

    def _cancelling(self) -> None:
        arguments, scripts = self._arguments(), []

        def cancel() -> None:
            scripts.append(self._events())
            self._client.cancelled.set()

        with self._after_each_script(cancel):
            outcome = self._client.attempt(self._case.tool, **arguments)
        assert len(scripts) <= 1, "a cancelled call starts another script"
        self._undo(outcome.payload)

    def _busy_store(self) -> None:
        reversible = "undo_id" in (usual := self._client.call(self._case.tool, **self._arguments()))
        self._undo(usual)
        arguments, before, busy = self._arguments(), self._changes(), False
        with ExitStack() as stack:

            def once_changed() -> None:
                nonlocal busy
                if not busy and self._changes() != before:
                    busy = True
                    stack.enter_context(self._mac.busy())

            with self._after_each_script(once_changed):
                result, failed = self._client.attempt(self._case.tool, **arguments)
        assert not failed or "status" in result, f"a write that took effect is a plain failure: {result}"
        assert "undo_id" in result or failed or not reversible, "a busy store costs a write its undo"
        self._undo(result)

    def _timeout(self) -> None:
        assert self._app
        arguments, before = self._arguments(), len(self._changes())
        self._undo(self._client.call(self._case.tool, **arguments))
        arguments = self._arguments()
        hasty = self._mac.client(**self._gate, **{f"APPLE_{self._surface.upper()}_OSASCRIPT_TIMEOUT_MS": "1"})
        hasty.answer = True
        self._app.hang(on=self._changes()[before])
        try:
            result = hasty.attempt(self._case.tool, **arguments).payload
        finally:
            self._app.fail(None)
        statuses = [item.get("status") for item in result.get("items", [result])]
        assert statuses.count("unknown") == 1, f"a timeout must leave just one item unknown: {result}"

    def _arguments(self) -> dict[str, Any]:
        insisting = {name: True for name in ("confirm", "send_again") if name in self._takes}
        return insisting | dict(self._case.arguments())

    def _undo(self, result: Mapping[str, Any]) -> None:
        if "undo_id" in result:
            self._client.call("apple_undo", id=result["undo_id"], confirm=True)

    def _history(self) -> list[dict[str, Any]]:
        """As the user sees it, with every gate closed."""
        return list(Session(self._mac.host, {"TZ": "UTC"}, is_user=True).call("apple_undo", {}).payload["items"])

    def _events(self) -> int:
        return len(self._app.events) if self._app else 0

    def _changes(self) -> list[str]:
        return self._app.changes if self._app else []

    @contextmanager
    def _after_each_script(self, act: Callable[[], object]) -> Iterator[None]:
        with patch.object(self._mac, "after_script", act):
            yield
