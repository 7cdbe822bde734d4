"""Following each booking through its notices, so that the last word on it wins."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from pomona.api import BookingKind
from pomona_discover.upcoming import cues
from pomona_discover.upcoming.likeness import has_code, telling_words
from pomona_discover.upcoming.models import JOURNEYS, Leg, News, Notice, Plan, Slot
from pomona_discover.upcoming.notices import is_machine
from pomona_discover.upcoming.prose import DUE

UNMISTAKABLE_CODE_CHARS = 6
MIN_FIRM_NAME_CHARS = 4
ENOUGH_SHARED_WORDS = 2
# A delay is often announced after the time that was promised.
GRACE = timedelta(days=3)


def plans_from(notices: Iterable[Notice]) -> list[Plan]:
    plans: list[Plan] = []
    for notice in sorted(notices, key=lambda each: each.sent.timestamp()):
        same = [plan for plan in plans if _is_surely(plan, notice)] or _likeliest(plans, notice)
        for plan in same:
            plan.codes += [code for code in notice.codes if code not in plan.codes]
        if notice.news in (News.CANCELLED, News.CLOSED):
            plans += _end(same, notice)
        else:
            plans += [_begin(notice, leg) for leg in _amend(same, notice) if notice.is_firm and leg.day_stated]
    return plans


def _begin(notice: Notice, leg: Leg) -> Plan:
    was = notice.replaces if notice.replaces and not notice.replaces.agrees_with(leg.slot) else None
    kind = notice.kind or BookingKind.OTHER
    return Plan(kind=kind, leg=leg, first=notice, latest=notice, codes=list(notice.codes), was=was)


def _end(same: Sequence[Plan], notice: Notice) -> list[Plan]:
    """Returns a cancelled booking that was not known before: the calendar may still have it."""
    if notice.news is News.CLOSED:
        same = [plan for plan in same if plan.kind in (notice.kind, BookingKind.OTHER)]
    days = {leg.slot.day for leg in notice.legs}
    for plan in [plan for plan in same if plan.leg.slot.day in days] or same:
        plan.ended, plan.latest = notice.news, notice
    if same or not notice.is_firm:
        return []
    return [replace(_begin(notice, leg), ended=notice.news) for leg in notice.legs]


def _amend(same: Sequence[Plan], notice: Notice) -> list[Leg]:
    """Returns the legs that are no plan's yet."""
    # The user may pass on a confirmation that is out of date, and people repeat themselves.
    only_repeats = notice.news is News.BOOKED and not notice.structured and not is_machine(notice.item)
    free, moved, new = list(same), [], []
    for leg in notice.legs:
        plan = next((each for each in free if leg.day_stated and each.leg.slot.agrees_with(leg.slot)), None)
        if plan is None:
            moved.append(leg)
            continue
        free.remove(plan)
        revived = plan.ended is News.CANCELLED and not only_repeats and leg.sequence >= plan.leg.sequence
        if revived or (plan.leg.slot.all_day and not leg.slot.all_day and not plan.ended):
            plan.leg, plan.latest, plan.ended = replace(leg, name=leg.name or plan.leg.name), notice, None
    for leg in moved:
        near = (notice.replaces or leg.slot).start
        plan = min(
            (each for each in free if _may_become(each, leg, notice)),
            key=lambda each: (each.leg.name != leg.name, abs(each.leg.slot.start - near)),
            default=None,
        )
        if plan is None:
            new.append(leg)
        elif not only_repeats and leg.sequence >= plan.leg.sequence:
            free.remove(plan)
            was, slot = plan.leg.slot, _completed(leg, plan.leg.slot, notice)
            plan.leg = replace(leg, slot=slot, name=leg.name or plan.leg.name, day_stated=True)
            plan.was, plan.latest, plan.ended = plan.was if slot == was else was, notice, None
    return new


def _may_become(plan: Plan, leg: Leg, notice: Notice) -> bool:
    """One code also covers a flight home, and next month's bill."""
    slot = plan.leg.slot
    if leg.uid:
        return True
    # A hotel's later mail gives the day on which to pay, or by which to choose a meal.
    is_vaguer = leg.slot.all_day and not slot.all_day and not cues.SAME_TIME(notice.text)
    is_aside = notice.kind in DUE or (notice.news is News.BOOKED and is_vaguer)
    if is_aside and notice.kind != plan.kind and plan.kind not in (*DUE, BookingKind.OTHER):
        return False
    if notice.news is News.CHANGED:
        return slot.over + GRACE > notice.sent or plan.kind == BookingKind.DELIVERY
    if slot.over < notice.sent or plan.ended is News.CLOSED:
        return False
    same_leg = notice.structured and plan.leg.name == leg.name and bool(leg.name)
    return plan.kind not in JOURNEYS or same_leg or (slot.day == leg.slot.day and not (leg.name and plan.leg.name))


