"""The noisy Mac's planted data is consistent. A failure names a case by its number, to keep held-out text unread."""

from collections import Counter
from datetime import UTC, datetime

import pytest

from benchmarks.noisy import cases, machines
from benchmarks.noisy.letters import ADDRESSES
from benchmarks.noisy.life import write_life
from pomona.testing import SampleMac
from pomona_mail.testing import MailBuilder

NOW = datetime(2026, 3, 11, 9, tzinfo=UTC)
STORIES = cases.load(NOW)


@pytest.mark.parametrize(
    ("kind", "least"), [("request", 64), ("absent", 60), ("debt", 96), ("lookalike", 96), ("booking", 40)]
)
def test_odd_cases_are_to_tune_on_and_even_ones_are_held_out(kind, least):
    numbers = {
        half: sorted(
            case.number for story in STORIES if story.half == half for case in story.cases if case.kind == kind
        )
        for half in cases.HALVES
    }
    total = sum(map(len, numbers.values()))
    assert total >= least
    assert numbers == {"tune": list(range(1, total, 2)), "held_out": list(range(2, total + 1, 2))}


def test_a_story_has_an_answer_and_is_told_in_order_before_now():
    for story in STORIES:
        name = f"{story.cases[0].kind} {story.cases[0].number}"
        assert any(line.answer for line in story.lines) == (story.cases[0].kind != "absent"), name
        days = [line.day for line in story.lines if line.kind not in ("event", "todo", "card")]
        assert days == sorted(days), name
        assert all(day < 0 for day in days), name


def test_no_loop_shares_its_person_with_another_story():
    """One story's "done" would close the other's debt."""
    stories_of = Counter(name for story in STORIES for name in {line.party.name for line in story.lines if line.party})
    for story in STORIES:
        if story.cases[0].kind in ("debt", "lookalike") and story.cases[0].number > 1:
            assert all(stories_of[line.party.name] == 1 for line in story.lines if line.party), story.cases[0].number


def test_a_booking_is_true_to_its_last_markup_and_quotes_its_code():
    for story in STORIES:
        if (case := story.cases[-1]).kind == "booking":
            when, state = case.values["when"], case.values["state"]
            assert when.startswith("-") == (state == "past"), case.number
            assert case.values["code"] in "".join(line.text for line in story.lines), case.number
            last = [line.structured for line in story.lines if line.structured][-1:]
            expected = when + " cancelled" * (state == "cancelled")
            assert last == ([] if case.values["how"] == "plain" else [expected]), case.number


def test_machines_write_the_same_from_the_same_seed():
    dates = machines.spread(300, NOW, 0, 100)
    first, again, other = (list(machines.generate("mail", dates, NOW, seed)) for seed in (1, 1, 2))
    assert first == again != other
    assert {each.category for each in first} == {"transaction", "notification", "newsletter", "code", "stranger"}


def test_what_is_written_can_be_read_by_its_ref(tmp_path):
    with SampleMac(tmp_path) as mac:
        with MailBuilder(mac.home) as mail:
            for account, address in ADDRESSES.items():
                mail.add_account(account, address)
            refs = list(machines.write_machine_mail(mail, machines.spread(20, NOW, 0, 100), NOW))
        truths = write_life(mac.home, NOW)
        refs += [case["refs"][0] for kind in ("request", "booking") for case in truths["tune"][kind]]
        client = mac.client()
        for ref in refs:
            assert [item["ref"] for item in client.call("apple_get", refs=[ref])["items"]] == [ref]
