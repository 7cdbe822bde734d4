"""`kill -9` of a real host at a random moment of indexing, of upgrading a release's index, or of firing a watch.

Each moment is a step, how often at least it comes, and the longest delay after it. The quick form has the first few.
"""

import random

import pytest
import time_machine

from pomona.api import Extracted
from pomona.attachments.extractor import Extractor
from pomona.config.layers import ConfigFile
from pomona.index.writer import Writer
from pomona.writing.journal import Journal
from pomona_discover.connections.votes import VoteLog
from tests.host.fakes import refs
from tests.host.processes import wait_until
from tests.release import snapshot as archive
from tests.release import stored
from tests.release.releases import every_release, read
from tests.resilience.apps import APPS, OPT_IN_APPS, SOAK, SWITCHED_ON, Item, Mail
from tests.resilience.doomed_host import wording
from tests.resilience.killing import doomed_hosts, index_until_killed, random_moment
from tests.resilience.snapshots import assert_equals_a_clean_build, assert_same, numbered, snapshot

INDEXING = [
    ("mark_embedded", 4, 0.01),
    ("run", 3, 0.3),  # in the child that reads attachments
    ("_optimise_copy", 1, 1.0),
    ("put", 4, 0.01),
    ("place", 4, 0.01),
    ("set_dense", 4, 0.003),
    ("put_files", 3, 0.003),
    ("_read_in_child", 2, 0.02),
    ("mark_placed", 4, 0.003),
    ("rename", 3, 0.003),
    ("mark_compact", 1, 0.003),
    ("to_embed", 4, 0.1),
    ("to_drop", 4, 0.1),
]
UPGRADING = [
    ("migrate", 4, 0.001),  # at one of its statements
    ("place", 8, 0.01),
    ("put", 20, 0.01),
    ("mark_placed", 8, 0.003),
    ("_read_in_child", 2, 0.02),
]
WATCHING = [
    ("_fire", 2, 0.003),
    ("_tell", 2, 0.003),
    ("put", 2, 0.01),
    ("update", 2, 0.002),  # of the file of watches
    ("mark_placed", 2, 0.003),
    ("_check", 3, 0.05),
    ("mark_embedded", 1, 0.01),
]
# Each seed takes the next app and the next moment, so the pairs vary. Mail is always there, for its attachments.
BESIDE_MAIL = [app for app in (OPT_IN_APPS | APPS).values() if app is not Mail]


@pytest.fixture(scope="module")
def hosts():
    with doomed_hosts() as process:
        yield process


def mail_and_another(mac, seed):
    apps = [app(mac.home) for app in (Mail, BESIDE_MAIL[seed % len(BESIDE_MAIL)])]
    mac.plugins = [app.name for app in apps]
    mac.configure(f"[notes]\nmax_results = 200\n{SWITCHED_ON}")
    return apps


def assert_the_users_own_data_is_whole(data_dir, written):
    """The write that was under way may or may not have happened."""
    votes = [vote.id for vote in VoteLog(data_dir).read()]
    journal = Journal(data_dir / "journal.sqlite")
    writes = journal.recent()[::-1]
    wholes = [[str(number + 1) for number in range(count)] for count in (written, written + 1)]
    assert votes in wholes
    assert [write.summary for write in writes] in wholes
    assert all(len(journal.state(write.id)["text"]) == 20_000 for write in writes[-2:])
    assert ConfigFile.read(data_dir / "config.toml").sections["notes"]["max_results"] - 200 in (written, written + 1)


@pytest.mark.parametrize("seed", range(max(3, SOAK)))
def test_the_next_start_converges_and_keeps_what_was_finished(hosts, mac, embedded, monkeypatch, seed):
    monkeypatch.setattr(Extractor, "read", lambda _, __, file: (Extracted(file.data.decode()), None))
    apps = mail_and_another(mac, seed)
    # Not the model's calls: a finished line of a chat is given to it again for the sake of an unfinished neighbour.
    passages, to_embed = [], Writer.to_embed

    def listing(writer, chunks):
        found = to_embed(writer, chunks)
        passages.extend(map(wording, found.values()))
        return found

    monkeypatch.setattr(Writer, "to_embed", listing)

    def add(numbers):
        items = [numbered(number, file=number % 4 == 0) for number in numbers]
        return [(app, ref, item) for app in apps for ref, item in zip(app.add(*items), items, strict=True)]

    made = add(range(16))
    if seed % 2:  # it dies in a later pass, which has items to remove too
        mac.client().index()
        mac.restart()
        for app, ref, item in made[:5] + made[16:21]:
            app.remove(ref, item)
        add(range(16, 32))

    moment = random_moment(random.Random(seed), *INDEXING[seed % len(INDEXING)])
    finished = index_until_killed(hosts, mac, writing=True, **moment)
    assert_the_users_own_data_is_whole(mac.data_dir, max(finished["written"], default=0))

    kept = {*passages, *finished["embedded"]}
    passages.clear()
    recovered = snapshot(mac)
    assert kept.isdisjoint(passages)
    assert [path.name for path in (mac.data_dir / "index/vectors").glob("*.*")] == []
    assert_equals_a_clean_build(mac, recovered)


@every_release
@pytest.mark.parametrize("seed", range(max(1, SOAK // 4)))
def test_an_upgrade_that_is_killed_goes_on_and_embeds_nothing_again(hosts, mac, embedded, release, seed):
    """A clean build is no measure here: it may embed other text than the release did, whose vectors are kept."""
    undisturbed, words = mac.home.parent / "undisturbed", ["Harborline", "sourdough"]
    for root in (mac.home.parent, undisturbed):
        archive.restore(release / stored.ARCHIVE, root)
    moment = random_moment(random.Random(seed), *UPGRADING[seed % len(UPGRADING)])
    with time_machine.travel(now := read(release, "stored")["time"] + 3600):
        finished = index_until_killed(hosts, mac, now=now, **moment)
        recovered = snapshot(mac, words)
        assert finished["embedded"] == embedded == []
        with stored.embedding_mac(undisturbed) as (other, _):
            assert_same(recovered, snapshot(other, words))


@pytest.mark.parametrize("seed", range(max(2, SOAK // 3)))
def test_a_watch_outlives_a_kill_and_fires_once(hosts, mac, embedded, client, seed):
    apps = mail_and_another(mac, seed)
    for app in apps:
        app.add(*map(numbered, range(4)), Item("Quokka", "Here before the watch."))
    client.index()
    watches = [client.call("apple_watch", query="quokka", surfaces=[app.name])["id"] for app in apps]
    in_vain = client.call("apple_watch", query="aardvark")["id"]
    mac.restart()
    awaited = [app.add(*map(numbered, range(4, 12)), Item.just_now(f"Quokka in {app.name}"))[-1] for app in apps]

    moment = random_moment(random.Random(seed), *WATCHING[seed % len(WATCHING)])
    finished = index_until_killed(hosts, mac, **moment)

    def listed():
        return {each["id"]: each for each in client.call("apple_watch")["items"]}

    wait_until(lambda: all(listed()[each]["state"] == "fired" for each in watches))
    assert [refs(listed()[each]) for each in watches] == [[ref] for ref in awaited]
    assert listed()[in_vain]["state"] == "waiting"
    mac.restart()  # which waits for the notifications
    shown = finished["notified"] + [each["text"] for each in mac.screen.notifications]
    assert all(sum(app.name in text for text in shown) <= 1 for app in apps), shown
    assert len(shown) >= len(apps) - len(set(finished["fired"]))  # a kill may cost only a fired watch's notice
