"""Times as Apple's stores keep them."""

from __future__ import annotations

from datetime import UTC, datetime

APPLE_EPOCH = datetime(2001, 1, 1, tzinfo=UTC)
# Far wider than real use, and narrow enough that no zone conversion or day arithmetic overflows.
YEARS = range(1000, 9000)


def from_apple_time(seconds: object) -> datetime | None:
    """A stored count of seconds since 2001 as a time; None for NULL or nonsense."""
    return from_unix_time(seconds + APPLE_EPOCH.timestamp()) if isinstance(seconds, int | float) else None


def from_unix_time(seconds: object) -> datetime | None:
    """A stored count of seconds since 1970 as a time; None for NULL or nonsense."""
    if not isinstance(seconds, int | float):
        return None
    try:
        moment = datetime.fromtimestamp(seconds, UTC)
    except (ValueError, OverflowError, OSError):
        return None
    return moment if moment.year in YEARS else None


def to_apple_time(moment: datetime) -> float:
    """Seconds since the start of 2001 in UTC, as Apple's stores keep a time."""
    return (moment - APPLE_EPOCH).total_seconds()
