"""Open loops from every app, in the order of their importance, without those that the user dismissed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta

from pomona.api import DateRange, Query, ToolError, fold, words
from pomona_discover.debts import conversations, tasks
from pomona_discover.debts.deadlines import day_of
from pomona_discover.debts.dismissals import Dismissal, Dismissals
from pomona_discover.debts.models import Loop
from pomona_discover.debts.sentences import matter, plain, same_matter
from pomona_discover.naming import Naming
from pomona_discover.settings import DiscoverContext

DEFAULT_DAYS = 30
# What the dates add to a loop's weight. A deadline presses from a few days before it until a week after.
OWED_BY_ME, HAS_DEADLINE, PRESSING = 0.5, 0.3, 0.7
PRESSING_DAYS = range(-7, 4)
A_MONTH_OLD, MAX_MONTHS_COUNTED = -1.0, 1.5
_MINOR_ORDER = (None, "aside", "stranger", "list")


def recent(ctx: DiscoverContext, dates: DateRange) -> DateRange:
    """`dates`, with the usual start if they have none."""
    last_day = (dates.end or ctx.now).date()
    usual = datetime.combine(last_day - timedelta(days=DEFAULT_DAYS), time.min, ctx.zone)
    return DateRange(dates.start or usual, dates.end)


def spoken(ctx: DiscoverContext, wanted: Query) -> list[Loop]:
    """The usual days are read even for a shorter range, so that a loop has the same id and history in both."""
    dates = recent(ctx, wanted.dates)
    starts = (dates.start, recent(ctx, DateRange()).start)
    return conversations.find(ctx, replace(wanted, dates=dates), min(filter(None, starts)))


def noted(ctx: DiscoverContext, naming: Sequence[Naming]) -> list[Loop]:
    """The tasks in notes that name any of these people."""
    dates = recent(ctx, DateRange())
    notes = tasks.notes(ctx, Query(), dates) if naming else []
    texts = zip(notes, ctx.library.texts(notes), strict=True)
    notes = [item for item, text in texts if any(each.found_in(f"{item.title}\n{text}") for each in naming)]
    return [loop for loop in tasks.in_notes(ctx, notes, dates) if any(each.found_in(loop.wording) for each in naming)]


def dismissals(ctx: DiscoverContext) -> Callable[[Loop], Dismissal | None]:
    """If they cannot be read, a list with too much in it serves better than none."""
    try:
        return Dismissals(ctx.data_folder).lookup(ctx.now)
    except ToolError as error:
        ctx.degrade("dismissals", f"{error.message} Dismissed loops are shown as open.", error.hint or "")
        return lambda _: None


def once_each(loops: Sequence[Loop]) -> list[Loop]:
    """A task that repeats another, or that repeats a conversation's loop and names its person, joins that row."""
    kept = [loop for loop in loops if loop.mentions]
    by_person = defaultdict(list)
    for at, loop in enumerate(kept):
        for name in loop.names:
            by_person[loop.owed_by, fold(name).partition(" ")[0]].append((at, matter(plain(loop.quote))))
    by_wording: dict[tuple[str, str], int] = {}
    for task in sorted((loop for loop in loops if not loop.mentions), key=lambda loop: -loop.weight):
        wording, about = fold(task.quote), matter(plain(task.quote))
        same = [
            at
            for name in words(wording)
            for at, said in by_person.get((task.owed_by, name), ())
            if not kept[at].minor and same_matter(about - matter(name), said - matter(name))
        ]
        at = same[0] if same else by_wording.setdefault((task.owed_by, wording), len(kept))
        if at < len(kept) and not task.minor:
            kept[at] = replace(kept[at], also=(*kept[at].also, task.ref), due=kept[at].due or task.due)
        else:
            kept.append(task)
    return kept


def ranked(ctx: DiscoverContext, loops: Iterable[Loop]) -> list[Loop]:
    return sorted(loops, key=lambda loop: (_MINOR_ORDER.index(loop.minor), -_score(ctx, loop)))


def worth_showing(ctx: DiscoverContext, loops: Sequence[Loop]) -> list[Loop]:
    """For a result that is mainly about something else: ranked, and neither dismissed nor minor."""
    hiding = dismissals(ctx)
    return ranked(ctx, (loop for loop in once_each(loops) if not loop.minor and not hiding(loop)))


def _score(ctx: DiscoverContext, loop: Loop) -> float:
    today = ctx.now.date()
    # By whole days, so that the order holds from one page to the next.
    days = max((today - loop.date.astimezone(ctx.zone).date()).days, 0) if loop.date else DEFAULT_DAYS
    score = loop.weight + OWED_BY_ME * (loop.owed_by == "me")
    if loop.due:
        score += HAS_DEADLINE + PRESSING * ((day_of(loop.due) - today).days in PRESSING_DAYS)
    return score + A_MONTH_OLD * min(days / DEFAULT_DAYS, MAX_MONTHS_COUNTED)
