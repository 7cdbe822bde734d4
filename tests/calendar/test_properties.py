"""Random calendars, held against `recurring-ical-events`. POMONA_SOAK multiplies the number of seeds."""

import os
import random
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import icalendar
import pytest
import recurring_ical_events
from dateutil.rrule import rrulestr

from pomona_calendar.testing import Every

SEEDS = range(4 * int(os.environ.get("POMONA_SOAK", "1")))
YEAR = 2024  # in the past, since free time in a range that is under way depends on the clock
VIEWERS = ["America/Los_Angeles", "Asia/Shanghai", "Pacific/Kiritimati", "Europe/London"]
ZONES = [*VIEWERS, "Australia/Lord_Howe", "Asia/Kathmandu", "America/Santiago"]
WEEKDAYS = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]
APPLE_KEYS = {"BYDAY": "D", "BYMONTHDAY": "M", "BYMONTH": "O", "BYSETPOS": "S"}


def random_parts(dice, frequency):
    some_days = dice.sample(WEEKDAYS, dice.randint(2, 4))
    nth_day = [f"{dice.choice([1, 2, 4, 5, -1, -2]):+}{dice.choice(WEEKDAYS)}"]
    month_days = [dice.randint(1, 28), dice.choice([29, 30, 31, -1, -3])]
    months = dice.sample(range(1, 13), dice.randint(1, 3))
    position = [dice.choice([1, 2, -1])]
    choices = {
        "DAILY": [{"BYDAY": some_days}, {"BYMONTH": months}],
        "WEEKLY": [{"BYDAY": some_days}, {"BYDAY": some_days, "BYMONTH": months}],
        "MONTHLY": [{"BYDAY": nth_day}, {"BYMONTHDAY": month_days}, {"BYDAY": some_days, "BYSETPOS": position}],
        "YEARLY": [{"BYMONTH": months}, {"BYDAY": nth_day, "BYMONTH": months}, {"BYDAY": nth_day}],
    }
    return dice.choice([{}, *choices[frequency]])


def add_random_series(dice, store, ical, title):
    """Write one series both ways."""
    frequency, interval = dice.choice(["DAILY", "WEEKLY", "WEEKLY", "MONTHLY", "YEARLY"]), dice.choice([1, 1, 2, 3, 5])
    parts = random_parts(dice, frequency)
    rule = icalendar.vRecur({"FREQ": frequency, "INTERVAL": interval, **parts})
    seed = datetime.combine(date(YEAR - 2, 6, 1) + timedelta(dice.randrange(700)), time(dice.randint(3, 22), 30))
    # iCalendar leaves a series undefined whose start is not on its rule.
    walls = list(rrulestr(rule.to_ical().decode(), dtstart=seed).xafter(seed, 400, inc=True)) or [seed]
    kind = dice.choice(["all day", "floating", *ZONES])

    def written(wall):
        return wall.date() if kind == "all day" else wall if kind == "floating" else wall.replace(tzinfo=ZoneInfo(kind))

    length = timedelta(days=dice.randint(1, 3)) if kind == "all day" else timedelta(minutes=dice.choice([15, 45, 80]))
    to_last = length - timedelta(days=kind == "all day")
    count, until = dice.choice([(0, None), (0, None), (dice.randint(1, 90), None), (0, written(dice.choice(walls)))])
    if count:
        rule["COUNT"] = count
    elif until:
        rule["UNTIL"] = until.astimezone(UTC) if kind in ZONES else until
    specifier = ";".join(
        f"{APPLE_KEYS[key]}={','.join(f'0{each}' if each in WEEKDAYS else str(each) for each in values)}"
        for key, values in parts.items()
    )
    start = written(walls[0])
    ref = store.add_event(title, start, start + to_last, repeat=Every(frequency, interval, specifier, count, until))
    master = icalendar.Event.new(uid=title, summary=title, start=start, end=start + length)
    master.add("RRULE", rule)
    ical.add_component(master)
    real = [wall for wall in walls[: count or None] if wall.year == YEAR and (not until or written(wall) <= until)]
    for wall in dice.sample(real, min(len(real), 4)):
        if dice.random() < 0.5:
            store.skip(ref, written(wall))
            master.add("EXDATE", written(wall))
        else:
            moved = written(wall + timedelta(days=dice.randint(-40, 40)))
            store.detach(ref, written(wall), moved, moved + to_last, title=f"{title} moved", unique_identifier=None)
            change = icalendar.Event.new(uid=title, summary=f"{title} moved", start=moved, end=moved + length)
            change.add("RECURRENCE-ID", written(wall))
            ical.add_component(change)


