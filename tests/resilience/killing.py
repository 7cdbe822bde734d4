"""The tests' end of `doomed_host`."""

import json
import os
import signal
import subprocess
import sys
from collections import defaultdict
from contextlib import closing, contextmanager, suppress

import psutil

from pomona.relay import link
from tests.host.processes import HELLO, wait_until
from tests.real_host import environ_of
from tests.resilience.light_host import CHECKOUT, answers

INDEX_REQUEST = (
    {"id": 1, "method": "initialize", "params": HELLO},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/call", "params": {"name": "apple_index"}},
)


@contextmanager
def doomed_hosts():
    command, pipe = [sys.executable, "-m", "tests.resilience.doomed_host"], subprocess.PIPE
    with subprocess.Popen(command, cwd=CHECKOUT, stdin=pipe, stdout=pipe, text=True) as process:
        yield process


def random_moment(chance, step, occurrences, longest_delay):
    """`occurrences` is how often at least the step comes. Half the kills come just before it, and half in or after."""
    occurrence = chance.randint(1, occurrences)
    return {"step": step, "occurrence": occurrence, "delay": chance.choice([0, chance.random()]) * longest_delay}


def index_until_killed(hosts, mac, **orders):
    """Returns when the host and its children are gone. Gives what it had finished, by kind."""
    record = mac.home.parent / "record"
    print(json.dumps({"environ": environ_of(mac), "record": str(record), **orders}), file=hosts.stdin, flush=True)
    pid = int(hosts.stdout.readline())
    try:
        with suppress(ConnectionError):  # a waiting watch starts a pass, so it may die before it is asked anything
            wait_until(lambda: not psutil.pid_exists(pid) or answers(mac.data_dir))
            _ask_to_index(mac, pid)
        wait_until(lambda: not psutil.pid_exists(pid))
    except BaseException:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)
        raise
    finally:
        status = int(hosts.stdout.readline())
    assert status == -signal.SIGKILL
    wait_until(lambda: not _processes_in_session(pid))
    finished = defaultdict(list)
    for kind, values in map(json.loads, record.read_text().splitlines()):
        finished[kind] += values
    return finished


def _ask_to_index(mac, pid):
    settings = {"POMONA_SURFACES": ",".join(mac.plugins)} if mac.plugins else {}
    if host := link.greet(mac.data_dir, "mcp", settings):
        with closing(host):
            for message in INDEX_REQUEST:
                host.send(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
                if "id" in message:
                    host.receive()
            wait_until(lambda: not psutil.pid_exists(pid))


def _processes_in_session(leader):
    found = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getsid(pid) == leader and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                found.append(pid)
    return found
