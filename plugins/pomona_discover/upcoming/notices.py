"""What one mail or message says about a booking: by its data if it has any, and else by its words."""

from __future__ import annotations

from collections import defaultdict
from datetime import datetime, tzinfo

from pomona.api import DATED_OPENING_CHARS, Booking, BookingKind, Category, IndexedItem, excerpt
from pomona_discover.showing import author
from pomona_discover.upcoming import cues
from pomona_discover.upcoming.models import JOURNEYS, Leg, News, Notice, Slot
from pomona_discover.upcoming.prose import DUE, QUOTE_CHARS, Prose

MAX_CODES = 4
SHORT_TEXT_CHARS = 320
LETTERS_IN_A_LOCATOR = 6
TITLE_WEIGHT, MAX_TEXT_WEIGHT = 3, 3
HINT_WEIGHT = 0.8
TIE_BREAK = 0.1
# These words occur in bookings of every kind.
WEAK_KINDS = {BookingKind.TICKET: 0.45, BookingKind.OTHER: 0.1}


def is_machine(item: IndexedItem) -> bool:
    return item.category.is_machine if item.category else "automated" in item.labels


def may_amend(item: IndexedItem, text: str) -> bool:
    """A quick test, for a sender's other messages."""
    words = f"{item.title}\n{text[:DATED_OPENING_CHARS]}"
    news = (cues.CANCELLED, cues.CANCELLED_IN_A_TITLE, cues.CHANGED, cues.REFUNDED, *cues.CLOSED.values())
    return bool(item.bookings) or any(cue(words) for cue in news)


def notices_in(item: IndexedItem, text: str, zone: tzinfo) -> list[Notice]:
    if item.date is None or "draft" in item.labels:
        return []
    sent = item.date.astimezone(zone)
    prose = Prose(f"{item.title}\n{text[:DATED_OPENING_CHARS]}", sent)
    bookings = item.bookings
    if item.category == Category.NEWSLETTER:  # a webinar's calendar file is an offer too
        bookings = tuple(each for each in bookings if each.kind != BookingKind.INVITATION)
    if stated := [each for each in bookings if each.start or each.cancelled or each.closed]:
        return _from_data(item, sent, prose, stated, zone)
    if item.category == Category.LIST or not text + item.title:
        return []
    return _from_words(item, sent, prose, bookings[0].kind if bookings else None)


def _from_data(item: IndexedItem, sent: datetime, prose: Prose, bookings: list[Booking], zone: tzinfo) -> list[Notice]:
    # Some senders put the markup of the confirmation into the cancellation.
    called_off = Prose(item.title, sent).says(cues.CANCELLED) and not cues.REBOOKED(prose.text)
    standing = News.CHANGED if prose.says(cues.CHANGED) else News.BOOKED
    groups = defaultdict(list)
    for each in bookings:
        news = News.CANCELLED if each.cancelled or (called_off and not each.uid) else standing
        groups[News.CLOSED if each.closed else news, each.kind, each.code, each.uid].append(each)
    found = []
    for (news, kind, code, uid), group in groups.items():
        slots = [(each, Slot.of(each.start, each.end, zone)) for each in group if each.start]
        legs = {slot: Leg(slot, prose.quote_for(slot), each.title, uid, each.sequence) for each, slot in slots}
        written = _codes(prose) if not uid and len(groups) == 1 else ()
        found.append(
            Notice(
                item=item,
                sent=sent,
                text=prose.text,
                news=news,
                kind=kind,
                quote=prose.says(cues.CANCELLED) or excerpt(prose.text, size=QUOTE_CHARS),
                codes=tuple(dict.fromkeys(filter(None, (code, *written)))),
                uids=frozenset([uid] if uid else ()),
                legs=tuple(legs.values()),
                structured=True,
            )
        )
    return found


def _from_words(item: IndexedItem, sent: datetime, prose: Prose, kind: BookingKind | None) -> list[Notice]:
    kinds = [kind] if kind else _kinds(item, prose.text)
    # No list of words knows every trade, so a firm's coming day needs no kind. Nor does a friend's short "all booked".
    if is_machine(item) or item.category == Category.STRANGER or (_is_short(item, prose) and cues.MADE(prose.text)):
        kinds.append(BookingKind.OTHER)
    kind = kinds[0] if kinds else None
    news, quote = _news(item, prose, kind)
    if news is News.BOOKED and (kind is None or cues.REFUND(item.title)):
        return []
    legs, replaces = prose.change(kind) if news is News.CHANGED else (prose.legs(kind), None)
    for other in kinds[1:]:
        if not legs and kind in DUE and news is News.BOOKED:  # the receipt for a booking
            kind, legs = other, prose.legs(other)
    if news is News.CLOSED and legs and kind == BookingKind.BILL and legs[0].slot.day > sent.date():
        news = News.BOOKED  # a statement thanks for the last payment, and asks for the next
    if not legs and news in (News.BOOKED, News.CHANGED):
        return []
    codes = _codes(prose)
    is_firm = bool(kind and legs and _is_firm(item, prose, kind, legs[0], bool(codes)))
    return [
        Notice(
            item=item,
            sent=sent,
            text=prose.text,
            news=news,
            kind=kind,
            quote=quote,
            codes=codes,
            legs=tuple(legs),
            replaces=replaces,
            is_firm=is_firm,
        )
    ]


