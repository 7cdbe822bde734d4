import json
import os
import sys
import threading

import pytest

from pomona.api import App, Script, ToolError
from pomona.writing import lane
from tests.writing import jotter

AWKWARD = "\"'\\ $(touch x) `id` <b>&amp;</b> 🥖\u2028 ); app.quit(); // 紅葉\n"


@pytest.fixture(autouse=True)
def _no_pause(monkeypatch):
    monkeypatch.setattr(lane, "READ_RETRY_SECONDS", 0)


def test_values_arrive_unchanged(writer, text_of):
    text = AWKWARD * 20_000
    writer.call("apple_jotter_edit", ref="jotter:a", text=text)
    assert text_of("a") == text
    assert writer.call("apple_jotter_peek")["a"]["text"] == text


def test_reading_never_opens_the_app_and_writing_does(writer, app):
    assert "not running" in writer.error("apple_jotter_peek")["error"]
    assert not app.running
    writer.call("apple_jotter_edit", ref="jotter:a", text="x")
    assert app.running


def test_an_app_that_never_opens_is_a_plain_failure(writer, app):
    app.never_open()
    error = writer.error("apple_jotter_edit", ref="jotter:a", text="x")
    assert "did not open" in error["error"]
    assert (error.get("status"), app.events) == (None, [])


def test_the_stand_in_is_not_opened_by_launch(mac, tmp_path):
    (tmp_path / "launch.js").write_text("function main(app) { app.launch(); }", encoding="utf-8")
    with pytest.raises(ToolError, match="-600"):
        mac.host.lane.run(Script(jotter.APP, tmp_path / "launch.js"), {}, "proceed")


def test_a_refusal_names_the_pane(writer, app):
    app.permit("refused")
    assert "Privacy_Automation" in writer.error("apple_jotter_edit", ref="jotter:a", text="x")["hint"]


def test_a_timed_out_write_is_unknown_and_not_retried(writer, app):
    app.fail(-1712, on="set text", after_acting=True)
    error = writer.error("apple_jotter_blank", refs=["jotter:a", "jotter:b"], confirm=True)
    assert [item["status"] for item in error["items"]] == ["unknown", "failed"]
    assert "safe to repeat" in error["items"][1]["hint"]
    assert app.changes == ["set text"]


def test_a_timed_out_read_is_retried_once(writer, app):
    app.open()
    app.fail(-1712)
    assert "timed out" in writer.error("apple_jotter_peek")["error"]
    assert app.events == ["get text", "get text"]


def test_a_hung_app_has_a_message_of_its_own(connect, app):
    app.hang(on="set text")
    error = connect(APPLE_JOTTER_OSASCRIPT_TIMEOUT_MS="20").error("apple_jotter_edit", ref="jotter:a", text="x")
    assert error["status"] == "unknown"
    assert "hung" in error["error"]


def test_a_busy_app_holds_up_no_other(mac):
    entered, release = threading.Event(), threading.Event()

    def execute(source, request, timeout):
        if json.loads(request)["bundleId"] == jotter.APP.bundle_id:
            entered.set()
            release.wait(60)
        return lane.Finished(0, b'{"value": 1}', b"")

    mac.host.lane.execute = execute
    stuck = threading.Thread(target=mac.host.lane.run, args=[jotter.READ, {}, "fail"])
    stuck.start()
    try:
        assert entered.wait(60)
        assert mac.host.lane.run(Script(App("Other", "example.other"), jotter.READ.path), {}, "fail") == 1
        with pytest.raises(ToolError, match="was not sent"):
            mac.host.lane.run(jotter.SET, {}, "launch", timeout=0.01)
    finally:
        release.set()
        stuck.join()


def fake_osascript(mac, body):
    path = mac.home / "osascript"
    path.write_text(f"#!{sys.executable}\nimport os, sys, time\n{body}", encoding="utf-8")
    path.chmod(0o700)
    mac.environ["POMONA_OSASCRIPT"] = str(path)
    mac.restart()


def test_a_timeout_kills_the_child(mac, connect, monkeypatch):
    fake_osascript(mac, "time.sleep(100)")
    killed, kill = [], os.killpg
    monkeypatch.setattr(os, "killpg", lambda group, number: (killed.append(group), kill(group, number)))
    connect(APPLE_JOTTER_OSASCRIPT_TIMEOUT_MS="200").error("apple_jotter_edit", ref="jotter:a", text="x")
    with pytest.raises(ProcessLookupError):
        os.kill(killed[0], 0)


def test_values_are_never_arguments_and_an_uncaught_error_goes_by_its_number(mac, writer):
    fake_osascript(mac, "sys.exit(f'erreur ({-2700 if any(\"s3cret\" in a for a in sys.argv) else -1743})')")
    assert "denied Automation" in writer.error("apple_jotter_edit", ref="jotter:a", text="s3cret")["error"]


def test_a_missing_osascript_is_explained(mac, writer):
    mac.environ["POMONA_OSASCRIPT"] = str(mac.home / "nothing")
    mac.restart()
    assert "need a Mac" in writer.error("apple_jotter_edit", ref="jotter:a", text="x")["hint"]


@pytest.mark.parametrize(("permission", "state"), [("granted",) * 2, ("refused", "denied"), ("unasked", "not_asked")])
def test_the_probe_reports_the_grant_and_sends_no_event(writer, app, permission, state):
    app.open()
    app.permit(permission)
    report = writer.call("apple_jotter_diagnostics")
    assert report["probes"][-1]["state"] == state
    assert report["ok"] == (permission != "refused")
    assert app.events == []


@pytest.mark.parametrize(
    "call", ["app.jots.colour()", "app.tidy()", "app.jots[0].id = 'z'", "app.send('x', {cc: 'y'})"]
)
def test_the_stand_in_rejects_what_the_dictionary_lacks(mac, tmp_path, call):
    (tmp_path / "odd.js").write_text(f"function main(app) {{ {call}; }}", encoding="utf-8")
    with pytest.raises(ToolError, match=r"-1708|-10006"):
        mac.host.lane.run(Script(jotter.APP, tmp_path / "odd.js"), {}, "launch")


def test_a_denied_store_is_searched_through_the_running_app(mac, writer, app):
    with mac.denied(jotter.store(mac.home).parent):
        closed = writer.call("apple_search", query="diary")
        assert closed["items"] == []
        assert "not running" in closed["degraded"][0]["hint"]
        app.open()
        writer.index()
        found = writer.call("apple_search", query="diary")
        assert [(hit["ref"], hit["surface"]) for hit in found["items"]] == [("jotter:b", "jotter")]
        assert "Attachments are missing" in found["degraded"][0]["reason"]
        assert writer.call("apple_jotter_diagnostics")["state"] == "denied"


def test_the_fallback_is_not_used_when_an_exclusion_cannot_be_checked(mac, connect, app):
    app.open()
    with mac.denied(jotter.store(mac.home).parent):
        result = connect(APPLE_JOTTER_EXCLUDE_FOLDERS="id-7").session.call("apple_get", {"refs": ["jotter:b"]}).payload
    assert not result.get("items")
    assert "denied" in result["degraded"][0]["reason"]
