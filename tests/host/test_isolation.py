"""Whatever part of a plugin hangs, raises or exits, the other apps go on, and the result names that plugin."""

import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from pomona.api import API_VERSION, Directory, Finding, Person, Tool, hookimpl
from pomona.system.child import Child
from pomona.system.watch import Watch, excused
from tests.host.fakes import DEADLINE_SECONDS, Shelf, gaps, refs

SHORT = 0.4
LIMITS = [
    "index.surface.ANSWER_SECONDS",
    "index.surface.SLOW_ANSWER_SECONDS",
    "index.surface.LISTING_SECONDS",
    "index.surface.BATCH_SECONDS",
    "core.directory.ANSWER_SECONDS",
    "core.plugins.LOAD_SECONDS",
    "tools.diagnostics.PROBE_SECONDS",
]


class Fault:
    """Called from inside a plugin. It misbehaves until it is mended."""

    def __init__(self, kind):
        self.kind, self.threads, self.mended = kind, [], threading.Event()

    def __call__(self, *_):
        if self.mended.is_set():
            return
        self.threads.append(threading.current_thread())
        if self.kind == "hangs":
            self.mended.wait(DEADLINE_SECONDS)
        elif self.kind == "exits":
            sys.exit(3)
        else:
            raise ValueError("boom")

    def put_in(self, source, method, *, lazily=False):
        real = getattr(source, method)

        def generator(*given):
            self()
            yield from real(*given)

        setattr(source, method, generator if lazily else lambda *given: self() or real(*given))


@pytest.fixture(params=["hangs", "exits", "raises"])
def fault(request, mac, monkeypatch):
    if request.param == "hangs":
        for name in LIMITS:
            monkeypatch.setattr(f"pomona.{name}", SHORT)
    fault = Fault(request.param)
    yield fault
    fault.mended.set()


@pytest.fixture
def hang(mac, monkeypatch):
    """Under the real limits."""
    monkeypatch.setattr("pomona.system.watch.STALLED_SECONDS", 0.05)
    fault = Fault("hangs")
    yield fault
    fault.mended.set()


@pytest.fixture
def apples(crate, shelf):
    """The crate is the one that breaks, and it has its turn first."""
    return crate.put("a", "apple"), shelf.put("a", "apple")


def blamed(result):
    return {gap["capability"] for gap in result.get("degraded", ())}


def eventually(condition):
    pause = threading.Event()
    assert any(condition() or pause.wait(0.01) for _ in range(100 * DEADLINE_SECONDS))


@pytest.mark.parametrize(
    ("method", "lazily"),
    [("stamp", False), ("containers", True), ("gaps", False), ("entries", True), ("documents", True)],
)
def test_a_source_that_breaks_is_named_and_the_others_go_on(mac, crate, apples, client, search, fault, method, lazily):
    fault.put_in(crate, method, lazily=lazily)
    found = search("apple")
    assert (refs(found), blamed(found)) == ([apples[1]], {"crate"})
    assert "The crate plugin" in gaps(found)
    assert found["index"] == "incomplete"
    health = client.call("apple_index_health")
    assert (health["complete"], blamed(health)) == (False, {"crate"})
    assert health["surfaces"]["shelf"]["up_to_date"]
    assert client.call("apple_check_changes")["surfaces"]["shelf"]["added"] == 0
    assert not gaps(search("apple", surfaces=["shelf"]))
    assert not mac.host.indexer.running  # or the host would never leave
    if fault.kind == "hangs":
        assert len(fault.threads) <= 2
        assert all(thread.daemon for thread in fault.threads)

    fault.mended.set()
    eventually(lambda: not gaps(search("apple")))
    assert sorted(refs(search("apple"))) == sorted(apples)


def test_a_stamp_that_breaks_after_many_good_ones_is_not_waited_for_again(crate, apples, client, search, fault):
    search("apple")
    fault.put_in(crate, "stamp")
    for _ in range(5):
        found = client.call("apple_search", query="apple")
        assert (refs(found), blamed(found)) == ([apples[1]], {"crate"})
    assert fault.kind != "hangs" or len(fault.threads) <= 2


def test_newest_may_break(crate, apples, search, fault, monkeypatch):
    monkeypatch.setattr("pomona.index.sync.SLOW_LISTING_SECONDS", -1)
    search("apple")
    fault.put_in(crate, "newest")
    crate.put("b", "pear")
    found = search("apple")
    assert apples[1] in refs(found)
    assert blamed(found) == {"crate"}


