import asyncio
import json

import mcp
import pytest
from mcp import types

from pomona.server import approvals
from pomona.server.protocol import build_server


def send_through(writer, mode, answer):
    questions = []

    async def elicit(context, params):
        questions.append(params.message)
        return answer

    async def converse():
        callback = elicit if answer else None
        async with mcp.Client(build_server(writer.session), mode=mode, elicitation_callback=callback) as client:
            return await client.call_tool("apple_jotter_send", {"to": "maya", "confirm": True})

    return json.loads(asyncio.run(converse()).content[0].text)["status"], questions


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (types.ElicitResult(action="accept", content={"approve": True}), "sent"),
        (types.ElicitResult(action="accept", content={"approve": False}), "declined"),
        (types.ElicitResult(action="decline"), "declined"),
        (types.ElicitResult(action="cancel"), "not_sent"),
        (types.ElicitResult(action="accept", content={}), "not_sent"),
        (None, "not_sent"),
    ],
)
def test_the_user_is_asked_through_the_client(writer, app, mode, answer, status):
    outcome, questions = send_through(writer, mode, answer)
    assert outcome == status
    assert len(questions) == (1 if answer else 0)
    assert app.changes == (["send"] if status == "sent" else [])


def test_a_client_that_fails_is_not_the_user_saying_no(writer, app):
    assert send_through(writer, "legacy", types.ErrorData(code=-32603, message="no window"))[0] == "not_sent"
    assert app.changes == []


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize(("action", "status_if_seen"), [("decline", "declined"), ("cancel", "not_sent")])
def test_the_dialog_asks_only_what_the_user_cannot_have_seen(mac, writer, monkeypatch, mode, action, status_if_seen):
    mac.screen.attend("Send")
    monkeypatch.setattr(approvals, "READING_SECONDS", 0)
    assert send_through(writer, mode, types.ElicitResult(action=action))[0] == status_if_seen
    assert mac.screen.dialogs == []
    monkeypatch.setattr(approvals, "READING_SECONDS", 600)
    assert send_through(writer, mode, types.ElicitResult(action=action))[0] == "sent"


def test_annotations_tell_what_each_tool_can_do(writer):
    async def listed():
        async with mcp.Client(build_server(writer.session)) as client:
            return {tool.name: tool.annotations for tool in (await client.list_tools()).tools}

    hints = asyncio.run(listed())
    assert hints["apple_jotter_peek"].read_only_hint
    assert (hints["apple_jotter_blank"].read_only_hint, hints["apple_jotter_blank"].destructive_hint) == (False, True)
    assert hints["apple_jotter_send"].open_world_hint
    assert not hints["apple_jotter_blank"].open_world_hint
