"""When something is due, if its words say."""

from __future__ import annotations

import re
from datetime import date, datetime, timedelta, tzinfo
from functools import lru_cache

from pomona.api import find_dates

KEPT_DEADLINES = 4096

_BY = re.compile(
    r"(?i)(?:\b(?:by|before|until|till|no later than|due(?: on)?|deadline(?: is|:)?)(?: the)? |最[晚迟]|截止[到至]?)$"
)
_BY_AFTER = re.compile(r"[之以]?前")
# "The notes from Tuesday", "Friday's call": the date says which thing, and not when it is wanted.
_WHICH = re.compile(r"(?i)\b(?:from|since|of|last) $")
_WHICH_AFTER = re.compile(r"['’]s|的")


@lru_cache(maxsize=KEPT_DEADLINES)
def deadline(text: str, written: datetime, zone: tzinfo, *, marked_only: bool = False) -> date | None:
    """A date after "by" or the like; failing that, any that was still to come. A period is due on its last day."""
    coming = None
    for found in find_dates(text, written.astimezone(zone)):
        before, after = text[: found.span[0]], text[found.span[1] :]
        when = found.when
        due = (
            when.start
            if found.time_stated
            else (when.end - timedelta(seconds=1) if when.all_day else when.start).date()
        )
        if _BY.search(before) or _BY_AFTER.match(after):
            return due
        if not (marked_only or when.end <= written or _WHICH.search(before) or _WHICH_AFTER.match(after)):
            coming = coming or due
    return coming


def day_of(due: date) -> date:
    return due.date() if isinstance(due, datetime) else due
