from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from pomona.api import ToolError, find_dates, parse_range, parse_when

NOW = datetime(2026, 10, 28, 10, 30, tzinfo=ZoneInfo("America/New_York"))  # a Wednesday; the clocks go back on Sunday


def shown(when):
    """A moment, a day, or the first and last of a period. This year is left out."""
    if when.all_day:
        ends = [f"{when.start:%F}", f"{when.end - timedelta(days=1):%F}"]
    else:
        ends = [f"{when.start:%F %R}", f"{when.end:%F %R}"]
    return "..".join(dict.fromkeys(ends)).replace("2026-", "")


def table(rows):
    return [tuple(cell.strip() for cell in row.split("|")) for row in rows.strip().splitlines()]


# The words, what they mean when searching, and when scheduling if that differs.
MEANINGS = table("""
    Dec 5th | 2025-12-05 | 12-05
    5 December | 2025-12-05 | 12-05
    the 5th of Dec. 2026 | 12-05
    ２０２６／１２／５ | 12-05
    12/25/2026 | 12-25
    25.12.2026 | 12-25
    Fri 25 Dec | 12-25
    Fri 23 Oct | 10-23
    29 Feb | 2024-02-29 | 2028-02-29
    --12-25 | 2025-12-25 | 12-25
    5 Dec 2026, at 14:00 | 12-05 14:00
    Dec 5, 2026, 3:00\u202fPM | 12-05 15:00
    Sat, 5 Dec 2026 14:00:00 +0100 | 12-05 08:00
    sept | 09-01..09-30 | 2027-09-01..2027-09-30
    in march | 03-01..03-31 | 2027-03-01..2027-03-31
    last October | 2025-10-01..2025-10-31
    Q3 | 07-01..09-30 | 2027-07-01..2027-09-30
    Q3 2025 | 2025-07-01..2025-09-30
    last quarter | 07-01..09-30
    2025 | 2025-01-01..2025-12-31
    this friday | 10-30
    this monday | 10-26 | 11-02
    tuesday next week | 11-03
    this weekend | 10-31..11-01
    next weekend | 11-07..11-08
    this morning | 10-28 00:00..10-28 12:00
    tonight | 10-28 17:00..10-29 06:00
    tonight at 8 | 10-28 20:00
    noon | 10-28 12:00
    9 a.m. | 10-28 09:00 | 10-29 09:00
    5pm tomorrow | 10-29 17:00
    tomorrow at noon | 10-29 12:00
    friday midnight | 10-24 00:00 | 10-31 00:00
    tuesday 2pm ET | 10-27 14:00 | 11-03 14:00
    9.30am PST | 10-28 12:30
    tomorrow 14:00 CET | 10-29 09:00
    tomorrow 9am Europe/London | 10-29 05:00
    eod | 10-28
    eod friday | 10-23 | 10-30
    end of month | 10-31
    end of next week | 11-08
    end of Q4 | 12-31
    last 7 days | 10-21..10-28
    past 2 weeks | 10-14..10-28
    last 24 hours | 10-27 10:30..10-28 10:30
    two days ago | 10-26
    twenty-one days ago | 10-07
    in 1 hour 30 minutes | 10-28 12:00
    20261205 3pm | 12-05 15:00
    05-Dec-26 | 12-05
    a week ago | 10-21
    in 3 days | 10-31
    in 3 days at 5pm | 10-31 17:00
    in an hour | 10-28 11:30
    in half an hour | 10-28 11:00
    -6M | 04-28 10:30
    -6mo | 04-28 10:30
    -6m | 10-28 10:24
    上周 | 10-19..10-25
    下周五下午3点 | 11-06 15:00
    下週五下午三點半 | 11-06 15:30
    上个月 | 09-01..09-30
    前天 | 10-26
    三天后 | 10-31
    明晚八点 | 10-29 20:00
    去年十二月 | 2025-12-01..2025-12-31
    最近7天 | 10-21..10-28
""")


@pytest.mark.parametrize("row", MEANINGS, ids=lambda row: row[0])
def test_a_date_is_read_for_searching_and_for_scheduling(row):
    assert [shown(parse_when(row[0], NOW, past=past)) for past in (True, False)] == [row[1], row[-1]]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("01/02/2026", "could be the month"),
        ("Thu 25 Dec 2026", "is a Friday"),
        ("Mon 5 Jan", "is a Tuesday"),
        ("2026年12月25日 周四", "is a Friday"),
        ("31 Feb", "no such day"),
        ("tomorrow at 5", "morning or in the evening"),
        ("3pm IST", "one time zone"),
        *((text, "as a date") for text in ("Mark", "5", "asap", "friday maybe", "next week 3pm", "13月", "", "Q5")),
    ],
)
def test_nothing_is_guessed(text, reason):
    with pytest.raises(ToolError, match=reason):
        parse_when(text, NOW)


