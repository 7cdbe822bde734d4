"""A real host process, but for its model, which is a fake."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from pomona.relay import link
from pomona.relay.location import take_lock
from tests.host.fakes import fake_model
from tests.host.processes import wait_until
from tests.real_host import environ_of

CHECKOUT = Path(__file__).parents[2]


def answers(data_dir):
    if probe := link.greet(data_dir, "status", {}):
        probe.close()
    return probe is not None


def embedded_by_host(mac):
    return (mac.data_dir.parent / "embedded").read_text().split("\0")


@contextmanager
def light_host(mac):
    with subprocess.Popen([sys.executable, "-m", __spec__.name], cwd=CHECKOUT, env=environ_of(mac)) as process:
        try:
            wait_until(lambda: process.poll() is not None or answers(mac.data_dir))
            assert process.poll() is None, "the host could not start"
            yield process
            assert process.poll() is None, f"the host died with {process.returncode}"
        finally:
            process.terminate()


if __name__ == "__main__":
    from pomona.index import embedder
    from pomona.server.process import run

    data_dir = Path(os.environ["POMONA_DATA_DIR"])
    record = (data_dir.parent / "embedded").open("ab", buffering=0)
    embedder.Model = fake_model(SimpleNamespace(append=lambda text: record.write(text.encode() + b"\0")))
    run(data_dir, take_lock(data_dir))
