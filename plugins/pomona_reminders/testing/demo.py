"""Robin's reminders on the sample Mac. They are in demo.toml."""

from __future__ import annotations

from contextlib import ExitStack

from pomona.testing import CAST, Demo
from pomona_reminders.testing.builder import RemindersBuilder


def build(demo: Demo) -> list[str]:
    """Write the stores, and return searches that show them off."""
    story = demo.story(__file__)
    refs: dict[str, str] = {}
    with ExitStack() as stack:
        stores = {name: stack.enter_context(RemindersBuilder(demo.home, name)) for name in ("iCloud", "Work")}
        stores["iCloud"].add_list("Reminders")
        stores["iCloud"].add_list("Before launch", smart=True)
        stores["iCloud"].add_list("Personal/Kyoto", ZSHARINGSTATUS=1)
        for fields in story["reminders"]:
            store = stores[fields.pop("account", "iCloud")]
            days, clock, done = fields.pop("due", None), fields.pop("clock", None), fields.pop("done", None)
            repeats, place, assignee = (fields.pop(name, None) for name in ("repeats", "place", "assignee"))
            ref = refs[fields["title"]] = store.add_reminder(
                due=None if days is None else demo.at(days, clock) if clock else demo.at(days).date(),
                completed=False if done is None else demo.at(done, "17:00"),
                created=demo.at(fields.pop("made")),
                parent=refs.get(fields.pop("parent", "")),
                **fields,
            )
            if repeats:
                store.repeat(ref, repeats)
            if place:
                store.add_alarm(ref, place)
            if assignee:
                store.assign(ref, CAST[assignee].name, CAST[assignee].email)
    request = "Remind me tomorrow to order the launch cake."
    demo.show(request, "apple_reminders_create_reminder", name="Order the launch cake", due="tomorrow")
    return list(story["searches"])