@pytest.mark.parametrize("past", [True, False])
@pytest.mark.parametrize(
    ("after", "before", "start", "hours"),
    [
        ("3 days ago", "3 days ago", "10-25", 24),
        ("this weekend", "this weekend", "10-31", 49),
        ("Oct 27", "Oct 29", "10-27", 72),
        ("yesterday 2pm", "5pm", "10-27", 3),
        ("9am", "5pm", "10-28", 8),
        ("since yesterday", "today", "10-27", 48),
    ],
)
def test_two_bounds_are_read_together(after, before, start, hours, past):
    dates = parse_range(after, before, NOW, past=past)
    low, high = dates.unix()
    assert (f"{dates.start:%F}", high - low) == (f"2026-{start}", hours * 3600)


@pytest.mark.parametrize("past", [True, False])
def test_swapped_days_are_not_most_of_a_year(past):
    with pytest.raises(ToolError, match="not earlier"):
        parse_range("Oct 10", "Oct 5", NOW, past=past)


def test_a_time_with_minutes_is_on_the_24_hour_clock_as_it_was_in_the_release():
    texts = ("tomorrow 3:30", "tomorrow 03:30", "tomorrow 3:30am", "tomorrow morning 3:30", "tomorrow 3h30")
    assert {shown(parse_when(text, NOW)) for text in texts} == {"10-29 03:30"}


def test_tonight_is_never_scheduled_in_the_past():
    assert [parse_when("tonight", NOW.replace(hour=hour)).moment.hour for hour in (10, 21)] == [20, 22]


@pytest.mark.parametrize(
    ("text", "words", "meaning"),
    table("""
        İ: what did we decide last March? | last March | 03-01..03-31
        the call on 29 Dec | 29 Dec | 12-29
        上周的会议 | 上周 | 10-19..10-25
        Please sign by Friday. At 5 we close | Friday | 10-30
        请在周五之前回复 | 周五 | 10-30
        see you sat 7pm | sat 7pm | 10-31 19:00
        by the end of the week | the end of the week | 10-30
        Departs Fri 8 Jan 2027, 07:45 from JFK | Fri 8 Jan 2027, 07:45 | 2027-01-08 07:45
        Table for 2 on January 8 at 7:30 PM. | January 8 at 7:30 PM | 2027-01-08 19:30
        Jan 8, 7:30–9:30 PM | Jan 8, 7:30–9:30 PM | 2027-01-08 19:30
        时间：1月8日 19:30 | 1月8日 19:30 | 2027-01-08 19:30
        Your stay, 8–11 Jan | 8–11 Jan | 2027-01-08..2027-01-11
        Stay 28 Dec – 3 Jan 2028 | 28 Dec – 3 Jan 2028 | 2027-12-28..2028-01-03
        your letter of Sept 20th | Sept 20th | 09-20
        a table for the 16th at 1pm | the 16th at 1pm | 11-16 13:00
        the dentist is the 3rd, 9:30am | the 3rd, 9:30am | 11-03 09:30
        we moved it to the 16th. | the 16th | 11-16
        a week from today, then | a week from today | 11-04
        明天一点都不忙 | 明天 | 10-29
    """),
)
def test_a_date_is_found_in_prose(text, words, meaning):
    assert [(text[slice(*each.span)], shown(each.when)) for each in find_dates(text, NOW)] == [(words, meaning)]


@pytest.mark.parametrize(
    "text",
    [
        *("may I", "march on", "sat down", "on sun cream", "Mark", "5 people", "1/2 cup", "$12.50", "asap", "now"),
        *("booked for the 3rd time", "we loved the 2nd night", "take the lift to the 5th.", "the 40th, at last"),
        *("this may be", "5 may be enough", "ask April", "version 2024.1.15", "v1.13.2026", "order 2026-12-05"),
        *("#2026-1205", "+1 415-555-2026", "John 3:16", "open 24/7", "on the 5th floor", "Black Friday", "in 3D"),
        *(
            "01/02/2026",
            "Thu 25 Dec 2026 at 2pm",
            "https://example.com/2026/12/05/",
            "目前天气不错",
            "一周一次",
            "5号线",
        ),
    ],
)
def test_what_is_no_date_is_not_found(text):
    assert find_dates(text, NOW) == []


def test_a_found_date_says_what_was_stated():
    found = find_dates("8 Jan 2027, 07:45; then 9 Jan; tonight; or by 5pm", NOW)
    assert [(each.year_stated, each.day_stated, each.time_stated) for each in found] == [
        (True, True, True),
        (False, True, False),
        (False, True, False),
        (False, False, True),
    ]
