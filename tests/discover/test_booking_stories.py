"""Bookings as firms and friends word them, with what came after. booking_stories.txt explains its own format."""

import re
from pathlib import Path

import pytest

from pomona.api import Category, html_to_text, machine_kind
from tests.discover.test_booking_words import standing

STORIES = re.split(r"^=", Path(__file__).with_name("booking_stories.txt").read_text(encoding="utf-8"), flags=re.M)[1:]


@pytest.mark.parametrize("story", STORIES, ids=range(len(STORIES)))
def test_what_stands_at_the_end(story):
    expected, *parts = (each.strip() for each in re.split(r"^(firm|friend)>", story, flags=re.M))
    messages = [each.rpartition(" :: ") for each in parts[1::2]]
    messages = [(title, html_to_text(text) if text.startswith("<") else text) for title, _, text in messages]
    category = Category.PERSON if parts[0] == "friend" else machine_kind(*messages[0])
    assert "; ".join(standing(*map(" :: ".join, messages), category=category)) == expected
