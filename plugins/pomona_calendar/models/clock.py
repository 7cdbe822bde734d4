"""The store's two kinds of time, both in seconds since 2001.

An event with a zone stores an *instant*. A floating or all-day one stores a *wall* time: what the clock shows wherever
the user is, written as if that were UTC.
"""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

DAY = 86_400
FLOATING = "_float"

_EPOCH = datetime(2001, 1, 1, tzinfo=UTC)
_WALL_EPOCH = _EPOCH.replace(tzinfo=None)
_NO_OFFSET = timedelta()
_UNIX_OFFSET = _EPOCH.timestamp()
_EPOCH_DAY = _EPOCH.toordinal()
_FIXED_OFFSET = re.compile(r"(?:GMT|UTC)([+-])(\d\d?):?(\d\d)?")

# Times outside these years are damage. Within them no conversion overflows.
EARLIEST, LATEST = ((date(year, 1, 1).toordinal() - _EPOCH_DAY) * DAY for year in (1000, 9000))


@lru_cache(maxsize=1024)
def zone_named(name: str) -> tzinfo | None:
    """The zone that Calendar calls `name`: an IANA one, or an offset such as GMT+0200."""
    try:
        if fixed := _FIXED_OFFSET.fullmatch(name):
            offset = timedelta(hours=int(fixed[2]), minutes=int(fixed[3] or 0))
            return timezone(-offset if fixed[1] == "-" else offset)
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None


def moment(instant: float, zone: tzinfo = UTC) -> datetime:
    return datetime.fromtimestamp(instant + _UNIX_OFFSET, zone)


def to_wall(instant: float, zone: tzinfo) -> float:
    return instant + (moment(instant, zone).utcoffset() or _NO_OFFSET).total_seconds()


def to_instant(wall: float, zone: tzinfo) -> float:
    """A time that the clocks skip or repeat is read with the offset before the change, as iCalendar has it."""
    return wall - (zone.utcoffset(_WALL_EPOCH + timedelta(seconds=wall)) or _NO_OFFSET).total_seconds()


def day_of(wall: float) -> date:
    return date.fromordinal(ordinal_of(wall))


def ordinal_of(wall: float) -> int:
    return int(wall // DAY) + _EPOCH_DAY


def midnight(ordinal: int) -> int:
    """The wall time at which a day begins."""
    return (ordinal - _EPOCH_DAY) * DAY
