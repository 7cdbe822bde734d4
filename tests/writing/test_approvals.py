import asyncio
import json

import mcp
import pytest
from mcp import types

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
        (types.ElicitResult(action="cancel"), "declined"),
        (None, "not_sent"),
    ],
)
def test_the_user_is_asked_through_the_client(writer, app, mode, answer, status):
    outcome, questions = send_through(writer, mode, answer)
    assert outcome == status
    assert len(questions) == (1 if answer else 0)
    assert app.changes == (["send"] if status == "sent" else [])


def test_annotations_tell_what_each_tool_can_do(writer):
    async def listed():
        async with mcp.Client(build_server(writer.session)) as client:
            return {tool.name: tool.annotations for tool in (await client.list_tools()).tools}

    hints = asyncio.run(listed())
    assert hints["apple_jotter_peek"].read_only_hint
    assert (hints["apple_jotter_blank"].read_only_hint, hints["apple_jotter_blank"].destructive_hint) == (False, True)
    assert hints["apple_jotter_send"].open_world_hint
    assert not hints["apple_jotter_blank"].open_world_hint
