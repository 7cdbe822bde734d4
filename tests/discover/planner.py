"""Third-party apps with events and due dates, which keep to the conventions and to nothing else."""

from datetime import UTC, datetime, time, timedelta

from pomona.api import Context, Date, Limit, Page, Participant, Tool

ME = Participant("me@work.example", "Robin Hale")
ADA = Participant("ada@x.example", "Ada Byron")
BOB = Participant("bob@x.example", "Bob Stone")


def day(offset, hour=12):
    return datetime.combine(datetime.now(UTC).date() + timedelta(days=offset), time(hour), UTC)


def list_entries(ctx: Context, after: Date | None = None, before: Date | None = None, limit: Limit = 20) -> Page:
    """What is planned."""
    dates = ctx.dates(after, before)
    rows = [
        {
            "ref": ctx.ref(each.id),
            "title": each.title,
            **each.details,
            "overdue": "open" in each.labels and each.date < ctx.now,
        }
        for each in ctx.source.documents([entry.id for entry in ctx.source.entries()])
        if each.date in dates
    ]
    return ctx.paging(limit, None).slice(rows)


AGENDA = [Tool(list_entries, agenda=True)]


def event(shelf, key, title, start, *people):
    return shelf.put(key, title=title, date=start, people=(ME, *people), details={"start": start})


def task(shelf, key, title, due, *, done=False, **fields):
    return shelf.put(
        key, title=title, date=due, details={"due": due}, labels=frozenset(() if done else ["open"]), **fields
    )


def say(shelf, writer, text, *, to=None, cc=(), thread="t", labels=(), date=None, **fields):
    """Each message comes a second after the one before."""
    to = to or [ADA if writer is ME else ME]
    roles = [("from", [writer]), ("to", to), ("cc", cc)]
    return shelf.put(
        f"m{len(shelf.items)}",
        text,
        people=tuple(person._replace(role=role) for role, people in roles for person in people),
        thread=thread,
        details={"from_me": True} if writer is ME else {},
        labels=frozenset([*labels, *(["sent"] if writer is ME else [])]),
        date=date or day(-2) + timedelta(seconds=len(shelf.items)),
        **fields,
    )
