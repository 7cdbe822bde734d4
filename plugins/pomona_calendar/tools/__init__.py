"""The read tools."""

from pomona.api import Tool
from pomona_calendar.tools.availability import find_availability
from pomona_calendar.tools.events import get_event, list_accounts, list_calendars, list_events, search_events

READ_TOOLS = (
    Tool(list_events, agenda=True),
    Tool(search_events),
    Tool(get_event, getter=True),
    Tool(list_calendars),
    Tool(list_accounts),
    Tool(find_availability),
)
