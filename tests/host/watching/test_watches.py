"""Standing watches."""

import json
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime

import pytest

from pomona.api import OptInSettings, Participant
from tests.host.fakes import Shelf, ago, refs
from tests.host.processes import wait_until

PRIYA, BOB = ("priya@example.com", "Priya Nair"), ("bob@example.com", "Bob")


@pytest.fixture
def arrive(mac, shelf):
    shelf.paths = lambda: [mac.home / "store"]

    def arrive(key, sender=PRIYA, **fields):
        people = (Participant(*sender, "from"), Participant(*PRIYA, "to"))
        ref = shelf.put(key, "words", **{"people": people, "date": ago(), "title": key, **fields})
        (mac.home / "store").write_text(key)
        return ref

    return arrive


def fired(client):
    wait_until(lambda: any(each.get("notified") for each in client.call("apple_watch")["items"]))
    return client.call("apple_watch")["items"][0]


def test_only_a_new_word_from_the_person_fires_and_only_once(mac, arrive, client):
    arrive("before")
    first = client.call("apple_watch", person="Priya")
    assert client.call("apple_watch", person="Priya")["id"] == first["id"]
    arrive("copied to her", sender=BOB)
    arrive("mine", details={"from_me": True})
    arrive("an old one, downloaded now", date=ago(days=30))
    reply = arrive(title := '"); app.quit(); ("')
    assert refs(fired(client)) == [reply]
    arrive("another")
    mac.restart()
    assert fired(client)["state"] == "fired"
    assert mac.screen.notifications == [{"text": title, "withTitle": "Pomona", "subtitle": "Priya Nair in Shelf"}]


@pytest.mark.parametrize("purge", [False, True])
def test_what_came_while_no_host_ran_fires_at_the_next_start(mac, arrive, client, purge):
    arrive("before", date=ago(hours=1))
    client.call("apple_watch", person=PRIYA[0])
    if purge:
        client.call("apple_index", action="purge")
    mac.restart()
    reply = arrive("reply")
    assert refs(fired(client)) == [reply]


def test_a_watch_keeps_its_makers_scope_under_todays_config_and_no_secret(mac, arrive):
    maker = mac.client(APPLE_SHELF_ACCOUNTS="Work", OPENAI_API_KEY="sk-secret", POMONA_QDRANT_API_KEY="secret")
    watch = maker.call("apple_watch", query="words")
    assert "secret" not in (mac.data_dir / "watches.json").read_text()
    other = mac.client(APPLE_SHELF_ACCOUNTS="Home")
    assert other.call("apple_watch")["items"] == []
    assert "no watch" in other.error("apple_watch", action="remove", id=watch["id"])["error"]
    mac.restart()
    mac.configure('[shelf]\nexclude_folders = ["Plans"]')
    arrive("home", folder="diary")
    arrive("excluded", folder="plans")
    seen = arrive("work")
    assert refs(fired(mac.client())) == [seen]
    mac.configure(f'exclude_people = ["{PRIYA[0]}"]')
    assert maker.call("apple_watch")["items"] == []
    assert maker.call("apple_watch", action="remove", id=watch["id"])["state"] == "removed"


def test_a_watch_expires_and_ignores_what_came_after(mac, arrive, client):
    client.call("apple_watch", person="Priya", until="tomorrow")
    mac.restart()
    stored = json.loads((path := mac.data_dir / "watches.json").read_text())
    stored["watches"][0] |= {"made": ago(days=2).isoformat(), "until": ago(days=1).isoformat()}
    path.write_text(json.dumps(stored))
    arrive("too late")
    wait_until(lambda: client.call("apple_watch")["items"][0]["state"] != "waiting")
    assert client.call("apple_watch")["items"][0]["state"] == "expired"
    assert mac.screen.notifications == []


def test_bad_requests_and_a_newer_file_are_refused(mac, shelf, client):
    assert "nothing to watch" in client.error("apple_watch", action="add")["error"]
    assert "cannot last" in client.error("apple_watch", query="tax", until="yesterday")["error"]
    assert "Nowhere" in client.error("apple_watch", folder="Nowhere")["error"]
    mac.restart()
    (mac.data_dir / "watches.json").write_text('{"version": 2}')
    assert "version 2" in client.error("apple_watch", query="tax")["error"]
    assert (mac.data_dir / "watches.json").read_text() == '{"version": 2}'


def test_the_command_streams_and_the_host_stays_only_while_a_watch_waits(own_mac):
    own_mac.environ["POMONA_IDLE_SECONDS"] = "0.2"
    command = [sys.executable, "-m", "pomona", "watch", "boiler", "--json", "--once"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=own_mac.environ, stdout=pipe, stderr=pipe, text=True) as process:
        try:
            assert "Watching" in process.stderr.readline()
            own_mac.pomona("call", "apple_watch", '{"query": "plumber"}')
            host = own_mac.pid
            with own_mac.notes as notes:
                ref = notes.add_note("Boiler", "It leaks.", modified=datetime.now(UTC))
            assert json.loads(process.stdout.readline())["ref"] == ref
            assert process.wait() == 0
        finally:
            process.kill()
    time.sleep(0.6)  # a host that was not needed would leave in this time
    assert own_mac.running
    with own_mac.notes as notes:
        notes.add_note("Plumber", "Comes on Monday.", modified=datetime.now(UTC))
    wait_until(lambda: not own_mac.running)
    assert (own_mac.pid, len(own_mac.logged("watch fired"))) == (host, 1)


def test_a_watch_keeps_an_opt_in_plugin_that_its_maker_had(mac, install):
    files = install("files", source=Shelf("files"), settings=OptInSettings)
    maker = mac.client(APPLE_FILES_ENABLED="1")
    maker.call("apple_watch", query="lease")
    assert mac.client().call("apple_watch")["items"] == []
    mac.restart()
    saved = files.put("a", "the lease")
    assert refs(fired(maker)) == [saved]


def test_a_slow_notification_holds_up_no_other_watch(mac, arrive, client):
    def states():
        return [each["state"] for each in client.call("apple_watch")["items"]]

    arrive("before")
    for address, _ in (PRIYA, BOB):
        client.call("apple_watch", person=address)
    macos_answers = threading.Event()
    mac.after_script = macos_answers.wait
    try:
        arrive("hers")
        wait_until(lambda: mac.screen.notifications)
        arrive("his", sender=BOB)
        wait_until(lambda: states() == ["fired", "fired"])
    finally:
        macos_answers.set()
    wait_until(lambda: all(each["notified"] for each in client.call("apple_watch")["items"]))
    assert [each["text"] for each in mac.screen.notifications] == ["hers", "his"]
