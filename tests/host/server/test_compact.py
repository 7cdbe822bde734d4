"""`POMONA_TOOLS=compact`, as an MCP client meets it."""

import asyncio
import json
import re

import mcp
import pytest
from mcp import types

from pomona.server.protocol import build_server
from pomona.testing import SampleMac
from pomona.tools.compact import GATEWAYS, GUIDE
from tests.conftest import MODEL_CACHE
from tests.host.processes import call

APPS = ["NOTES", "MAIL", "MESSAGES", "CONTACTS", "CALENDAR", "REMINDERS"]
WRITES = {f"APPLE_{app}_ALLOW_WRITES": "1" for app in APPS}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with SampleMac(tmp_path_factory.mktemp("demo"), POMONA_MODEL_CACHE=MODEL_CACHE) as mac:
        del mac.environ["POMONA_MODEL"]
        mac.build_demo()
        mac.client().index()
        yield mac


@pytest.fixture
def agent(demo):
    return demo.client(POMONA_TOOLS="compact", **WRITES)


def converse(agent, conversation, **options):
    async def run():
        async with mcp.Client(build_server(agent.session), **options) as client:
            return await conversation(client)

    return asyncio.run(run())


def listed(agent):
    return {tool.name: tool for tool in converse(agent, lambda client: client.list_tools()).tools}


async def use(client, words, name, **arguments):
    """As an agent that has only the short list does: find the tool by words, then call it the way it is told."""
    offered = {tool.name for tool in (await client.list_tools()).tools}
    found = {item["tool"]: item for item in (await call(client, "apple_find_tools", query=words))["items"]}
    assert found[name]["through"] in offered
    assert arguments.keys() <= found[name]["arguments"]["properties"].keys()
    result = await client.call_tool(found[name]["through"], {"tool": name, "arguments": arguments})
    assert not result.is_error or "declined" in result.content[0].text, result.content
    return json.loads(result.content[0].text)


async def the_readmes_requests(client):
    notes = (await call(client, "apple_search", query="pricing", surfaces=["notes"]))["items"]
    assert "pricing" in notes[0]["title"].lower()
    assert (await use(client, "related items", "apple_related", ref=notes[0]["ref"]))["items"]

    story = await use(client, "everything about a topic", "apple_timeline", query="the Atlas launch")
    assert "Atlas launch plan" in [item.get("title") for item in story["items"]]
    loops = await use(client, "what do I owe people", "apple_open_loops", query="the Atlas launch")
    assert "me" in {item["owed_by"] for item in loops["items"]}

    samples = await use(client, "how I write mail", "apple_mail_writing_samples", account="Work")
    assert {sample["account"] for sample in samples["items"]} == {"Work"}
    mail = (await call(client, "apple_search", query="interview slots", surfaces=["mail"], account="Work"))["items"][0]
    draft = await use(client, "draft a reply", "apple_mail_reply_to_message", ref=mail["ref"], body="Tuesday at ten.")
    assert draft["status"] == "draft"

    found = await call(client, "apple_search", surfaces=["mail"], person="Priya", after="yesterday", before="yesterday")
    thread = await use(client, "mail thread", "apple_mail_get_thread", ref=found["items"][0]["ref"])
    tasks = re.findall(r"^\d\. (.+)", "\n".join(message["text"] for message in thread["items"]), re.MULTILINE)
    wanted = [{"name": task} for task in tasks]
    made = await use(client, "create reminders", "apple_reminders_create_reminder", reminders=wanted, due="friday")
    assert len(made["items"]) == len(tasks) == 3
    assert (await call(client, "apple_undo"))["items"][0]["tool"] == "apple_reminders_create_reminder"
    assert (await call(client, "apple_undo", id=made["undo_id"], confirm=True))["status"] == "undone"


def test_the_readmes_four_requests(agent):
    converse(agent, the_readmes_requests)


@pytest.mark.parametrize("words", ["free time", "when am I free"])
def test_what_a_tool_is_for_counts_for_more_than_a_caveat(agent, words):
    assert agent.call("apple_find_tools", query=words)["items"][0]["tool"] == "apple_calendar_find_availability"