def _kinds(item: IndexedItem, text: str) -> list[BookingKind]:
    """The likeliest first."""
    writer = author(item)
    firm = writer.name if writer and is_machine(item) else ""
    scores = {}
    for kind, cue in cues.KINDS.items():
        if words := {each.lower() for each in cue.regex.findall(f"{text}\n{firm}")}:
            scores[kind] = (min(len(words), MAX_TEXT_WEIGHT) + TITLE_WEIGHT * cue(item.title)) * WEAK_KINDS.get(kind, 1)
    if BookingKind.INVITATION in scores and not is_machine(item):
        scores[BookingKind.INVITATION] += TIE_BREAK  # a wedding is at a hotel, and has a dinner
    if BookingKind.TICKET in scores and not scores.keys().isdisjoint(JOURNEYS) and not cues.A_SHOW(text):
        scores[BookingKind.TICKET] = 0
    scores |= {kind: HINT_WEIGHT for kind, cue in cues.HINTS.items() if kind not in scores and cue(text)}
    if BookingKind.DELIVERY in scores and not cues.BESIDE[BookingKind.DELIVERY](text):
        scores[BookingKind.DELIVERY] = 0  # tickets are ordered too
    return sorted(scores, key=lambda kind: -scores[kind])


def _news(item: IndexedItem, prose: Prose, kind: BookingKind | None) -> tuple[News, str]:
    cancelled = prose.says(cues.CANCELLED) or (item.title if cues.CANCELLED_IN_A_TITLE(item.title) else "")
    rebooked = prose.replacement or (prose.says(cues.REBOOKED) and any(each.is_new for each in prose.mentions))
    if cancelled and not rebooked:
        return News.CANCELLED, cancelled
    if kind in cues.CLOSED and (closed := prose.says(cues.CLOSED[kind])):
        return News.CLOSED, closed
    changed = prose.says(cues.CHANGED) or cancelled
    if not changed and is_machine(item) and not cues.A_PART(prose.text) and (paid := prose.says(cues.REFUNDED)):
        return News.CANCELLED, paid
    return News.CHANGED if changed else News.BOOKED, changed


def _is_short(item: IndexedItem, prose: Prose) -> bool:
    return not item.title and len(prose.text) <= SHORT_TEXT_CHARS


def _is_firm(item: IndexedItem, prose: Prose, kind: BookingKind, leg: Leg, has_code: bool) -> bool:
    """A firm's coming day counts unless something speaks against it. A person's needs words that speak for it."""
    text, heart, is_short = prose.text, f"{item.title}\n{leg.quote}", _is_short(item, prose)
    # An offer has a code too, which it calls just that.
    has_code = has_code and not cues.OFFER_CODE(text)
    if item.category == Category.NEWSLETTER or (cues.OFFER(heart) and not has_code):
        return False
    # A small firm writes from an ordinary address or number, but in a firm's manner.
    is_formal = has_code or is_short or cues.ADDRESSED(item.title)
    if is_machine(item) or (item.category == Category.STRANGER and is_formal and not cues.UNDECIDED(leg.quote)):
        if not has_code and kind not in DUE and cues.OFFER(text) and not cues.MADE_BY_A_MACHINE(text):
            return False
        if has_code or item.category == Category.TRANSACTION or (is_machine(item) and not item.title):
            return True
        is_exact = kind in DUE or not leg.slot.all_day
        return cues.MADE_BY_A_MACHINE(text if is_short else heart) or (is_exact and cues.YOURS(text))
    if "sent" in item.labels and "forward" not in item.labels and kind in (*DUE, BookingKind.INVITATION):
        return False  # it is somebody else's to pay, to receive or to answer
    asking = cues.AFTERTHOUGHT.regex.match(leg.quote)
    if cues.UNDECIDED(asking["statement"] if asking else leg.quote):
        return False
    is_one_thought = is_short and not cues.UNDECIDED(text)
    return cues.MADE(text if has_code or is_one_thought or kind == BookingKind.INVITATION else heart)


def _codes(prose: Prose) -> tuple[str, ...]:
    """Those with a label such as "confirmation" first."""
    years = {str(prose.sent.year + step) for step in (0, 1)}
    dates = [range(*each.found.span) for each in prose.mentions]
    found = [
        match
        for match in cues.CODE.regex.finditer(prose.text)
        if not any(match.start("code") in span for span in dates)
        and match["code"] not in years
        and (any(map(str.isdecimal, match["code"])) or (match["sure"] and len(match["code"]) == LETTERS_IN_A_LOCATOR))
    ]
    found.sort(key=lambda match: not match["sure"])
    return tuple(dict.fromkeys(match["code"] for match in found))[:MAX_CODES]
