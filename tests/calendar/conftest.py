import pytest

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
