"""macOS privacy grants: who must hold one, where to give it, and what a refusal looks like."""

from __future__ import annotations

import ctypes
import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pomona.api.errors import StoreState, UnavailableError

PROC_PIDPATH_BYTES = 4096


@dataclass(frozen=True)
class Grant:
    """A permission under System Settings > Privacy & Security."""

    name: str
    anchor: str

    @property
    def pane(self) -> str:
        return f"x-apple.systempreferences:com.apple.preference.security?{self.anchor}"

    @property
    def hint(self) -> str:
        return (
            f"Give {self.name} to {responsible_program()} in System Settings > Privacy & Security > {self.name} "
            f'(open "{self.pane}"), then run `pomona stop` and restart that program.'
        )


FULL_DISK_ACCESS = Grant("Full Disk Access", "Privacy_AllFiles")
"""The grant that most of Apple's stores need."""


@cache
def responsible_program() -> str:
    """The program that macOS charges with this process's accesses: the one to grant."""
    if sys.platform == "darwin":
        system = ctypes.CDLL(None)
        # A private symbol, so it may go away.
        if responsible_pid := getattr(system, "responsibility_get_pid_responsible_for_pid", None):
            path = ctypes.create_string_buffer(PROC_PIDPATH_BYTES)
            if system.proc_pidpath(responsible_pid(os.getpid()), path, PROC_PIDPATH_BYTES) > 0:
                bundle, suffix, _ = os.fsdecode(path.value).partition(".app/")
                return bundle + suffix.rstrip("/")
    return f"the app that starts Pomona (under Claude Desktop: {Path(sys.executable).resolve()})"


@contextmanager
def reading(path: Path, what: str, grant: Grant = FULL_DISK_ACCESS) -> Iterator[None]:
    """Turn a failure to open `path`, which holds `what` ("the Notes store"), into `UnavailableError`.

    Open or list inside the block: without a grant `exists()` is still true, and `glob()` is silently empty.
    """
    try:
        yield
    except PermissionError as error:
        if error.errno == errno.EPERM:
            reason = f"macOS denied access to {what}."
            hint = grant.hint
        else:
            reason = f"Permission to read {what} at {path} is denied."
            hint = f"Check the file's owner and mode. If they are right: {grant.hint}"
        raise UnavailableError(StoreState.DENIED, reason, hint, pane=grant.pane) from error
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError) as error:
        raise UnavailableError(
            StoreState.ABSENT,
            f"Could not find {what} at {path}.",
            "Open the app once so that it creates its store, or correct the path in the settings.",
        ) from error