def test_the_list_is_short_and_its_annotations_are_true(agent, demo):
    tools = listed(agent)
    assert len(tools) <= 15
    assert sum(len(tool.model_dump_json(by_alias=True, exclude_none=True)) for tool in tools.values()) <= 8000
    direct = listed(demo.client(**WRITES))
    assert not direct.keys() & {"apple_find_tools", *GATEWAYS}
    reached = agent.call("apple_find_tools")["tools_by_through"]
    assert sorted(name for names in reached.values() for name in names) == sorted(direct)
    for gateway, names in reached.items():
        outer = tools[gateway].annotations
        for inner in (direct[name].annotations for name in names):
            assert (inner.read_only_hint, inner.open_world_hint) == (outer.read_only_hint, outer.open_world_hint)
            assert outer.destructive_hint or not inner.destructive_hint


def test_a_gateway_runs_no_tool_of_another_kind(agent):
    reached = agent.call("apple_find_tools")["tools_by_through"]
    for right, names in reached.items():
        for name in names:
            for wrong in reached.keys() - {right}:
                refusal = agent.session.call(wrong, {"tool": name})
                assert (refusal.failed, refusal.payload["hint"]) == (True, f"Call it through {right}.")
    nested = {"tool": "apple_call_write", "arguments": {"tool": "apple_notes_create_note"}}
    assert "Unknown tool" in agent.session.call("apple_call_read", nested).payload["error"]


def test_with_writes_off_nothing_reaches_a_write(demo):
    reader = demo.client(POMONA_TOOLS="compact")
    assert not listed(reader).keys() & {"apple_call_write", "apple_call_send", "apple_undo"}
    assert "apple_notes_create_note" not in str(reader.call("apple_find_tools", query="apple_notes_create_note"))
    for gateway in GATEWAYS:
        outcome = reader.session.call(gateway, {"tool": "apple_notes_create_note", "arguments": {"title": "x"}})
        assert outcome.payload["error"] == "Writes are off for notes."


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize(("approve", "status"), [(True, "sent"), (False, "declined")])
def test_a_send_asks_the_user(agent, mode, approve, status):
    questions = []

    async def elicit(context, params):
        questions.append(params.message)
        return types.ElicitResult(action="accept", content={"approve": approve})

    mail = {
        "to": ["ann@post.example"],
        "subject": f"{mode} {status}",
        "body": "Hello",
        "send_now": True,
        "confirm": True,
    }
    result = converse(
        agent,
        lambda client: use(client, "send mail", "apple_mail_send_message", **mail),
        mode=mode,
        elicitation_callback=elicit,
    )
    assert result["status"] == status
    assert ["ann@post.example" in question for question in questions] == [True]


def test_progress_threads_and_the_log_are_the_inner_tools(agent, demo, monkeypatch):
    logged, progress = [], []
    monkeypatch.setattr(demo.host.activity, "record", lambda client, tool, *_, **__: logged.append(tool))
    wrapped = {"tool": "apple_index", "arguments": '{"wait_seconds": 30}'}
    assert not agent.session.call("apple_call_upkeep", wrapped, lambda *step: progress.append(step)).failed
    assert progress
    assert logged == ["apple_index"]
    assert agent.session.target("apple_call_write", {"tool": "apple_notes_create_note"}).surface == "notes"


def test_whatever_names_a_tool_says_how_to_reach_it(agent):
    async def texts(client):
        prompt = next(each for each in (await client.list_prompts()).prompts)
        given = {argument.name: "x" for argument in prompt.arguments}
        return client.instructions, (await client.get_prompt(prompt.name, given)).messages[0].content.text

    assert all(text.endswith(GUIDE) for text in converse(agent, texts))
    assert agent.call("apple_skill", name="mail")["unlisted_tools"] == GUIDE
    misspelt = agent.session.call("apple_call_read", {"tool": "apple_notes_list_note"}).payload
    assert misspelt["call_through"] == {"apple_notes_list_notes": "apple_call_read"}
