"""The apps write their stores, in WAL mode, while eight clients of a real host ask questions and a watch waits."""

import hashlib
import random
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from statistics import median

import psutil
import pytest

from pomona.relay.client import HostClient
from tests.host.fakes import refs
from tests.host.processes import wait_until
from tests.real_host import environ_of
from tests.resilience.apps import EVERY_APP, SOAK, SWITCHED_ON, Item
from tests.resilience.light_host import light_host
from tests.resilience.snapshots import TOPICS, assert_equals_a_clean_build, numbered, snapshot

SECONDS = 6 * SOAK if SOAK > 1 else 1
CLIENTS = 8
KEPT_ITEMS = 8
PAUSE_SECONDS = 0.5 if SOAK > 1 else 0.1
# Each write keeps about 4 kB: its points, until a compaction that so few never set off, and its words in the
# tokeniser's bounded cache. Calls keep nothing, but the allocator's pools for their threads fill over the first 2,000.
MAX_GROWTH = 1.1
LISTS = [
    *("apple_notes_list_notes", "apple_mail_list_messages", "apple_messages_list_messages"),
    *("apple_contacts_list_contacts", "apple_calendar_list_events", "apple_reminders_list_reminders"),
    *("apple_safari_search_history", "apple_brief", "apple_open_loops", "apple_check_changes"),
    *("apple_files_list_files", "apple_photos_list_photos", "apple_voice_memos_list_recordings"),
    *("apple_catch_up", "apple_upcoming", "apple_changes", "apple_watch"),
]


def fingerprints(app):
    """Of what is durable. A reader marks its place in `-shm`, and may leave an empty `-wal`."""
    files = [path for folder in app.folders for path in folder.rglob("*") if not path.name.endswith("-shm")]
    return {
        path: hashlib.sha256(path.read_bytes()).digest() for path in files if path.is_file() and path.stat().st_size
    }


def ask(mac, seed, steady, deadline):
    """Gives the number of rounds."""
    chance, rounds = random.Random(seed), 0
    with HostClient(mac.data_dir, environ_of(mac)) as client:
        while not rounds or time.monotonic() < deadline:
            name = chance.choice(list(EVERY_APP))
            results = [
                client.call("apple_search", {"query": "zanzibar", "surfaces": [name]}),
                client.call("apple_get", {"refs": [steady[name]]}),
                client.call("apple_search", {"query": chance.choice(TOPICS)}),
                client.call(chance.choice(LISTS), {}),
            ]
            assert refs(results[0])[:1] == refs(results[1]) == [steady[name]]
            assert len(set(refs(results[2]))) == len(refs(results[2]))
            lacking = {gap["capability"] for result in results for gap in result.get("degraded", ())}
            # It may lag, and the photos have no pictures, but no store may fail.
            assert lacking <= {"index", "semantic-search", "attachments", "picture"}, results
            rounds += 1
            time.sleep(chance.random() * 8 * PAUSE_SECONDS)
    return rounds


@pytest.mark.timeout(SECONDS + 120)
def test_no_error_no_growth_and_the_stores_are_as_the_writer_left_them(mac, embedded):
    mac.configure(SWITCHED_ON)
    mac.install_osascript()  # for the notification
    apps = [app(mac.home) for app in EVERY_APP.values()]
    steady = {app.name: app.add(Item("Zanzibar", "Zanzibar"))[0] for app in apps}
    written = {app: deque() for app in apps}
    left = {}
    numbers, memory = count(), []

    def write(app):
        assert fingerprints(app) == left.get(app, fingerprints(app))
        item = numbered(next(numbers))
        written[app].append((app.add(item)[0], item))
        if len(written[app]) > KEPT_ITEMS:
            app.remove(*written[app].popleft())
        left[app] = fingerprints(app)

    for app in apps:
        write(app)
    with (
        light_host(mac) as host,
        HostClient(mac.data_dir, environ_of(mac)) as client,
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        assert client.call("apple_index", {"wait_seconds": 45})["state"] == "done"
        client.call("apple_watch", {"query": "quokka"})
        deadline, chance = time.monotonic() + SECONDS, random.Random(0)
        asking = [pool.submit(ask, mac, seed, steady, deadline) for seed in range(CLIENTS)]
        while not all(each.done() for each in asking):
            write(chance.choice(apps))
            usage = psutil.Process(host.pid).memory_info()
            memory.append(usage.rss - getattr(usage, "shared", 0))
            time.sleep(PAUSE_SECONDS)
        rounds = sum(each.result() for each in asking)

        def watch():
            return client.call("apple_watch", {})["items"][0]

        assert watch()["state"] == "waiting"
        assert {app: fingerprints(app) for app in apps} == left
        awaited = (last := chance.choice(apps)).add(Item.just_now("Quokka"))
        left[last] = fingerprints(last)
        wait_until(lambda: watch()["state"] == "fired")
        assert refs(watch()) == awaited
    assert {app: fingerprints(app) for app in apps} == left
    assert '"level": "error"' not in (mac.data_dir / "logs/host.log").read_text()
    quarters = [median(memory[len(memory) * part // 4 :][: len(memory) // 4 + 1]) / 1e6 for part in range(4)]
    print(f"{4 * rounds} calls, {next(numbers)} writes; private MB by quarter: {quarters}")
    if SOAK > 1:  # the quick form ends before the caches are warm
        assert quarters[3] <= quarters[1] * MAX_GROWTH
        assert_equals_a_clean_build(mac, snapshot(mac))