def test_occurrences_may_break(crate, apples, search, fault):
    fault.put_in(crate, "occurrences")
    found = search("apple", after="2001-01-01")
    assert (refs(found), blamed(found)) == ([apples[1]], {"crate"})


def test_an_attachment_may_break(crate, shelf, client, search, fault):
    broken = crate.attach("a", files={"a.txt": b"quince"})
    whole = shelf.attach("a", files={"a.txt": b"quince"})
    fault.put_in(crate, "attachment")
    found = search("quince")
    assert (refs(found), found["index"]) == ([whole], "incomplete")
    assert "crate" in blamed(found)
    assert blamed(client.error("apple_read_attachment", ref=f"{broken}#a.txt")) == {"crate"}
    fault.mended.set()
    eventually(lambda: len(refs(search("quince"))) == 2)
    assert not gaps(search("quince"))


def test_a_store_that_breaks_while_its_hits_are_checked_loses_only_its_own(crate, apples, client, search, fault):
    search("apple")
    crate.put("b", "pear")
    fault.put_in(crate, "entries")
    fault.put_in(crate, "documents")
    found = search("apple")
    assert (refs(found), blamed(found), found["index"]) == ([apples[1]], {"crate"}, "incomplete")
    got = client.call("apple_get", refs=list(apples))
    assert (refs(got), blamed(got)) == ([apples[1]], {"crate"})


def test_an_unreadable_item_is_not_reported_to_a_client_that_may_not_see_it(mac, shelf, search):
    shelf.put("a", "apple")
    shelf.put("b", "secret", folder="diary")
    shelf.poisoned.add("b")
    assert search("apple")["index"] == "incomplete"
    assert not gaps(mac.client(APPLE_SHELF_ACCOUNTS="Work").call("apple_search", query="apple"))


def test_a_slow_listing_holds_up_nobody_and_is_not_given_up(mac, embedded, crate, shelf, apples, client, hang):
    hang.put_in(crate, "entries")
    assert client.call("apple_index", wait_seconds=0)["state"] == "running"
    assert client.call("apple_index", surfaces=["shelf"])["state"] == "done"
    found = client.call("apple_search", query="apple")
    assert (refs(found), blamed(found), embedded) == ([apples[1]], {"crate"}, ["apple"])
    assert "still reading" in gaps(found)
    assert blamed(client.call("apple_index_health")) == {"crate"}
    for _ in range(3):
        assert client.call("apple_index", action="cancel")["state"] == "cancelled"
        client.call("apple_index", wait_seconds=0)
    assert len(hang.threads) == 1
    hang.mended.set()
    assert client.index()["state"] == "done"
    assert sorted(refs(client.call("apple_search", query="apple"))) == sorted(apples)


def test_a_directory_that_breaks_costs_only_the_names(install, shelf, search, fault):
    class Book(Directory):
        def find(self, name, scope):
            fault()
            yield Person("Ann", frozenset())

        identify = me = find

    install("book", directory=Book())
    ref = shelf.put("a", "apple")
    for _ in range(3):
        found = search("apple")
        assert (refs(found), blamed(found)) == ([ref], {"book"})
    assert fault.kind != "hangs" or len(fault.threads) == 1


def test_a_probe_that_breaks_does_not_stop_the_next(install, shelf, client, fault):
    install("toy", probes=[fault, lambda ctx: Finding("Fine."), lambda ctx: None])
    report = client.call("apple_diagnostics")["surfaces"]
    assert [probe["ok"] for probe in report["toy"]["probes"]] == [False, True, False]
    assert report["shelf"]["ok"]


def test_a_getter_that_breaks_costs_only_its_own_items(install, shelf, client, fault, monkeypatch):
    def get(ctx, ref: str, cursor: str | None = None) -> dict[str, object]:
        """Reads."""
        fault()

    if fault.kind == "hangs":
        monkeypatch.setattr("pomona.core.call_context.INNER_CALL_SECONDS", SHORT)
    crate = install("crate", source=Shelf("crate"), tools=[Tool(get, getter=True)])
    both = [crate.put("a"), shelf.put("a")]
    got = client.call("apple_get", refs=both)
    assert (refs(got), blamed(got)) == (both[1:], {"crate"})


