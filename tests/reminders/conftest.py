from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from pomona_reminders.testing import RemindersBuilder


@pytest.fixture
def plugins():
    return ["reminders"]


@pytest.fixture
def store(mac):
    return RemindersBuilder(mac.home)


@pytest.fixture(params=["America/Los_Angeles", "Asia/Shanghai", "Pacific/Kiritimati"])
def zone(request):
    return ZoneInfo(request.param)


@pytest.fixture
def today(zone):
    return datetime.now(zone).date()


@pytest.fixture
def titles():
    """The titles that a listing gives, or with `query` a search."""

    def listed(client, **arguments):
        tool = "search_reminders" if "query" in arguments else "list_reminders"
        return [item["title"] for item in client.call(f"apple_reminders_{tool}", **arguments)["items"]]

    return listed