def instant(when, viewer):
    moment = when if isinstance(when, datetime) else datetime.combine(when, time.min)
    return (moment if moment.tzinfo else moment.replace(tzinfo=viewer)).astimezone(UTC)


def random_calendar(seed, mac, store, series):
    """A client, a range as its arguments, and the library's (title, start, end, all day) for that range."""
    dice, ical, viewer = random.Random(seed), icalendar.Calendar(), ZoneInfo(VIEWERS[seed % len(VIEWERS)])
    with store:
        for number in range(series):
            add_random_series(dice, store, ical, f"Series {number}")
    first = date(YEAR, 1, 1) + timedelta(dice.randrange(330))
    last, margin = first + timedelta(days=120), timedelta(days=5)
    low, high = instant(first, viewer), instant(last + timedelta(days=1), viewer)
    events = [
        (str(each["SUMMARY"]), instant(each.start, viewer), instant(each.end, viewer), type(each.start) is date)
        for each in recurring_ical_events.of(ical).between(first - margin, last + margin)
    ]
    client = mac.client(TZ=viewer.key, APPLE_CALENDAR_MAX_RESULTS="5000")
    mac.configure("[calendar]\nmax_results = 5000")
    arguments = {"after": str(first), "before": str(last), "limit": 5000}
    return client, viewer, arguments, [event for event in events if event[1] < high and event[2] > low]


@pytest.mark.parametrize("seed", SEEDS)
def test_expansion_agrees_with_an_independent_library(mac, store, seed):
    client, viewer, arguments, events = random_calendar(seed, mac, store, series=40)
    result = client.call("apple_calendar_list_events", **arguments)
    assert not result.keys() & {"truncated", "degraded"}
    found = []
    for item in result["items"]:
        start, end = datetime.fromisoformat(item["start"]), datetime.fromisoformat(item["end"])
        end += timedelta(days=item["all_day"])
        found.append((item["title"].split()[1], instant(start, viewer), instant(end, viewer), item["all_day"]))
    assert len(events) > 50
    # A set, since an occurrence that is moved onto another of its series is the same meeting twice.
    assert sorted(found) == sorted({(title.split()[1], *rest) for title, *rest in events})


@pytest.mark.parametrize("seed", SEEDS)
def test_slots_are_exactly_the_free_time(mac, store, seed):
    client, viewer, arguments, events = random_calendar(seed, mac, store, series=20)
    all_day_busy = seed % 3 == 0
    result = client.call(
        "apple_calendar_find_availability",
        duration_minutes=1,
        granularity_minutes=1,
        day_start="00:00",
        day_end="24:00",
        weekdays="mon-sun",
        all_day_busy=all_day_busy,
        **arguments,
    )
    low, high = (instant(datetime.fromisoformat(result["range"][edge]), viewer) for edge in ("after", "before"))

    def minutes(start, end):
        return set(range(-int(-start.timestamp() // 60), int(end.timestamp() // 60)))

    free = minutes(low, high).difference(*(minutes(*each[1:3]) for each in events if all_day_busy or not each[3]))
    slots = [minutes(*(datetime.fromisoformat(slot[edge]) for edge in ("start", "end"))) for slot in result["items"]]
    assert sum(map(len, slots)) == len(free)
    assert set().union(*slots) == free