@pytest.mark.parametrize("place", ["import", "hook"])
def test_a_plugin_that_breaks_as_it_loads_is_named(mac, shelf, client, search, fault, place, tmp_path, monkeypatch):
    name = f"late_{place}_{fault.kind}"
    (tmp_path / f"{name}.py").write_text(
        "import sys\nfrom pomona.api import hookimpl\nfrom tests.host.fakes import Shelf\nPOMONA_API = 1\n"
        f"{'sys.fault()' if place == 'import' else ''}\n"
        "@hookimpl\ndef pomona_source(): return Shelf('late')\n"
        "@hookimpl\ndef pomona_demo(): return ['late']\n"
        "@hookimpl\ndef pomona_prompts():\n    sys.fault()\n    yield from ()\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "fault", fault, raising=False)
    mac.add_plugin("late", name)
    ref = shelf.put("a", "apple")
    found = search("apple")
    assert (refs(found), blamed(found)) == ([ref], {"late"})
    assert mac.build_demo() == []
    if fault.kind == "hangs":
        fault.mended.set()
        eventually(lambda: not gaps(search("apple")))
        assert client.call("apple_late_diagnostics")["ok"]
        assert mac.build_demo() == ["late"]


IN_A_CHILD = """
import os, sys, threading
from pomona.api import hookimpl
from tests.host.fakes import Shelf
POMONA_API = 1

class Moody(Shelf):
    def documents(self, ids):
        if os.getpid() != {pid}:
            {fault}
        return super().documents(ids)

@hookimpl
def pomona_source():
    source = Moody("moody")
    source.fill(12)
    return source
"""


@pytest.mark.parametrize("how", ["threading.Event().wait()", "os._exit(1)"])
def test_a_child_that_hangs_or_dies_leaves_the_reading_to_the_host(mac, search, tmp_path, monkeypatch, how):
    name = f"moody_{len(how)}"
    (tmp_path / f"{name}.py").write_text(IN_A_CHILD.format(pid=os.getpid(), fault=how))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(Path(__file__).parents[2])]))
    monkeypatch.setattr("pomona.index.reader.MIN_ITEMS_FOR_A_CHILD", 10)
    monkeypatch.setattr("pomona.index.reader.CHILD_SECONDS", SHORT)
    asked, start, finished = [], Child.start, Child.finished
    monkeypatch.setattr(Child, "start", lambda child, *call: asked.append(call[0].__name__) or start(child, *call))
    monkeypatch.setattr(Child, "finished", lambda child, wait: finished(child, None))
    mac.add_plugin("moody", name)
    found = search("filler", limit=50)
    assert (len(refs(found)), gaps(found), asked) == (12, "", ["_open_in_child", "_read_in_child"])


def test_a_call_that_never_returns_is_tried_again_but_only_so_often(hang, monkeypatch):
    monkeypatch.setattr("pomona.system.watch.RETRY_SECONDS", 0)
    monkeypatch.setattr("pomona.system.watch.TRIAL_SECONDS", 0.01)
    monkeypatch.setattr("pomona.system.watch.MAX_LOST_THREADS", 3)
    watch = Watch("toy")

    def answer(function):
        with suppress(Exception):
            return watch.call("stamp", function, 0.01)

    assert answer(hang) is None
    eventually(lambda: answer(lambda: 7) == 7)
    for _ in range(10):
        answer(hang)
    assert len(hang.threads) <= 3


def test_waiting_for_an_app_is_not_held_against_a_plugin():
    def patient():
        with excused():
            threading.Event().wait(2 * SHORT)
        return 7

    assert Watch("toy").call("stamp", patient, SHORT) == 7


def test_a_hook_of_many_plugins_gives_their_answers_by_name_and_names_those_that_fail(mac, install):
    install("zebra", demo=["z"])
    install("apple", demo=iter(["a"]))
    install("silent")
    install("bad", demo=(sys.exit() for _ in "a"))
    install("unloaded", demo=["u"], source=object())
    answers, faults = mac.host.hooks.collect("pomona_demo", demo=None)
    assert list(answers.items()) == [("apple", ["a"]), ("zebra", ["z"])]
    assert [fault.degraded("demo").capability for fault in faults] == ["bad"]
    assert list(mac.host.hooks.implementers("pomona_demo")) == ["apple", "bad", "zebra"]


POMONA_API = API_VERSION


@hookimpl
def pomona_demo():
    return ["twice"]


def test_one_module_can_be_two_plugins_and_another_process_can_ask_them(mac):
    for name in ("one", "two"):
        mac.add_plugin(name, __name__)
    again = type(mac.host.hooks).of(mac.host.hooks.implementers("pomona_demo"))
    assert again.collect("pomona_demo", demo=None).answers == {"one": ["twice"], "two": ["twice"]}
