"""The rules on plain text, without an index. All is sent on Monday 3 March 2031, a minute apart."""

from datetime import UTC, date, datetime, timedelta

import pytest

from pomona.api import Category, IndexedItem, Participant
from pomona_discover.upcoming.following import plans_from
from pomona_discover.upcoming.notices import notices_in

SENT = datetime(2031, 3, 3, 10, tzinfo=UTC)


def plans(*texts, category=Category.TRANSACTION):
    notices = []
    for at, written in enumerate(texts):
        title, _, text = written.rpartition(" :: ")
        item = IndexedItem(
            **dict.fromkeys(("revision", "account", "folder", "thread", "url")),
            ref=f"mail:{at}",
            surface="mail",
            title=title,
            date=SENT + timedelta(minutes=at),
            people=(Participant("desk@firm.example", "Firm", "from"),),
            labels=frozenset(),
            details={},
            handle=at,
            category=category,
        )
        notices += notices_in(item, text, UTC)
    return plans_from(notices)


def standing(*texts, category=Category.TRANSACTION):
    """Each booking that stands, as "kind start code"."""
    return [
        " ".join([plan.kind, f"{plan.leg.slot.start:%m-%d %H:%M}".removesuffix(" 00:00"), *plan.codes[:1]])
        for plan in plans(*texts, category=category)
        if not plan.ended
    ]


HOTEL = (
    "Your booking is confirmed at Pine Inn :: Booking number: 48812093\nBooked on March 3, 2031\nCheck-in\n"
    "Friday, April 11, 2031 (from 3:00 PM)\nCheck-out\nSunday, April 13, 2031 (until 11:00 AM)\n"
    "Free cancellation until April 9. If your booking is cancelled after that, you pay one night."
)
RETURN_TRIP = (
    "Your trip to Boston :: Confirmation code: KQZWPL\nFlight 212\nThu, Apr 10\nDeparts 8:05 AM, arrives 4:40 PM\n"
    "Flight 587\nMon, Apr 14\nBoarding 5:30 PM\nDeparts 6:10 PM\nTicket issued March 3. Valid until March 3, 2032."
)
DENTIST = "Bright Dental: your appointment with Dr. Wu is on Mar 12 at 2:30pm. Reply C to cancel."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (HOTEL, ["stay 04-11 15:00 48812093"]),
        (RETURN_TRIP, ["flight 04-10 08:05 KQZWPL", "flight 04-14 18:10 KQZWPL"]),
        (DENTIST, ["appointment 03-12 14:30"]),
        ("Shipped :: Order #112-9984. Ordered March 3. Arriving Thursday by 8pm.", ["delivery 03-06 112-9984"]),
        ("Your bill :: Thank you for your payment of $80. New balance $92.10, due March 24.", ["bill 03-24"]),
        ("Renewal :: Your policy premium of $410 will be charged on 1 April.", ["bill 04-01"]),
        ("You're in :: Table for 4 tomorrow at 7pm. Ref AB129.", ["table 03-04 19:00 AB129"]),
        ("Your tickets :: Order 99182. The Marlows, Sat 15 March. Doors 7pm, show 8pm.", ["ticket 03-15 20:00 99182"]),
        ("【东航】您预订的3月20日MU5101航班08:30起飞，10:45到达，订单号8812345。", ["flight 03-20 08:30 8812345"]),
        ("【市医院】您已成功预约3月7日上午9点半内科门诊，如需取消请提前一天。", ["appointment 03-07 09:30"]),
        ("【顺达】您的快递SF99812预计明天送达。", ["delivery 03-04 SF99812"]),
        ("Your statement :: Payment due date: 04/01/2031.", ["bill 04-01"]),
        ("Your statement :: Payment due date: 04/03/2031.", []),
        ("Your train :: Ref 88123. Fri 4 Apr\nEuston 14:05\nArrives 16:20", ["train 04-04 14:05 88123"]),
        ("Reservation :: Table for two, Friday at 7:30", ["table 03-07 19:30"]),
        ("Nopa: you're confirmed for 4 on Fri 3/7 at 7:00 PM. Reply X to cancel.", ["table 03-07 19:00"]),
        ("出票成功 :: 订座记录 KX82LM，3月20日 CA981 北京—纽约 13:00。", ["flight 03-20 13:00 KX82LM"]),
        ("Skylark: SK 497 SFO-DEN Mar 9 7:55 PM, conf QX9V4D", ["flight 03-09 19:55 QX9V4D"]),
        ("Your electricity account :: Please pay $82.10 by March 20.", ["bill 03-20"]),
        ("Your Sunday evening trip :: Thanks for riding. Total $23.10.", []),
        ("Your appointment :: You missed your appointment on Friday at 3pm.", []),
        ("How was your stay? :: Thanks for staying at Hotel Lux on Saturday.", []),
        ("Your visit :: Thanks for visiting, your next appointment is Friday at 3pm.", ["appointment 03-07 15:00"]),
        ("Hotel sale :: Use code SAVE20 for a stay on March 14.", []),
        ("Flight sale :: Fares from $49 on flights to Denver. Sale ends Friday.", []),
        ("Your receipt :: Order 5512 paid today. Return items by April 2.", []),
        ("Thanks for your stay :: Take 20% off a hotel stay on March 14.", []),
        ("Harbor Bank: your settings were updated on Mar 3, 2031.", []),
        ("Payment received :: We received your payment of $30 today.", []),
        ("Your flight :: Flight 12 on Feb 20 at 9:00 AM earned 500 miles.", []),
    ],
)
def test_what_a_firm_writes(text, expected):
    assert standing(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Booked us a table at Nopa, Friday 7:30pm", ["table 03-07 19:30"]),
        ("Invoice 2044 :: Hi, invoice 2044 for $600 is due on March 17. Thanks!", ["bill 03-17 2044"]),
        ("Should I get a table reserved for Friday 7pm?", []),
        ("my flight lands Friday at 5pm", []),
        ("I'll deliver the report on Thursday", []),
        ("Deal :: See ticket 700132: the position is right as of now, and settles on March 20.", []),
        ("The term sheet will be delivered on Tuesday.", []),
        ("Your booking :: We will answer about your flight within 24 hours.", []),
        ("lunch tomorrow at noon", []),
    ],
)
def test_what_a_person_writes(text, expected):
    assert standing(text, category=Category.PERSON) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Your sofa :: Order 60912 arrives March 12.", ["delivery 03-12 60912"]),
        ("Fibrenet: your technician will arrive March 10 between 1 and 3 PM.", ["appointment 03-10 13:00"]),
        ("Hi, it's Tom from the fair. Are you free for dinner on Friday at 7pm?", []),
        ("Quick intro :: I am in town for a client visit on Friday at 2pm, and have ideas for your team.", []),
    ],
)
def test_a_stranger_may_be_a_small_firm(text, expected):
    assert standing(text, category=Category.STRANGER) == expected


