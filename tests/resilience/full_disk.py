"""`python -m tests.resilience.full_disk ROOT SEED`, where `ROOT/data` is a small file system of its own."""

import os
import random
import shutil
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from pomona.index import embedder
from pomona.index.storage import MIN_FREE_BYTES
from pomona.relay.client import HostClient, ToolFailedError
from pomona.testing import SampleMac
from tests.host.fakes import fake_model, gaps, refs
from tests.real_host import environ_of
from tests.resilience.apps import Notes
from tests.resilience.light_host import embedded_by_host, light_host
from tests.resilience.snapshots import assert_equals_a_clean_build, numbered, snapshot


def fill(path, leaving):
    with path.open("wb", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(2**20))
    assert shutil.disk_usage(path).free == 0
    os.truncate(path, max(0, path.stat().st_size - leaving))


def call(client, tool, **arguments):
    try:
        return client.call(tool, arguments)
    except ToolFailedError as error:
        return {"state": "failed", "degraded": [{"capability": tool, "reason": str(error), "hint": ""}]}


def main(root, seed):
    chance, embedded = random.Random(seed), []
    embedder.Model = fake_model(embedded)
    mac = SampleMac(root, ["notes"], POMONA_MODEL="64", POMONA_SURFACES="notes")
    notes, filler = Notes(mac.home), mac.data_dir / "filler"
    old = notes.add(*map(numbered, range(12)))
    with mac:
        mac.client().index()
    leaving = 0 if seed < 2 else chance.choice([0, MIN_FREE_BYTES]) + chance.randrange(2**20)
    starts_full = seed % 2
    print(f"{leaving} bytes free; the host {'starts' if starts_full else 'is running'}")

    if starts_full:
        fill(filler, leaving)
    with ExitStack() as stack:
        stack.enter_context(light_host(mac))
        client = stack.enter_context(HostClient(mac.data_dir, environ_of(mac)))
        if not starts_full:
            assert call(client, "apple_index")["state"] == "done"
            fill(filler, leaving)
        new = notes.add(*map(numbered, range(12, 60)))
        report = call(client, "apple_index")
        assert report["state"] == "done" or "disk is full" in gaps(report), report
        found = call(client, "apple_search", query='"Item59"')
        assert refs(found) == new[-1:] or "disk is full" in gaps(found), found
        assert refs(client.call("apple_get", {"refs": [old[0], new[0]]})) == [old[0], new[0]]
        assert refs(client.call("apple_notes_list_notes", {"limit": 1})) == new[-1:]

        filler.unlink()
        assert call(client, "apple_index")["state"] == "done"
    assert set(embedded).isdisjoint(embedded_by_host(mac))
    with mac:
        healed = snapshot(mac)
    assert_equals_a_clean_build(mac, healed)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
