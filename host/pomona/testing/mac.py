"""A sample Mac with a host of its own."""

from __future__ import annotations

import builtins
import errno
import io
import json
import os
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Any
from unittest.mock import patch

from pomona.api import Demo, Picture, Store, StoreState, ToolError, UnavailableError
from pomona.api.demo import Showing
from pomona.core.host import Host
from pomona.core.plugins import installed
from pomona.core.session import Outcome, Session, keep_watches, pictures_of
from pomona.relay.location import make_private
from pomona.system.hooks import GROUP
from pomona.testing import osascript
from pomona.testing.osascript.control import AppControl
from pomona.testing.osascript.screen import Screen
from pomona.writing import write
from pomona.writing.lane import Finished

DEMO_SECONDS = 60


class CallFailedError(AssertionError):
    """A call failed where the test expected a result, or the other way round."""


class Client:
    """One connection. Results pass through JSON, as a real client's do."""

    def __init__(self, mac: SampleMac, environ: dict[str, str]) -> None:
        self._mac = mac
        self._environ = environ
        self._session: Session | None = None
        self.answer: bool | None = None
        """What the user says when asked to approve a send. None: this client cannot ask."""
        self.questions: list[str] = []
        self.pictures: list[Picture] = []
        """Those that came with the last result."""
        self.cancelled = threading.Event()
        """Set it to cancel the running call, as a client can."""

    @property
    def session(self) -> Session:
        if self._session is None or self._session.host is not self._mac.host:
            self._session = Session(self._mac.host, self._environ)
        return self._session

    @property
    def tools(self) -> list[str]:
        return list(self.session.tools)

    def call(self, tool: str, /, **arguments: object) -> dict[str, Any]:
        """The tool's result. A tool error fails the test."""
        return self._expect(tool, arguments, failed=False)

    def error(self, tool: str, /, **arguments: object) -> dict[str, Any]:
        """The tool's error. Success, or an exception that the tool did not foresee, fails the test."""
        error = self._expect(tool, arguments, failed=True)
        if "failed unexpectedly" in error["error"]:
            raise CallFailedError(error["error"])
        return error

    def attempt(self, tool: str, /, **arguments: object) -> Outcome:
        """The tool's result or its error, and which it is."""
        ask = None if self.answer is None else self._ask
        try:
            outcome = self.session.call(tool, json.loads(json.dumps(arguments)), ask=ask, cancelled=self.cancelled)
            self.pictures = list(pictures_of(outcome))
            return outcome
        finally:
            self.cancelled.clear()

    def index(self) -> dict[str, Any]:
        """Wait until the index is current."""
        while (report := self.call("apple_index"))["state"] == "running":
            pass
        return report

    def _ask(self, question: str) -> bool:
        self.questions.append(question)
        return bool(self.answer)

    def _expect(self, tool: str, arguments: dict[str, object], *, failed: bool) -> dict[str, Any]:
        outcome = self.attempt(tool, **arguments)
        if outcome.failed != failed:
            raise CallFailedError(f"{tool} {'failed' if outcome.failed else 'succeeded'}: {outcome.payload}")
        return dict(json.loads(json.dumps(outcome.payload)))


