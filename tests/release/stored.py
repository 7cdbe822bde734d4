"""What a user of a release has stored (a config file, votes, a journal and an index), beside their apps' stores."""

import json
import shutil
import time
from contextlib import contextmanager
from unittest.mock import patch

from pomona.testing import SampleMac
from tests.host.fakes import fake_model
from tests.release import snapshot
from tests.release.calls import Caller, furnish, listings, write_reversibly

ARCHIVE = "stored.tar.xz"
QUERIES = ("Harborline", "sourdough", "Kyoto", '"launch plan"', "陈伟")
CONFIG = """\
# As people write it: with comments, both kinds of list, and keys in any case.
version = 1
exclude_people = ["sofia@post.example"]
Timezone = "Asia/Tokyo"
approve-sends = true

[notes]
exclude_folders = "Travel, Private"

[reminders]
include_completed = true # I like to see them

[messages]
allow_writes = false
"""
_WHAT_WRITES_CHANGE = ("title", "folder", "mailbox", "list", "flagged", "completed")


@contextmanager
def embedding_mac(root):
    """A Mac whose model needs no download. Gives it, and the list of the texts that it embeds."""
    embedded = []
    with patch("pomona.index.embedder.Model", fake_model(embedded)), SampleMac(root, POMONA_MODEL="64") as mac:
        yield mac, embedded
    shutil.rmtree(mac.data_dir / "index", ignore_errors=True)


def contents(call):
    return {
        json.dumps([app, *(item.get(key) or None for key in _WHAT_WRITES_CHANGE)], ensure_ascii=False)
        for app, items in listings(call).items()
        for item in items
    }


def record(root, folder):
    """Use a Mac, and save it in `folder`. Gives what a later release must find in it."""
    with embedding_mac(root) as (mac, _):
        furnish(mac)
        call = Caller(mac)
        before = contents(call)
        undo_ids = write_reversibly(call)
        assert undo_ids.keys() == {name for name, served in mac.host.tools.items() if served.tool.undo}
        after = contents(call)
        mac.configure(CONFIG)
        call.client.index()
        names = [item["id"] for item in call.items("feed") if item["kind"] == "entity"]
        votes = {names[0]: 1, names[1]: -1}
        for voted, vote in votes.items():
            call("vote", id=voted, vote=vote)
        expected = {
            "time": time.time(),
            "history": [{key: write[key] for key in ("id", "tool", "date")} for write in call.items("undo")],
            "removed_by_writes": sorted(before - after),
            "added_by_writes": sorted(after - before),
            "votes": votes,
            "index": call("index_health")["surfaces"],
            "found": {query: sorted(found(call, query)) for query in QUERIES},
        }
        mac.restart()
        snapshot.save(root, folder / ARCHIVE)
    return expected


def found(call, query):
    return {hit["ref"] for hit in call.items("search", query=query) if "match" not in hit}
