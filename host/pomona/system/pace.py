"""How hard background work may press on the Mac: gently as a rule, fully for someone who waits, or not at all."""

from __future__ import annotations

import ctypes
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress

WAITING_SECONDS = 2
"""A client that waits for a long job calls again and again, with less than this between its calls."""
POWER_LOOK_SECONDS = 30
PMSET_SECONDS = 2
NICENESS = 10
MACOS_QOS_UTILITY = 0x11

# A Mac that also has a High Power Mode calls the setting `powermode`, and that mode 2.
_LOW_POWER = re.compile(rb"^\s*(?:low)?powermode\s+1\b", re.MULTILINE)


class Pace:
    def __init__(self) -> None:
        self._awaited_until = self._look_again = float("-inf")
        self._low_power = False

    def hurry(self) -> None:
        """Someone is waiting for the work, right now."""
        self._awaited_until = time.monotonic() + WAITING_SECONDS

    @property
    def hurried(self) -> bool:
        return time.monotonic() < self._awaited_until

    @property
    def paused(self) -> bool:
        if self.hurried:
            return False
        if time.monotonic() >= self._look_again:
            self._look_again = time.monotonic() + POWER_LOOK_SECONDS
            self._low_power = in_low_power_mode()
        return self._low_power


def in_low_power_mode() -> bool:
    try:
        settings = subprocess.run(["pmset", "-g"], capture_output=True, timeout=PMSET_SECONDS, check=False).stdout
    except (OSError, subprocess.TimeoutExpired):  # only a Mac has it
        return False
    return _LOW_POWER.search(settings) is not None


def lower_priority() -> None:
    """Of the calling thread alone: searches keep theirs."""
    if sys.platform == "darwin":
        ctypes.CDLL(None).pthread_set_qos_class_self_np(MACOS_QOS_UTILITY, 0)
    else:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), NICENESS)
