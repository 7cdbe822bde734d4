"""A program that was written against a release finds every key that it read, and reaches the host as it did."""

import json
import subprocess
import sys
import time

import pytest

from pomona.testing import SampleMac
from tests.real_host import environ_of, run
from tests.release import calls, routes
from tests.release.releases import every_release, read
from tests.release.stored import embedding_mac

START_SECONDS = 60


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    with embedding_mac(tmp_path_factory.mktemp("results")) as (mac, _):
        return calls.result_keys(mac)


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    with SampleMac(tmp_path_factory.mktemp("routes")) as mac:
        return routes.answers(mac)


def lost(released, now):
    keys = [f"{name}: {key}" for name in released.keys() & now.keys() for key in released[name] if key not in now[name]]
    return "\n".join(sorted([*(released.keys() - now.keys()), *keys]))


@every_release
def test_every_tool_gives_every_key_that_it_gave(release, results):
    gone = lost(read(release, "results"), results)
    assert not gone, gone


@every_release
def test_every_route_answers_with_every_key_that_it_gave(release, answers):
    gone = lost(read(release, "routes"), answers)
    assert not gone, gone


def test_the_command_of_an_installed_launch_agent_starts_the_service(mac):
    with subprocess.Popen([sys.executable, "-P", "-m", "pomona.server"], env=environ_of(mac)) as service:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not (mac.data_dir / "host.lock").exists() or not (mac.data_dir / "host.lock").read_text():
                assert service.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.05)
            host = json.loads(run(mac, "call", "apple_diagnostics").stdout)["host"]
            assert host["pid"] == service.pid
        finally:
            service.terminate()
