"""`pomona doctor --try-writes`, against the stand-ins."""

import json

import pytest

from pomona.cli import trial_checks as checks
from pomona.relay.client import ToolFailedError
from pomona.setup import service


class InProcess:
    def __init__(self, mac, app):
        self.session = mac.client(**{f"APPLE_{app.upper()}_ALLOW_WRITES": "1"}).session
        self.report = self.call("apple_diagnostics", {"report": True})
        self.make, self.edit, self.read = (
            next((trial for trial in self.report[key] if trial["surface"] == app), None)
            for key in ("trials", "trial_edits", "trial_reads")
        )

    def call(self, tool, arguments):
        outcome = self.session.call(tool, arguments)
        if outcome.failed:
            raise ToolFailedError(outcome.payload)
        return json.loads(json.dumps(outcome.payload))


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(checks, "STORE_LAG_SECONDS", 0)
    monkeypatch.setattr(checks, "SERVICE_START_SECONDS", 0)


def test_each_app_makes_edits_and_removes_its_scratch_item(mac):
    mac.build_demo()
    steps = ["make", "read back", "edit", "read the edit back", "undo the edit", "read the undo back", "remove"]
    for app in ("notes", "reminders", "calendar", "contacts"):
        client = InProcess(mac, app)
        assert (app, list(checks.scratch_item(client, client.make, client.edit))) == (app, [(s, "ok") for s in steps])
    assert checks.prelude(client.report["surfaces"]) == "ok"


def test_an_edit_that_the_store_does_not_show_fails_and_the_item_is_still_removed(mac):
    mac.build_demo()
    client = InProcess(mac, "reminders")
    unsaved = client.edit | {"arguments": client.edit["arguments"] | {"dry_run": True}}
    outcomes = dict(checks.scratch_item(client, client.make, unsaved))
    assert outcomes["read the edit back"] == "The store does not show 'Edited by Pomona'."
    assert outcomes["remove"] == "ok"


def test_a_script_that_gives_no_answer_fails_the_prelude():
    assert checks.failed(checks.prelude({"notes": {"probes": [{"name": "automation", "state": "unavailable"}]}}))


@pytest.mark.parametrize("starts", [True, False])
def test_a_trial_launch_agent_is_removed_and_an_installed_one_is_left_alone(mac, monkeypatch, tmp_path, starts):
    program = tmp_path / "bin/launchctl"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\necho "$1" >> {tmp_path}/calls\n')
    program.chmod(0o700)
    monkeypatch.setenv("PATH", str(program.parent))
    monkeypatch.setattr(service, "status", lambda _: {"running": starts})
    assert checks.failed(checks.launch_agent(mac.data_dir)) != starts
    assert (tmp_path / "calls").read_text().split().count("bootstrap") == (2 if starts else 1)
    assert not service.plist_path().exists()

    service.install(mac.data_dir)
    calls = (tmp_path / "calls").read_text()
    assert checks.failed(checks.launch_agent(mac.data_dir)) != starts
    assert (tmp_path / "calls").read_text() == calls
