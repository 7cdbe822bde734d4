"""The memory and processor time of a host."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

import psutil

from benchmarks.harness import BenchMac, report

POLL_SECONDS = 0.5


def host_process(mac: BenchMac) -> psutil.Process:
    return psutil.Process(int((mac.data_dir / "host.lock").read_text()))


def processor_seconds(process: psutil.Process) -> float:
    """With those of its children that have ended."""
    return sum(process.cpu_times()[:4])


def private_megabytes(process: psutil.Process) -> float:
    """Only Linux tells mapped files apart; elsewhere they are counted too."""
    with suppress(psutil.NoSuchProcess):
        memory = process.memory_info()
        return (memory.rss - getattr(memory, "shared", 0)) / 1e6
    return 0


@contextmanager
def watching_memory(host: psutil.Process) -> Iterator[None]:
    done, alone, in_all = Event(), [], []

    def watch() -> None:
        while not done.wait(POLL_SECONDS):
            alone.append(private_megabytes(host))
            in_all.append(alone[-1] + sum(map(private_megabytes, host.children())))

    Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
    report("Peak memory while indexing", f"{max(alone):.0f} MB; {max(in_all):.0f} MB with child processes")
