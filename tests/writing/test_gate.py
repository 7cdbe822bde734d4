import pytest


def test_writes_are_absent_until_switched_on(connect, app):
    reader = connect(APPLE_JOTTER_ALLOW_WRITES="")
    assert not {"apple_jotter_edit", "apple_undo"} & set(reader.tools)
    assert "Writes are off" in reader.error("apple_jotter_edit", ref="jotter:a", text="x")["error"]
    assert app.events == []
    assert {"apple_jotter_edit", "apple_undo"} <= set(connect().tools)


def test_the_config_file_can_close_the_gate_on_a_connected_client(mac, writer):
    assert "apple_jotter_edit" in writer.tools
    mac.configure("[jotter]\nallow_writes = false")
    assert "Writes are off" in writer.error("apple_jotter_edit", ref="jotter:a", text="x")["error"]


def test_a_dry_run_sends_nothing_and_needs_no_confirm(writer, app):
    assert writer.call("apple_jotter_blank", refs=["jotter:a"], dry_run=True)["would"] == {"blank": ["jotter:a"]}
    assert app.events == []
    assert not app.running


def test_deleting_needs_confirm(writer, app, text_of):
    assert writer.error("apple_jotter_blank", refs=["jotter:a"])["would"] == {"blank": ["jotter:a"]}
    assert app.events == []
    assert writer.call("apple_jotter_blank", refs=["jotter:a"], confirm=True)["undoable"] is False
    assert text_of("a") == ""


@pytest.mark.parametrize("tool", ["apple_jotter_sneak", "apple_jotter_rush"])
def test_a_plugin_cannot_write_past_the_gate(writer, app, tool):
    assert writer.session.call(tool, {}).failed
    assert app.events == []


def test_a_send_needs_confirm_before_the_user_is_asked(writer):
    writer.answer = True
    assert "confirm" in writer.error("apple_jotter_send", to="maya")["error"]
    assert writer.questions == []


@pytest.mark.parametrize(("answer", "status"), [(False, "declined"), (None, "not_sent")])
def test_nothing_is_sent_without_a_yes(writer, app, answer, status):
    writer.answer = answer
    assert writer.error("apple_jotter_send", to="maya", confirm=True)["status"] == status
    assert app.events == []


def test_an_approved_send_goes_once(writer, app):
    writer.answer = True
    assert writer.call("apple_jotter_send", to="maya", confirm=True)["status"] == "sent"
    assert app.state["memory"]["sent"] == ["maya"]
    assert "maya" in writer.questions[0]


def test_only_the_config_file_switches_approval_off(mac, connect):
    client = connect(POMONA_APPROVE_SENDS="false")
    assert client.error("apple_jotter_send", to="maya", confirm=True)["status"] == "not_sent"
    mac.configure("approve_sends = false")
    assert client.call("apple_jotter_send", to="maya", confirm=True)["status"] == "sent"


def test_a_batch_reports_each_item(writer):
    result = writer.call("apple_jotter_blank", refs=["jotter:a", "jotter:gone", "jotter:b"], confirm=True)
    assert result["status"] == "partial"
    assert [item["status"] for item in result["items"]] == ["done", "failed", "done"]
