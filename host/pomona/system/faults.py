"""Unforeseen exceptions: what a caller is told, and what the log may hold."""

from __future__ import annotations

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import structlog

from pomona.api import Degraded, StoreState, ToolError, UnavailableError, reading

LOGGED_FRAMES = 6
REPORT_IT = "The other apps still work. Report this to the plugin's authors, with the output of `pomona doctor`."

log = structlog.get_logger()

_last_logged: dict[str, object] = {}


class PluginError(UnavailableError):
    """A fault of a plugin's own code, not of its store. `degraded` names the plugin, whoever reports it."""

    def __init__(self, plugin: str, reason: str, hint: str) -> None:
        super().__init__(StoreState.UNKNOWN_SCHEMA, f"The {plugin} plugin {reason}", hint)
        self.plugin = plugin

    def degraded(self, capability: str) -> Degraded:
        return super().degraded(self.plugin)


class PluginFaultError(PluginError):
    """It raised something unforeseen, or tried to exit."""

    def __init__(self, plugin: str, error: BaseException) -> None:
        super().__init__(plugin, f"failed: {type(error).__name__}: {str(error)[:200]}", REPORT_IT)
        self.__cause__ = error


class PluginHungError(PluginError):
    def __init__(self, plugin: str, what: str) -> None:
        hint = "The other apps still work, and this one is used again once it answers. `pomona stop` restarts it."
        super().__init__(plugin, f"is not answering: {what} has not returned in time.", hint)


@contextmanager
def blaming(plugin: str, but: type[ToolError] = UnavailableError) -> Iterator[None]:
    """Whatever a plugin's code raises in here, `but` the errors that it may, leaves as `PluginFaultError`."""
    try:
        yield
    except BaseException as error:
        known = translated(error)
        if isinstance(known, but):
            raise known from known.__cause__
        fields = describe(error)
        if _last_logged.get(plugin) != fields:  # a pass can meet one fault for every item
            _last_logged[plugin] = fields
            log.error("plugin failed", plugin=plugin, **fields)
        raise PluginFaultError(plugin, error) from error


def translated(error: BaseException) -> ToolError | None:
    """The clear error for a failure that any plugin can meet, such as a denied file."""
    if isinstance(error, ToolError):
        return error
    if isinstance(error, OSError) and error.filename:
        try:
            with reading(Path(str(error.filename)), "a file that the plugin needs"):
                raise error
        except UnavailableError as unavailable:
            return unavailable
        except OSError:
            pass
    return None


def describe(error: BaseException) -> dict[str, object]:
    """Log fields that say what failed and where. The message is left out: it can quote private text."""
    frames = traceback.extract_tb(error.__traceback__)[-LOGGED_FRAMES:]
    return {"error": type(error).__name__, "at": [f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames]}
