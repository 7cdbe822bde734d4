"""A Python process to call functions in: for work that may hang, crash, or hold the GIL for long."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any


class ChildFailedError(Exception):
    """The function raised, or its process died. The message is only the kind of failure, and safe to log."""


class Child:
    """One call at a time. Functions, arguments and results must pickle. It ends with its parent, however that ends."""

    def __init__(self, *, low_priority: bool = False) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,  # a parser's complaints can quote private text
                pass_fds=[theirs.fileno()],
            )
        if low_priority:
            os.setpriority(os.PRIO_PROCESS, self._process.pid, 19)

    def __enter__(self) -> Child:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self, function: Callable[..., object], *arguments: object) -> None:
        try:
            self._connection.send((function, arguments))
        except Exception as error:  # a dead process, or any object's refusal to pickle
            raise ChildFailedError(type(error).__name__) from error

    def finished(self, wait: float | None) -> bool:
        return self._connection.poll(wait)

    def result(self) -> Any:
        try:
            failure, value = self._connection.recv()
        except (EOFError, OSError) as error:
            raise ChildFailedError("a crash") from error
        if failure:
            raise ChildFailedError(failure)
        return value

    def close(self) -> None:
        with self._connection, self._process:
            self._process.kill()


def _serve(connection: Connection) -> None:
    def leave_with_parent() -> None:
        os.read(0, 1)
        os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()
    while True:
        function, arguments = connection.recv()
        try:
            connection.send((None, function(*arguments)))
        except Exception as error:
            connection.send((type(error).__name__, None))


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
