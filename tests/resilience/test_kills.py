"""`kill -9` of a real host at a random moment of indexing."""

import json
import os
import random
import signal
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest

from pomona.api import Extracted
from pomona.attachments.extractor import Extractor
from pomona.config.layers import ConfigFile
from pomona.relay import link
from pomona.writing.journal import Journal
from pomona_discover.connections.votes import VoteLog
from tests.host.processes import HELLO, wait_until
from tests.real_host import environ_of
from tests.resilience.apps import APPS, SOAK
from tests.resilience.light_host import CHECKOUT, answers
from tests.resilience.snapshots import assert_equals_a_clean_build, numbered, snapshot

# Where to die: a step, how often at least it comes, and the longest delay after it. The quick form has the first three.
MOMENTS = [
    ("mark_embedded", 4, 0.01),
    ("run", 3, 0.3),  # in the child that reads attachments
    ("_optimise_copy", 1, 1.0),
    ("put", 4, 0.01),
    ("place", 4, 0.01),
    ("set_dense", 4, 0.003),
    ("put_files", 3, 0.003),
    ("_read_in_child", 2, 0.02),
    ("mark_placed", 4, 0.003),
    ("rename", 3, 0.003),
    ("mark_compact", 1, 0.003),
    ("to_embed", 4, 0.1),
    ("to_drop", 4, 0.1),
]


@pytest.fixture(scope="module")
def hosts():
    command, pipe = [sys.executable, "-m", "tests.resilience.doomed_host"], subprocess.PIPE
    with subprocess.Popen(command, cwd=CHECKOUT, stdin=pipe, stdout=pipe, text=True) as process:
        yield process


def index_until_killed(hosts, mac, **moment):
    """Gives the dead host's process id, and what it had finished."""
    record = mac.home.parent / "record"
    print(json.dumps({"environ": environ_of(mac), "record": str(record), **moment}), file=hosts.stdin, flush=True)
    pid = int(hosts.stdout.readline())
    try:
        wait_until(lambda: answers(mac.data_dir))
        with closing(link.greet(mac.data_dir, "mcp", {"POMONA_SURFACES": ",".join(mac.plugins)})) as host:
            for message in (
                {"id": 1, "method": "initialize", "params": HELLO},
                {"method": "notifications/initialized"},
                {"id": 2, "method": "tools/call", "params": {"name": "apple_index"}},
            ):
                host.send(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
                if "id" in message:
                    host.receive()
            wait_until(lambda: not psutil.pid_exists(pid))
    except BaseException:
        os.kill(pid, signal.SIGTERM)
        raise
    finally:
        status = int(hosts.stdout.readline())
    assert status == -signal.SIGKILL
    finished = {"embedded": [], "written": [0]}
    for kind, values in map(json.loads, record.read_text().splitlines()):
        finished[kind] += values
    return pid, finished


def processes_in_session(leader):
    found = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getsid(pid) == leader and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                found.append(pid)
    return found


def assert_the_users_own_data_is_whole(data_dir, written):
    """The write that was under way may or may not have happened."""
    votes = [vote.id for vote in VoteLog(data_dir).read()]
    journal = Journal(data_dir / "journal.sqlite")
    writes = journal.recent()[::-1]
    wholes = [[str(number + 1) for number in range(count)] for count in (written, written + 1)]
    assert votes in wholes
    assert [write.summary for write in writes] in wholes
    assert all(len(journal.state(write.id)["text"]) == 20_000 for write in writes[-2:])
    assert ConfigFile.read(data_dir / "config.toml").sections["notes"]["max_results"] - 200 in (written, written + 1)


@pytest.mark.parametrize("seed", range(max(3, SOAK)))
def test_the_next_start_converges_and_keeps_what_was_finished(hosts, mac, embedded, monkeypatch, seed):
    chance = random.Random(seed)
    step, occurrences, longest_delay = MOMENTS[seed % len(MOMENTS)]
    monkeypatch.setattr(Extractor, "read", lambda _, __, file: (Extracted(file.data.decode()), None))
    mac.plugins = ["mail", chance.choice([name for name in APPS if name != "mail"])]
    mac.configure("[notes]\nmax_results = 200")
    apps = [APPS[name](mac.home) for name in mac.plugins]

    def add(numbers):
        items = [numbered(number, file=number % 4 == 0) for number in numbers]
        return [(app, ref, item) for app in apps for ref, item in zip(app.add(*items), items, strict=True)]

    made = add(range(16))
    if seed % 2:  # it dies in a later pass, which has items to remove too
        mac.client().index()
        mac.restart()
        for app, ref, item in made[:5] + made[16:21]:
            app.remove(ref, item)
        add(range(16, 32))

    moment = {
        "occurrence": chance.randint(1, occurrences),
        "delay": chance.choice([0, chance.random()]) * longest_delay,
    }
    pid, finished = index_until_killed(hosts, mac, step=step, **moment)
    wait_until(lambda: not processes_in_session(pid))
    assert_the_users_own_data_is_whole(mac.data_dir, finished["written"][-1])

    kept = {*embedded, *finished["embedded"]}
    embedded.clear()
    recovered = snapshot(mac)
    assert kept.isdisjoint(embedded)
    assert [path.name for path in (mac.data_dir / "index/vectors").glob("*.*")] == []
    assert_equals_a_clean_build(mac, recovered)
