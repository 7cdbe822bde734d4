"""What the store holds (`events`), its two kinds of time (`clock`) and its repeat rules (`rules`)."""

from pomona_calendar.models.events import Availability, Details, Response, Status

__all__ = ["Availability", "Details", "Response", "Status"]
