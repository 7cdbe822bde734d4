import pytest

from pomona.writing.write import OpenWrite
from pomona_calendar.testing import CalendarBuilder


@pytest.fixture
def plugins():
    return ["calendar"]


@pytest.fixture
def store(mac):
    return CalendarBuilder(mac.home)


@pytest.fixture
def listed(client):
    """List a range, and give one field of each event."""

    def field_of_events(field, after, before=None, *, client=client, **arguments):
        result = client.call("apple_calendar_list_events", after=after, before=before or after, limit=200, **arguments)
        assert "degraded" not in result
        return [item[field] for item in result["items"]]

    return field_of_events


@pytest.fixture(params=["America/Los_Angeles", "Asia/Shanghai", "Pacific/Kiritimati"])
def zone(request):
    return request.param


@pytest.fixture
def impatient(monkeypatch):
    """A write looks at the store once, and does not wait for it."""
    monkeypatch.setattr(OpenWrite.settle, "__defaults__", (0,))