class SampleMac:
    """A home folder and a data folder under `root`. The host starts on first use, with keyword search only.

    `environ` is the host's environment, and `plugins` names the installed ones to load (None: all). Both may be changed
    until then, or before `restart`.
    """

    def __init__(self, root: Path, plugins: Collection[str] | None = None, **environ: str) -> None:
        self.plugins = plugins
        self.home = root / "home"
        self.home.mkdir(parents=True, exist_ok=True)
        self.data_dir = make_private(root / "data")
        self.environ = {"HOME": str(self.home), "POMONA_MODEL": "none", **environ}
        self.screen = Screen(self.home)
        """Where the host asks for approval if a client cannot."""
        self.showings: list[Showing] = []
        """The calls that the plugins suggest for the tour, once `build_demo` has run."""
        self.after_script: Callable[[], object] = lambda: None
        """Called whenever a stand-in has run a script: the moment to cancel a call, or to make a store busy."""
        self._switches: dict[str, str] = {}
        self._extra_plugins: list[EntryPoint] = []
        self._host: Host | None = None
        self._acting_as_app = threading.local()

    def __enter__(self) -> SampleMac:
        return self

    def __exit__(self, *_: object) -> None:
        self.restart()

    @property
    def host(self) -> Host:
        if self._host is None:
            chosen = [entry for entry in installed() if self.plugins is None or entry.name in self.plugins]
            self._host = Host(self.data_dir, self.environ, [*chosen, *self._extra_plugins])
            if "POMONA_OSASCRIPT" not in self.environ:
                self._host.lane.execute = self._run_script
                self._host.lane.has_screen = self.screen.exists
            keep_watches(self._host)
        return self._host

    def app(self, surface: str) -> AppControl:
        """The stand-in for a plugin's app: open it, refuse Automation, make it fail, see its events."""
        app = self.host.plugins[surface].app
        assert app, f"the {surface} plugin names no app"
        return AppControl(self.home, app, lambda: self.host.lane.forget(app))

    def install_osascript(self) -> Path:
        """Run scripts in a process of their own, as on a Mac, rather than in this one, which is quicker."""
        path = osascript.install(self.home)
        self.environ["POMONA_OSASCRIPT"] = str(path)
        self.restart()
        return path

    def _run_script(self, source: str, request: bytes, timeout: float, _stop: object = None) -> Finished:
        model_of = partial(osascript.model_in, self.host.hooks)
        self._acting_as_app.now = True
        try:
            return Finished(0, osascript.run(source, request, self.home, model_of, timeout).encode(), b"")
        finally:
            self._acting_as_app.now = False
            self.after_script()

    def client(self, **environ: str) -> Client:
        return Client(self, {"TZ": "UTC", **self._switches, **environ})

    def enable(self, *names: str) -> None:
        """Have every client that is made from now on switch on these plugins, or all that have `OptInSettings`."""
        optional = names or [name for name, plugin in self.host.plugins.items() if plugin.offer is not None]
        self._switches |= {f"APPLE_{name.upper()}_ENABLED": "1" for name in optional}

    def add_plugin(self, name: str, module: str) -> None:
        """Load an importable module as if a package had it as an entry point."""
        self._extra_plugins.append(EntryPoint(name, module, GROUP))
        self.restart()

    def configure(self, toml: str) -> None:
        # By rename, so that the change is seen even within one tick of the file system's clock.
        draft = self.data_dir / "config.draft"
        draft.write_text(toml, encoding="utf-8")
        draft.replace(self.data_dir / "config.toml")

    def restart(self) -> None:
        """Stop the host. The next call starts another."""
        if self._host:
            self._host.close()
        self._host = None

    def build_demo(self, now: datetime | None = None, on_fault: Callable[[ToolError], None] | None = None) -> list[str]:
        """Write every plugin's sample store. Returns the searches that they suggest.

        A plugin's failure is raised, unless there is an `on_fault` to hand it to.
        """
        demo = Demo(self.home, now or datetime.now(UTC))
        self.showings = demo.showings
        searches, faults = self.host.hooks.collect("pomona_demo", seconds=DEMO_SECONDS, demo=demo)
        for fault in faults:
            if on_fault is None:
                raise fault
            on_fault(fault)
        return [query for queries in searches.values() for query in queries]

    @contextmanager
    def busy(self) -> Iterator[None]:
        """Let no store be read, as while its app holds a lock. A write gives up waiting for the store at once."""
        query = Store.query

        def locked(store: Store, *arguments: Any) -> Any:
            if getattr(self._acting_as_app, "now", False):
                return query(store, *arguments)
            raise UnavailableError(StoreState.READABLE, f"{store.what} is busy.", "Try again.")

        with self.denied(self.home), patch.object(Store, "query", locked), patch.object(write, "MAX_SETTLE_SECONDS", 0):
            yield

    @contextmanager
    def denied(self, path: Path) -> Iterator[None]:
        """Refuse all under `path` as macOS does without a grant: `stat` works, and opening or listing gives EPERM."""

        def covers(target: object) -> bool:
            if getattr(self._acting_as_app, "now", False):  # an app may always read its own store
                return False
            return isinstance(target, str | os.PathLike) and Path(target).absolute().is_relative_to(path)

        def refusing(real: Callable[..., Any]) -> Callable[..., Any]:
            def guarded(target: object = ".", *arguments: object, **options: object) -> Any:
                if covers(target):
                    raise PermissionError(errno.EPERM, "Operation not permitted", str(target))
                return real(target, *arguments, **options)

            return guarded

        real_access = os.access
        with ExitStack() as stack:
            for module, name in ((builtins, "open"), (io, "open"), (os, "open"), (os, "scandir"), (os, "listdir")):
                stack.enter_context(patch.object(module, name, refusing(getattr(module, name))))
            stack.enter_context(patch.object(os, "access", lambda at, mode: not covers(at) and real_access(at, mode)))
            yield
