"""A message's bookings, from its body and from its files."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from pomona.api import Booking
from pomona_mail.decoders.bookings import MAX_CALENDAR_BYTES, invitations, marked_up
from pomona_mail.store.content import Content
from pomona_mail.store.files import read_start

MAX_CALENDARS = 8


def bookings_in(content: Content) -> tuple[Booking, ...]:
    mime = content.mime
    calendars = list(mime.calendars)
    numbers = {each.number for each in mime.parts if each.is_calendar}
    for attachment, data in content.files() if numbers else ():
        if data and attachment.id in numbers:
            with suppress(OSError):
                calendars.append(read_start(str(data), MAX_CALENDAR_BYTES) if isinstance(data, Path) else data)
    # Where there are both, the file only repeats the markup, and knows neither its kind nor its code.
    found = list(marked_up(mime.pages, f"{content.subject} {mime.text}")) or invitations(
        calendars[:MAX_CALENDARS], from_me=content.message.from_me
    )
    return tuple(dict.fromkeys(found))
