import json
import os
import plistlib
import subprocess
import sys

import pytest

from pomona.relay import link
from pomona.relay.client import HostClient
from pomona.relay.location import service_record
from pomona.setup import SetupError, service
from tests.real_host import environ_of, run


@pytest.fixture
def launchctl(mac, monkeypatch, tmp_path):
    """Records its arguments, and fails while the file `broken` exists."""
    program = tmp_path / "bin/launchctl"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\ntest ! -e {tmp_path}/broken\n', encoding="utf-8")
    program.chmod(0o700)
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")
    return lambda: (tmp_path / "calls").read_text(encoding="utf-8").splitlines()


def test_install_and_uninstall(mac, launchctl):
    service.install(mac.data_dir)
    assert launchctl()[-1] == f"bootstrap gui/{os.getuid()} {service.plist_path()}"
    assert service.status(mac.data_dir)["installed"]
    service.uninstall(mac.data_dir)
    assert launchctl()[-1].startswith("bootout")
    assert not service.plist_path().exists()
    assert not service_record(mac.data_dir).exists()


def test_a_failed_install_leaves_nothing(mac, launchctl, tmp_path):
    (tmp_path / "broken").touch()
    with pytest.raises(SetupError, match="would not start"):
        service.install(mac.data_dir)
    assert not service.plist_path().exists()


def test_installing_twice_waits_for_the_old_job_to_go(mac, launchctl, tmp_path, monkeypatch):
    monkeypatch.setattr(service, "RETRY_SECONDS", 0)
    service.install(mac.data_dir)
    with (tmp_path / "bin/launchctl").open("a", encoding="utf-8") as program:
        program.write(f'test "$1" = bootout || test "$(wc -l < {tmp_path}/calls)" -gt 5 || exit 5\n')
    service.install(mac.data_dir)
    assert [call.split()[0] for call in launchctl()[2:]] == ["bootout", *["bootstrap"] * 3]
    assert service.status(mac.data_dir)["installed"]


def test_a_failed_second_install_keeps_the_first(mac, launchctl, tmp_path):
    service.install(mac.data_dir)
    first = service.plist_path().read_bytes()
    (tmp_path / "broken").touch()
    with pytest.raises(SetupError, match="is kept"):
        service.install(tmp_path / "other")
    assert service.plist_path().read_bytes() == first


def test_an_upgraded_interpreter_is_noticed(mac, launchctl, monkeypatch, tmp_path):
    python = tmp_path / "python"
    python.write_bytes(b"3.11.7")
    monkeypatch.setattr(sys, "executable", str(python))
    service.install(mac.data_dir)
    assert service.lost_grant(mac.data_dir) is None
    python.write_bytes(b"3.11.8")
    assert "loses Full Disk Access" in service.lost_grant(mac.data_dir)


def test_the_service_takes_over_and_only_the_config_file_opens_its_gates(mac, launchctl):
    def has_undo():
        with HostClient(mac.data_dir, environ_of(mac, APPLE_NOTES_ALLOW_WRITES="1")) as client:
            return "apple_undo" in [tool["name"] for tool in client.list_tools()]

    assert has_undo()
    service.install(mac.data_dir)
    job = plistlib.loads(service.plist_path().read_bytes())
    with subprocess.Popen(job["ProgramArguments"], env=environ_of(mac) | job["EnvironmentVariables"]) as process:
        try:
            while not json.loads(run(mac, "service", "status", "--json").stdout)["running"]:
                assert process.poll() is None
            assert not has_undo()
            mac.configure("[notes]\nallow_writes = true")
            assert has_undo()
        finally:
            link.stop(mac.data_dir)
            process.kill()
