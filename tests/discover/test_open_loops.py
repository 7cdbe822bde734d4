import pytest

from pomona.api import Participant
from pomona_discover.debts.replies import reading
from tests.discover.planner import ADA, AGENDA, BOB, ME, day, say, task
from tests.host.fakes import gaps, refs


@pytest.fixture
def plugins():
    return ["discover"]


@pytest.fixture
def letters(app):
    letters = app("letters")
    say(letters, ME, "Noted.", thread="earlier")
    return letters


@pytest.fixture
def loops(client, letters):
    def loops(**arguments):
        client.index()
        return client.call("apple_open_loops", **arguments)

    return loops


def requests(text):
    return [cue.sentence.written for cue in reading(text, False).requests]


def promises(text):
    return [cue.sentence.written for cue in reading(text, False).promises]


def kinds(result):
    return [(item["kind"], item["ref"]) for item in result["items"]]


def test_a_question_is_open_until_the_user_answers(letters, loops):
    asked = say(letters, ADA, "Hi Robin. Can you send the budget? Thanks.")
    [item] = loops()["items"]
    assert (item["kind"], item["owed_by"], item["ref"]) == ("unanswered", "me", asked)
    assert (item["quote"], item["from"]) == ("Can you send the budget?", "Ada Byron")
    say(letters, ME, "It is 40k.", date=day(-1), folder="diary")
    assert loops()["items"] == []
    assert loops(before=day(-2).date().isoformat(), account="Work")["items"] == []


def test_a_request_is_open_until_a_person_replies(letters, loops):
    asked = say(letters, ME, "Please confirm the date.")
    say(letters, ADA, "I am away. I will reply in May.", labels=["automated"])
    [item] = loops()["items"]
    assert (item["kind"], item["owed_by"], item["ref"], item["to"]) == ("no_reply", "them", asked, ["Ada Byron"])
    say(letters, ADA, "Confirmed.")
    assert loops()["items"] == []


@pytest.mark.parametrize(("who", "other", "kind"), [(ME, ADA, "my_promise"), (ADA, ME, "their_promise")])
def test_a_promise_is_open_until_it_is_delivered(letters, loops, who, other, kind):
    promise = say(letters, who, "I’ll send the slides tomorrow.")
    say(letters, other, "Great.")
    say(letters, who, "The slides are not done yet.")
    say(letters, who, "I booked a table.")
    assert kinds(loops()) == [(kind, promise)]
    say(letters, who, "Here are the slides.")
    assert loops()["items"] == []


def test_questions_that_are_not_the_users_to_answer(letters, loops):
    crowd = [Participant(f"p{number}@x.example") for number in range(9)]
    say(letters, ADA, "Can you spare a minute?", thread="robot", labels=["automated"])
    say(letters, ADA, "Can you check this?", thread="copied", to=[BOB], cc=[ME])
    say(letters, ADA, "Bob, can you check this?", thread="named", to=[BOB, ME])
    say(letters, ADA, "Who has the key?", thread="crowd", to=[ME, *crowd])
    say(letters, ADA, "Who has the key?", thread="taken", to=[ME, BOB])
    say(letters, BOB, "I do.", thread="taken", to=[ME, ADA])
    say(letters, ME, "Can you remember this?", thread="self", to=[ME])
    mine = say(letters, ADA, "Robin, do you have the key?", thread="mine", to=[BOB, *crowd], cc=[ME])
    assert kinds(loops()) == [("unanswered", mine)]


def test_old_messages_need_an_earlier_date(letters, loops):
    asked = say(letters, ADA, "Can you call?", date=day(-90))
    result = loops()
    assert (result["items"], result["messages_since"]) == ([], day(-30, 0).isoformat())
    assert refs(loops(after="-100d")) == [asked]


def test_checklists_and_overdue_tasks_by_topic_and_person(app, letters, loops):
    shelf, tasks = app("shelf"), app("tasks", AGENDA)
    note = shelf.put("plan", "- [x] Book a room\n- [ ] Brief Ada Byron\n- [ ] Print badges", title="Orion launch")
    shelf.put("shop", "- [ ] Lemons")
    late = task(tasks, "late", "Orion invoice for Ada Byron", day(-3))
    task(tasks, "bins", "Bins", day(-3), folder="diary")
    task(tasks, "done", "Orion badges", day(-3), done=True)
    task(tasks, "coming", "Orion party", day(3))
    say(letters, BOB, "The Orion launch is near.", thread="chat")
    asked = say(letters, BOB, "Do you have the slides?", thread="chat")
    say(letters, BOB, "Are you free for squash?", thread="sport")
    assert loops()["counts"] == {"unanswered": 2, "overdue": 2, "unticked": 3}
    assert refs(loops(query="the Orion launch")) == [asked, late, note, note]
    assert [item["quote"] for item in loops(person="Ada Byron")["items"]] == [
        "Orion invoice for Ada Byron",
        "Brief Ada Byron",
    ]
    assert refs(loops(account="Home")) == ["tasks:bins"]
    assert set(loops(surfaces=["shelf"])["counts"]) == {"unticked"}


def test_a_long_checklist_does_not_hide_a_question(app, letters, loops):
    app("shelf").put("shop", "\n".join(f"- [ ] thing {number}" for number in range(40)), date=day(-1))
    asked = say(letters, ADA, "Can you call?")
    first = loops()
    assert (refs(first)[0], first["truncated"], first["total"]) == (asked, True, 41)
    assert len({item["quote"] for item in first["items"] + loops(cursor=first["next_cursor"])["items"]}) == 41


def test_a_client_that_cannot_see_the_answers_is_told(mac, app):
    letters = app("letters")
    say(letters, ADA, "Can you call?")
    say(letters, ME, "Calling now.", folder="plans")
    client = mac.client(APPLE_LETTERS_FOLDERS="Inbox")
    client.index()
    assert "may have been answered" in gaps(client.call("apple_open_loops"))


@pytest.mark.parametrize(
    "text",
    [
        "Let me know if you have any questions.",
        "Hi! How are you?",
        "Please find the report attached.",
        "See https://x.example/?you=1 for it.",
        "> Can you call?\nDone.",
        "I will be out on Friday.",
        "I'll call if I can.",
        "如有问题，请联系我。",
    ],
)
def test_what_only_looks_like_a_loop(text):
    assert requests(text) + promises(text) == []


def test_quotes_are_whole():
    wrapped = "Thanks for the long and useful call. Could you please send me the\nrevised agreement?"
    assert requests(wrapped) == ["Could you please send me the revised agreement?"]
    assert requests("Could you do these:\n1. Sign\n2. Pay\nBye") == ["Could you do these: 1. Sign 2. Pay"]
    assert requests("Two things by Friday:\n\n- Sign it\n- Pay") == ["Two things by Friday: - Sign it - Pay"]
    assert requests("Dinner on Friday?") == ["Dinner on Friday?"]
    assert requests("收到。术语表能发给我吗？") == ["术语表能发给我吗？"]
    assert promises("好的。我明天把合同发给你。") == ["我明天把合同发给你。"]