def test_a_later_check_out_moves_only_the_end():
    [plan] = plans(HOTEL, "Booking 48812093 :: Your stay has been extended to April 15.")
    assert plan.leg.slot.shown() == {"start": datetime(2031, 4, 11, 15, tzinfo=UTC), "end": date(2031, 4, 15)}


def test_a_newsletter_books_nothing():
    assert standing("Your table awaits :: Reservation night is Friday at 7pm.", category=Category.NEWSLETTER) == []


@pytest.mark.parametrize(
    ("first", "later", "expected"),
    [
        (HOTEL, "Booking 48812093 :: We have cancelled it, as you asked. Your refund arrives by March 10.", []),
        (HOTEL, "Booking 5550001 cancelled :: Your stay has been cancelled.", ["stay 04-11 15:00 48812093"]),
        (HOTEL, "See you soon :: Booking 48812093, arriving April 11.", ["stay 04-11 15:00 48812093"]),
        (HOTEL, "Booking 48812093 :: We could not charge your card, so it has been cancelled.", []),
        (HOTEL, "Booking 48812093 :: We have refunded the difference in price.", ["stay 04-11 15:00 48812093"]),
        (
            HOTEL,
            "Payment due :: The balance for booking 48812093 is due on March 20.",
            ["stay 04-11 15:00 48812093", "bill 03-20 48812093"],
        ),
        (DENTIST, "Your appointment has been cancelled. Call us to rebook.", []),
        (DENTIST, "Your appointment on Mar 19 has been cancelled.", ["appointment 03-12 14:30"]),
        (DENTIST, "Your appointment was moved from Mar 12 at 2:30pm to Mar 14 at 9am.", ["appointment 03-14 09:00"]),
        (DENTIST, "Your Mar 12 appointment is now at 4pm instead of 2:30pm.", ["appointment 03-12 16:00"]),
        (DENTIST, "Your appointment is rescheduled to 4:15pm.", ["appointment 03-12 16:15"]),
        (DENTIST, "Your visit has moved to March 13, same time.", ["appointment 03-13 14:30"]),
        (
            RETURN_TRIP,
            "Schedule change KQZWPL :: Flight 587 on Apr 14 now departs at 7:25 PM.",
            ["flight 04-10 08:05 KQZWPL", "flight 04-14 19:25 KQZWPL"],
        ),
        (RETURN_TRIP, "KQZWPL: flight 587 on Apr 14 is cancelled.", ["flight 04-10 08:05 KQZWPL"]),
        (
            RETURN_TRIP,
            "KQZWPL :: Your flight on Apr 10 was cancelled. We have rebooked you on Apr 11 at 6:00 AM.",
            ["flight 04-11 06:00 KQZWPL", "flight 04-14 18:10 KQZWPL"],
        ),
        ("Order 7712 :: Your parcel arrives Friday.", "Delivered :: Order 7712 was delivered today.", []),
        ("Your bill :: $92.10 is due March 24.", "Thanks :: We received your payment of $92.10.", []),
        (
            "您已购3月20日G7次，14:00开，订单E5512。",
            "订单E5512已改签为3月21日G9次，15:00开。",
            ["train 03-21 15:00 E5512"],
        ),
        ("预订成功 :: 确认号55502，3月20日入住。", "您的订单55502已取消。", []),
    ],
)
def test_the_last_word_wins(first, later, expected):
    assert standing(first, later) == expected


def test_a_friend_who_cancels_something_else_cancels_no_table():
    booked = "Booked us a table at Nopa, Friday 7:30pm"
    assert standing(booked, "yoga on Friday is cancelled", category=Category.PERSON) == ["table 03-07 19:30"]
    assert standing(booked, "sorry, I had to cancel dinner", category=Category.PERSON) == []
