"""The requests that Pomona exists for, on the demo Mac with every app, as an agent would make them."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from pomona.server.prompts import get_prompt, list_prompts
from pomona.testing import SampleMac
from tests.conftest import MODEL_CACHE
from tests.host.fakes import refs


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with SampleMac(tmp_path_factory.mktemp("demo"), POMONA_MODEL_CACHE=MODEL_CACHE) as mac:
        del mac.environ["POMONA_MODEL"]
        mac.build_demo()
        mac.client().index()
        yield mac


@pytest.fixture
def agent(demo):
    return demo.client(APPLE_REMINDERS_ALLOW_WRITES="1")


def titles(items):
    return [item.get("title", "") for item in items]


def test_what_i_wrote_and_think_with_related_notes_and_connections(agent, demo, chat):
    chat.say("You merge field by field [1].")
    asker = demo.client(SYNTH_BASE_URL=chat.url)
    summary = asker.call("apple_synthesize", query="Sum up what I think about sync conflicts", surfaces=["notes"])
    related = agent.call("apple_related", ref=summary["items"][0]["ref"], surfaces=["notes"])
    bridges = agent.call("apple_bridges")

    assert (summary["items"][0]["title"], summary["citations"]["used"]) == ("Sync conflicts: how we decide", [1])
    assert b"never discard anything" in chat.requests[0].body
    assert "Atlas launch plan" in titles(related["items"])
    assert bridges["items"]
    assert all(len({bridge[end]["ref"] for end in "abc"}) == 3 for bridge in bridges["items"])


def test_everything_about_the_launch_and_what_i_still_owe(agent):
    story = agent.call("apple_timeline", query="the Atlas launch", surfaces=["mail", "notes", "calendar"])
    loops = agent.call("apple_open_loops", query="the Atlas launch")

    assert {item["surface"] for item in story["items"]} == {"mail", "notes", "calendar"}
    assert "truncated" not in story
    owed = {(item["kind"], item["surface"]) for item in loops["items"] if item["owed_by"] == "me"}
    assert {("unanswered", "mail"), ("my_promise", "mail"), ("unticked", "notes"), ("overdue", "reminders")} <= owed
    quotes = " ".join(item["quote"] for item in loops["items"])
    assert "Write a one-page guide" in quotes
    assert not re.search("Lemons|ryokan|running shoes|February", quotes)


def test_how_i_write_at_work_then_a_draft_in_that_voice(demo):
    agent = demo.client(APPLE_MAIL_ALLOW_WRITES="1")
    [mail] = agent.call("apple_search", query="interview slots", surfaces=["mail"], account="Work", limit=1)["items"]
    samples = agent.call("apple_mail_writing_samples", account="Work")["items"]
    assert len(samples) >= 3
    assert {sample["account"] for sample in samples} == {"Work"}
    assert not any(re.search(r"^>|wrote:", sample["text"], re.MULTILINE) for sample in samples)

    sign_off = "\n".join(samples[0]["text"].splitlines()[-2:])
    draft = agent.call(
        "apple_mail_reply_to_message", ref=mail["ref"], body=f"Hi Grace,\n\nTuesday at ten.\n\n{sign_off}"
    )
    assert draft["status"] == "draft"
    assert agent.questions == []


def test_yesterdays_action_items_become_reminders_due_friday_and_are_undone(agent):
    def reminders():
        return {item["ref"]: item for item in agent.call("apple_reminders_list_reminders", limit=200)["items"]}

    before = reminders()
    found = agent.call("apple_search", surfaces=["mail"], person="Priya", after="yesterday", before="yesterday")
    thread = agent.call("apple_mail_get_thread", ref=refs(found)[0])["items"]
    tasks = re.findall(r"^\d\. (.+)", "\n".join(message["text"] for message in thread), re.MULTILINE)
    wanted = [{"name": task} for task in tasks]
    created = agent.call("apple_reminders_create_reminder", reminders=wanted, due="friday", link=refs(found)[0])

    today = datetime.now(UTC).date()
    friday = today + timedelta(days=(4 - today.weekday()) % 7)
    new = [item for ref, item in reminders().items() if ref not in before]
    assert len(tasks) == 3
    assert sorted(titles(new)) == sorted(tasks)
    assert {(item["due"], item["all_day"]) for item in new} == {(friday.isoformat(), True)}
    agent.call("apple_undo", id=created["undo_id"], confirm=True)
    assert reminders().keys() == before.keys()


def test_everything_about_the_atlas_launch_is_one_call_over_five_apps(agent):
    result = agent.call("apple_timeline", query="everything about the Atlas launch")
    items = result["items"]
    assert len(items) == result["total"]
    assert len({item["surface"] for item in items}) >= 5
    assert {"Atlas launch plan", "Re: Atlas pilot: next steps"} <= set(titles(items))
    assert not re.search("Kyoto|sourdough|Knee|Launch smaller", " ".join(titles(items)))
    days = [item["date"][:10] for item in items if "date" in item]
    assert days == sorted(days, reverse=True)


def test_a_name_does_not_bring_all_that_has_it(agent):
    found = titles(agent.call("apple_timeline", query="Atlas pricing")["items"])
    assert {"Atlas pricing", "Pricing for the pilot"} <= set(found)
    assert "Prepare the Atlas launch" not in found


def test_evidence_in_other_words_and_none_for_a_strange_topic(agent):
    assert "Bake log" in titles(agent.call("apple_synthesize", query="Why did my bread come out dense?")["items"])
    assert agent.call("apple_synthesize", query="What do I think about cryptocurrency?")["status"] == "no_evidence"


def test_tomorrows_meeting_with_priya(agent):
    priya = agent.call("apple_person", person="Priya")
    assert priya["card"]["title"] == "Priya Raman"
    assert {item["surface"] for item in priya["exchanges"]} == {"mail", "messages"}
    assert {item["surface"] for item in priya["mentions"]} == {"notes", "reminders"}
    meeting = priya["meetings"][0]["ref"]
    assert meeting in [event["ref"] for event in agent.call("apple_brief", date="tomorrow")["events"]]
    [event] = agent.call("apple_brief", ref=meeting)["events"]
    assert {"Re: Atlas pilot: next steps", "Call with Priya"} <= set(titles(event["related"]))


def test_a_repeating_meeting_is_found_in_its_week(agent):
    found = agent.call("apple_timeline", query='"weekly sync"', surfaces=["calendar"], after="now", before="+14d")
    [event] = agent.call("apple_brief", ref=refs(found)[0])["events"]
    assert (event["title"], event["start"]) == ("Weekly sync", found["items"][0]["start"])
    assert any(item["why"].startswith("with ") for item in event["related"])


def test_prompts_name_only_tools_that_the_client_has(agent, demo):
    prompts = list_prompts(agent.session).prompts
    assert len(prompts) == 7
    for prompt in prompts:
        given = {argument.name: "{x}" for argument in prompt.arguments if argument.required}
        text = get_prompt(agent.session, prompt.name, given).messages[0].content.text
        assert set(re.findall(r"apple_\w+", text)) <= set(agent.tools)
    assert "action_items_to_reminders" not in [prompt.name for prompt in list_prompts(demo.client().session).prompts]
