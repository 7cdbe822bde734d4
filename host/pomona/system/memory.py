"""Giving freed memory back to the system."""

from __future__ import annotations

import ctypes
import gc
import sys

GC_ALLOCATIONS = 50_000  # reading a store makes many short-lived objects and few cycles


def release_memory() -> None:
    """After a model or a shard has gone. The allocator would keep their many small blocks for later."""
    gc.collect()
    libc = ctypes.CDLL(None)
    if sys.platform == "darwin":
        libc.malloc_zone_pressure_relief(None, ctypes.c_size_t(0))
    elif hasattr(libc, "malloc_trim"):
        libc.malloc_trim(0)
