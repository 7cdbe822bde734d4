"""Files that are only in the cloud. The first byte that is read of one downloads it, or hangs."""

from __future__ import annotations

import ctypes
import os
import sys
from functools import cache

IOPOL_TYPE_VFS_MATERIALIZE_DATALESS_FILES = 3
IOPOL_SCOPE_PROCESS = 0
IOPOL_MATERIALIZE_DATALESS_FILES_OFF = 1


@cache
def forbid_downloads() -> None:
    """From now on, this process fails with EDEADLK to read a file that is only in the cloud. Only a Mac has such."""
    if sys.platform == "darwin":
        policy = IOPOL_TYPE_VFS_MATERIALIZE_DATALESS_FILES, IOPOL_SCOPE_PROCESS, IOPOL_MATERIALIZE_DATALESS_FILES_OFF
        if ctypes.CDLL(None, use_errno=True).setiopolicy_np(*policy) != 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
