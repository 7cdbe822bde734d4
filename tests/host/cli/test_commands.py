"""Each command, as a user types it."""

import json

import pytest

from pomona import __version__
from pomona.cli.health import print_surface
from pomona.cli.tour import print_tour
from pomona.relay.link import MAX_MESSAGE_BYTES
from tests.host.fakes import refs


@pytest.fixture
def pomona(shared_mac):
    return shared_mac.pomona


def test_index_builds_purges_and_rebuilds(shared_mac, pomona):
    assert "deleted" in pomona("index", "--purge").stdout
    assert shared_mac.json("status")["index"]["surfaces"]["notes"]["items"] == 0
    assert "2 items" in pomona("index").stdout
    assert shared_mac.json("index", "--rebuild")["state"] == "done"


def test_search_prints_hits_and_takes_filters(shared_mac, pomona):
    said = pomona("search", "rye", "flour", "--after", "-7d", "--folder", "kitchen", "--explain").stdout
    assert all(part in said for part in ("1. Sourdough", "Feed the starter", shared_mac.bread, "title_boost"))
    assert refs(shared_mac.json("search", "rye", "--surfaces", "notes")) == [shared_mac.bread]
    assert pomona("search", "rye", "--before", "2001").stdout == "Nothing matched.\n"
    assert "Valid: On My Mac, iCloud" in pomona("search", "rye", "--account", "Play", status=1).stderr


def test_a_strangers_text_is_neither_markup_nor_control_codes(pomona):
    said = pomona("search", "receipts").stdout
    assert "[bold]Receipts[/bold]" in said
    assert "\x1b" not in said


def test_call_prints_the_tools_json(shared_mac, pomona):
    arguments = json.dumps({"refs": [shared_mac.bread]})
    said = pomona("call", "apple_get", arguments).stdout
    assert refs(json.loads(said)) == [shared_mac.bread]
    assert pomona("call", "apple_get", "-", stdin=arguments).stdout == said


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("apple_nothing", lambda: "{}", "Unknown tool"),
        ("apple_search", lambda: "{query: rye}", "Could not read the arguments"),
        ("apple_search", lambda: '{"query": ' + "[" * 300 + "]" * 300 + "}", "request"),
        ("apple_search", lambda: json.dumps({"query": "x" * MAX_MESSAGE_BYTES * 2}), "larger than"),
    ],
    ids=["tool", "json", "depth", "size"],
)
@pytest.mark.timeout(60)
def test_a_call_that_fails_exits_with_1_and_says_why(pomona, tool, arguments, cause):
    assert cause in json.loads(pomona("call", tool, "-", stdin=arguments(), status=1).stdout)["error"]


def test_doctor_names_what_is_wrong(shared_mac, pomona):
    assert "✓ notes" in pomona("doctor").stdout
    assert "POMONA_MODEL is ignored" in pomona("doctor", POMONA_MODEL="other").stdout
    assert "APPLE_NOTES_MAX_RESULTS" in pomona("doctor", status=1, APPLE_NOTES_MAX_RESULTS="many").stdout
    assert str(shared_mac.home) not in pomona("doctor", "--report").stdout


def test_doctor_prints_once_what_several_probes_say(capsys):
    denied = {"ok": False, "state": "denied", "detail": "macOS denied access.", "hint": "Give Full Disk Access."}
    allowed = {"name": "automation", "ok": True, "state": "granted", "detail": "Automation is allowed."}
    probes = [{"name": "store", **denied}, {"name": "message_files", **denied}, allowed]
    print_surface("mail", {"ok": False, "state": "denied", "probes": probes})
    printed = [each.strip() for each in capsys.readouterr().out.splitlines()]
    assert printed == ["✗ mail  denied", denied["detail"], denied["hint"], allowed["detail"]]


def test_status_and_plugins_describe_the_host(shared_mac, pomona):
    assert f"process {shared_mac.pid}" in pomona("status").stdout
    assert f"pomona-mcp {__version__}" in pomona("plugins").stdout
    assert "notes" in [plugin["name"] for plugin in shared_mac.json("plugins")["plugins"]]


def test_status_stop_and_help_start_nothing(own_mac):
    assert "No host is running" in own_mac.pomona("status").stdout
    assert own_mac.json("stop") == {"stopped": False}
    assert own_mac.pomona("--version").stdout == f"pomona {__version__}\n"
    assert "usage" in own_mac.pomona(status=2).stderr
    assert not own_mac.data_dir.exists()


def test_a_data_folder_that_cannot_be_used_is_named(own_mac):
    said = own_mac.pomona("search", "rye", status=1, POMONA_DATA_DIR=str(own_mac.notes.path / "data"))
    assert "Set POMONA_DATA_DIR" in said.stderr


def test_the_demo_finds_what_it_looks_for_and_touches_nothing_of_the_users(own_mac, capsys):
    tour = own_mac.json("demo")
    assert tour["index"]["state"] == "done"
    assert tour["searches"]
    assert all(search["items"] for search in tour["searches"])
    [write] = tour["writes"]
    assert (write["result"]["status"], write["undo"]["result"]["status"]) == ("done", "undone")
    assert not own_mac.data_dir.exists()
    print_tour(tour)
    assert "✓ undone" in capsys.readouterr().out