def _completed(leg: Leg, was: Slot, notice: Notice) -> Slot:
    """A change may give only the new time, only the new day, or only the new end."""
    if leg.is_end:
        return replace(was, end=leg.slot.start, ends_all_day=leg.slot.all_day)
    if not leg.day_stated:
        return Slot(datetime.combine(was.day, leg.slot.start.timetz()))
    if leg.slot.all_day and not was.all_day and cues.SAME_TIME(notice.text):
        return Slot(datetime.combine(leg.slot.day, was.start.timetz()))
    return leg.slot


def _is_surely(plan: Plan, notice: Notice) -> bool:
    if plan.leg.uid and notice.uids:
        return plan.leg.uid in notice.uids
    # One mail can hold several bookings, and name the codes of them all.
    if plan.first.item is notice.item:
        return False
    for code in plan.codes:
        if code in notice.codes or has_code(notice.text, code):
            unmistakable = len(code) >= UNMISTAKABLE_CODE_CHARS or _same_party(plan, notice)
            if _same_kind(plan, notice) or (unmistakable and not (notice.structured and plan.first.structured)):
                return unmistakable or plan.kind == notice.kind
    if plan.leg.slot.all_day or all(leg.slot.start != plan.leg.slot.start for leg in notice.legs):
        return False
    # Nobody has two flights or two tables at one minute, though an agent and an airline each have their code.
    both_coded = bool(plan.codes and notice.codes)
    if both_coded and (notice.news is not News.BOOKED or plan.ended):
        return False
    if plan.kind == notice.kind and plan.kind not in (BookingKind.INVITATION, BookingKind.OTHER, *DUE):
        return True
    # A reminder by text comes from another sender, and in other words.
    shared = telling_words(f"{plan.first.firm} {plan.title}") & telling_words(notice.text)
    return not both_coded and not plan.leg.uid and len(shared) >= ENOUGH_SHARED_WORDS


def _likeliest(plans: Sequence[Plan], notice: Notice) -> list[Plan]:
    """Without a code in common: the one booking of the same sender's that fits. If two fit as well, neither."""
    fitting = [plan for plan in plans if _may_be(plan, notice)]
    if len({id(plan.first) for plan in fitting}) <= 1:
        return fitting
    words = telling_words(notice.text)
    shared = {id(plan.first): len(words & _words_of(plan)) for plan in fitting}
    best, second = sorted(shared.values(), reverse=True)[:2]
    return [plan for plan in fitting if shared[id(plan.first)] == best > second]


def _may_be(plan: Plan, notice: Notice) -> bool:
    if (plan.codes and notice.codes) or (plan.leg.uid and notice.uids) or plan.first.item is notice.item:
        return False
    slot = plan.leg.slot
    if not _same_party(plan, notice) or slot.over + GRACE < notice.sent:
        return False
    named = [notice.replaces] if notice.replaces else []
    if notice.news in (News.BOOKED, News.CANCELLED):
        named = [leg.slot for leg in notice.legs]
    if (named and all(each.day != slot.day for each in named)) or (plan.ended and not named):
        return False
    if notice.news is News.BOOKED:
        return _same_kind(plan, notice) and any(slot.agrees_with(each) for each in named)
    if is_machine(notice.item):
        return _same_kind(plan, notice) and notice.item.category != "newsletter"
    # People cancel and move all sorts of things.
    words = _words_of(plan)
    shared = words & telling_words(f"{notice.item.title} {notice.quote}")
    by_kind = plan.kind == notice.kind and (plan.kind != BookingKind.INVITATION or (bool(shared) and not plan.leg.uid))
    return by_kind or len(shared) >= min(ENOUGH_SHARED_WORDS, len(words) or 1)


def _words_of(plan: Plan) -> set[str]:
    return telling_words(plan.title if plan.leg.uid else f"{plan.title} {plan.leg.quote}")


def _same_kind(plan: Plan, notice: Notice) -> bool:
    return notice.kind in (None, BookingKind.OTHER, plan.kind) or plan.kind == BookingKind.OTHER


def _same_party(plan: Plan, notice: Notice) -> bool:
    """A firm that mailed the booking signs its text message with its name."""
    first, later = plan.first.item, notice.item
    if first.thread and (first.surface, first.thread) == (later.surface, later.thread):
        return True
    booker, writer = plan.first.writer, notice.writer
    if not booker or not writer or "sent" in first.labels:
        return False
    name = plan.first.firm
    signed = is_machine(first) and len(name.encode()) >= MIN_FIRM_NAME_CHARS
    return booker.handle == writer.handle or (signed and name in notice.folded)
