"""`apple_person`."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import timedelta

from pomona.api import DateRange, Hit, IndexedItem, Limit, Name, Person, Query, ToolError, excerpt, split_ref
from pomona_discover.debts import finding
from pomona_discover.gathering.timeline import in_date_order
from pomona_discover.naming import Naming
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import heading, is_web_page, row, spoken_surfaces

DEFAULT_PER_APP = 4
LOOPS_PER_LIMIT = 2
COMING_DAYS = 90
# Of the items that hold a name's letters, only some name the person.
LOOKED_AT = 200


def person(ctx: DiscoverContext, person: Name, limit: Limit | None = None) -> dict[str, object]:
    """One person (name, address or number): their card, last mails and chats, open loops, coming meetings, and the
    notes and reminders that name them. `limit` is for each app."""
    who, naming = Naming.of(ctx, person)
    count = ctx.paging(limit, None, DEFAULT_PER_APP).limit
    ctx.library.version(Query(), vectors=False)  # reports the apps that cannot be read
    cut = set()
    exchanges: list[Hit] = []
    meetings: list[Hit] = []
    mentions: list[tuple[IndexedItem, str]] = []
    spoken = spoken_surfaces(ctx)
    for surface in ctx.surfaces:
        if who.ref and split_ref(who.ref)[0] == surface:
            continue
        if surface in spoken:
            found = ctx.search(Query(person=person, surfaces=[surface]), count + 1)
            exchanges += found[:count]
            cut |= {"exchanges"} if len(found) > count else set()
            continue
        found = _coming(ctx, surface, person, naming) if surface in ctx.agenda_tools else []
        meetings += found[:count]
        cut |= {"meetings"} if len(found) > count else set()
        named = [each for each in _mentions(ctx, surface, person, naming) if "start" not in each[0].details]
        mentions += named[:count]
        cut |= {"mentions"} if len(named) > count else set()
    loops = finding.worth_showing(ctx, [*finding.spoken(ctx, Query(person=person)), *finding.noted(ctx, [naming])])
    # In a group, the person also hears what others ask.
    loops = [
        loop for loop in loops if not loop.people or any(who.matches(each.handle, each.name) for each in loop.people)
    ]
    cut |= {"open_loops"} if len(loops) > LOOPS_PER_LIMIT * count else set()
    return {
        "card": _card(ctx, who),
        "open_loops": [loop.row() for loop in loops[: LOOPS_PER_LIMIT * count]] or None,
        "exchanges": [row(hit) for hit in in_date_order(exchanges)],
        "meetings": [row(hit) for hit in in_date_order(meetings, oldest_first=True)],
        "meetings_until": (ctx.now + timedelta(days=COMING_DAYS)).date().isoformat() if ctx.agenda_tools else None,
        "mentions": [{**heading(ctx, item), **item.details, "snippet": snippet or None} for item, snippet in mentions],
        "truncated": bool(cut) or None,
        "more_in": sorted(cut) or None,
    }


def _card(ctx: DiscoverContext, who: Person) -> dict[str, object] | None:
    if not who.ref:
        return None
    try:
        card: dict[str, object] = ctx.call("apple_get", refs=[who.ref])["items"][0]
    except (ToolError, IndexError):  # a directory need not have readable cards
        return {"ref": who.ref, "title": who.name}
    return card


def _coming(ctx: DiscoverContext, surface: str, person: str, naming: Naming) -> list[Hit]:
    """Meetings that they are invited to, or that name them: "Lunch with Priya" has no attendees."""
    dates = DateRange(ctx.now, ctx.now + timedelta(days=COMING_DAYS))
    invited = ctx.search(Query(surfaces=[surface], dates=dates, oldest_first=True, person=person), LOOKED_AT)
    named = ctx.search(Query(surfaces=[surface], dates=dates, oldest_first=True, literal=naming.shortest), LOOKED_AT)
    hits = invited + [hit for hit in named if naming.found_in(f"{hit.title}\n{hit.passage}")]
    attended = [hit for hit in hits if not hit.details.get("cancelled") and not hit.details.get("declined")]
    scheduled = {hit.ref: hit for hit in reversed(attended) if "start" in hit.details}
    return in_date_order(list(scheduled.values()), oldest_first=True)


def _mentions(ctx: DiscoverContext, surface: str, person: str, naming: Naming) -> Sequence[tuple[IndexedItem, str]]:
    """Open tasks first, then the newest."""
    library = ctx.library
    shared = {item.ref: item for item in library.items(Query(surfaces=[surface], person=person), LOOKED_AT)}
    holding = library.items(Query(surfaces=[surface], literal=naming.shortest), LOOKED_AT)
    items = list(library.current([*shared, *(item.ref for item in holding)]).values())
    found = [
        (item, excerpt(text, naming.shortest))
        for item, text in zip(items, library.texts(items), strict=True)
        # A web page that has their first name is about somebody else.
        if item.ref in shared
        or (Naming(naming.full, None) if is_web_page(item) else naming).found_in(f"{item.title}\n{text}")
    ]
    return sorted(found, key=lambda each: "open" not in each[0].labels)
