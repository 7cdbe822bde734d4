"""Who decides a setting, and what a client may then see."""

import json

import pytest

from pomona.api import Participant, StoreState, Tool, UnavailableError
from tests.host.fakes import DEADLINE_SECONDS, gaps, refs

EX = (Participant("ex@post.example"),)


def scribble(ctx) -> dict[str, object]:
    """Writes."""
    return {}


def index_files(mac):
    assert mac.host.indexer.wait(DEADLINE_SECONDS)
    return b"".join(path.read_bytes() for path in (mac.data_dir / "index").glob("catalogue*"))


@pytest.fixture
def stocked(shelf):
    shelf.put("open", "report on sales")
    shelf.put("secret", "report on zanzibar", title="zanzibar", folder="diary", people=EX)
    return shelf


@pytest.mark.parametrize(
    ("config", "variable", "most"), [("max_results = 2", "5", 2), ("max_results = 5", "2", 2), ("", "3", 3)]
)
def test_a_number_in_the_config_file_is_a_ceiling(mac, shelf, config, variable, most):
    shelf.fill(9)
    mac.configure(f"[shelf]\n{config}")
    client = mac.client(APPLE_SHELF_MAX_RESULTS=variable)
    client.index()
    assert len(client.call("apple_search", query="filler", limit=9)["items"]) == most
    assert ("ignored_settings" in client.call("apple_diagnostics")) == (int(variable) > most)


@pytest.mark.parametrize(
    ("config", "variable", "exists"),
    [("", "", False), ("", "true", True), ("true", "", True), ("true", "0", False), ("false", "1", False)],
)
def test_a_write_tool_exists_only_behind_an_open_gate(mac, install, config, variable, exists):
    install("toy", tools=[Tool(scribble, writes=True)])
    mac.configure(f"[toy]\nallow_writes = {config}" if config else "")
    assert ("apple_toy_scribble" in mac.client(APPLE_TOY_ALLOW_WRITES=variable).tools) == exists


@pytest.mark.parametrize(
    ("variable", "meant"),
    [
        ("APPLE_SHELF_EXCLUDE_FOLDER", "APPLE_SHELF_EXCLUDE_FOLDERS"),
        ("APPLE_SHELF_ACCOUNT", "APPLE_SHELF_ACCOUNTS"),
        ("POMONA_EXCLUDED_PEOPLE", "POMONA_EXCLUDE_PEOPLE"),
    ],
)
def test_a_misspelt_scope_variable_refuses_what_it_would_have_bounded(mac, stocked, variable, meant):
    assert meant in mac.client(**{variable: "Diary"}).error("apple_get", refs=["shelf:secret"])["hint"]


def test_any_other_unknown_variable_is_only_reported(mac, stocked):
    client = mac.client(APPLE_SHELF_CACHE_TTL_MS="5")
    assert refs(client.call("apple_get", refs=["shelf:open"])) == ["shelf:open"]
    assert "APPLE_SHELF_CACHE_TTL_MS" in client.call("apple_diagnostics")["ignored_settings"][0]


def test_a_client_cannot_widen_the_config_files_scope(mac, stocked, crate):
    mac.configure('surfaces = ["shelf"]\n[shelf]\naccounts = ["Work"]')
    client = mac.client(APPLE_SHELF_ACCOUNTS="Work, Home", POMONA_SURFACES="shelf,crate")
    client.index()
    assert refs(client.call("apple_search", query="report")) == ["shelf:open"]
    assert "apple_crate_diagnostics" not in client.tools
    assert "secret" not in stocked.read


def test_a_client_that_asks_for_what_belongs_to_the_host_is_told(mac, shelf):
    client = mac.client(POMONA_MODEL="other", POMONA_VECTOR_STORE="local", HOME="/elsewhere")
    notes = client.call("apple_diagnostics")["ignored_settings"]
    assert sorted(note.split()[0] for note in notes) == ["HOME", "POMONA_MODEL", "POMONA_VECTOR_STORE"]
    assert client.call("apple_index_health")["vector_store"] == "edge"


def test_nothing_is_inherited_from_the_client_that_started_the_host(mac, stocked, install, search, client):
    install("toy", tools=[Tool(scribble, writes=True)])
    mac.environ |= {
        "POMONA_SURFACES": "toy",
        "POMONA_EXCLUDE_PEOPLE": "ex@post.example",
        "APPLE_SHELF_ACCOUNTS": "Home",
        "APPLE_SHELF_MAX_RESULTS": "1",
        "APPLE_SHELF_INDEX_MODE": "off",
        "APPLE_TOY_ALLOW_WRITES": "1",
    }
    assert len(search("report")["items"]) == 2
    assert "apple_toy_scribble" not in client.tools


def test_the_tool_list_does_not_depend_on_access(mac, shelf, client):
    tools = client.tools
    shelf.failure = UnavailableError(StoreState.DENIED, "Denied.", "Grant it.")
    mac.restart()
    assert mac.client().tools == tools


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("[shelf\n", "config.toml"),
        ("[shelf]\naccounts = [“Work”]", "straight quotes"),
        ('[shelf]\nexclude_folder = ["Diary"]', "Did you mean exclude_folders?"),
        ('[shelv]\nexclude_folders = ["Diary"]', "Did you mean [shelf]?"),
        ('surfaces = ["shelv"]', "Did you mean shelf?"),
        ('accounts = ["Work"]', "Unknown setting accounts"),
        ('exclude_people = ["Ann Lee"]', "no address or number"),
        ("[shelf]\nmax_results = 0", "max_results"),
        ('timezone = "Mars/Olympus"', "Unknown time zone"),
        ("version = 2", "Upgrade Pomona"),
    ],
)
def test_a_broken_config_file_shows_nothing_and_costs_no_index(mac, stocked, client, config, cause):
    client.index()
    mac.configure(config)
    for _ in ("under a running host", "at its start"):
        for tool, arguments in (("apple_search", {"query": "report"}), ("apple_get", {"refs": "shelf:secret"})):
            said = client.session.call(tool, arguments).payload
            assert not said.get("items")
            assert cause in json.dumps(said)
        assert mac.host.indexer.wait(DEADLINE_SECONDS)
        mac.restart()
    mac.configure("")
    assert not client.call("apple_check_changes")["changed"]


@pytest.mark.parametrize(
    ("environ", "cause"),
    [
        ({"POMONA_SURFACES": "shelv"}, "Valid: shelf"),
        ({"APPLE_SHELF_MAX_RESULTS": "many"}, "APPLE_SHELF_MAX_RESULTS is not valid"),
        ({"APPLE_SHELF_ACCOUNTS": "Wrok"}, "matches nothing"),
        ({"APPLE_SHELF_INDEX_MODE": "off"}, "switched off"),
    ],
)
def test_a_clients_slip_is_named_and_costs_only_that_client(mac, stocked, search, environ, cause):
    said = mac.client(**environ).session.call("apple_search", {"query": "report"}).payload
    assert not said.get("items")
    assert cause in json.dumps(said)
    assert len(search("report")["items"]) == 2


def test_a_client_with_no_app_to_search_is_told_so(mac, shelf, crate):
    mac.configure('surfaces = ["crate"]')
    assert "no app" in gaps(mac.client(POMONA_SURFACES="shelf").call("apple_search", query="report"))


@pytest.mark.parametrize(
    "environ",
    [
        {"APPLE_SHELF_ACCOUNTS": "Work"},
        {"APPLE_SHELF_EXCLUDE_FOLDERS": "diary"},
        {"POMONA_EXCLUDE_PEOPLE": "Ex <EX@post.example>"},
    ],
)
def test_what_one_client_had_indexed_stays_hidden_from_a_narrower_one(mac, stocked, client, environ):
    client.index()
    narrow = mac.client(**environ)
    searches = [{"query": query} for query in ("report", "zanzibr", "zanz", '"on zanzibar"')] + [{"surfaces": "shelf"}]
    said = [narrow.call("apple_search", **arguments) for arguments in searches]
    assert said[3].pop("missing_words") == ["zanzibar"]  # as it was typed
    assert "zanzibar" not in json.dumps(said)
    assert refs(said[0]) == refs(said[-1]) == ["shelf:open"]
    assert narrow.call("apple_index_health")["surfaces"]["shelf"]["items"] == 1
    hidden, missing = (json.dumps(narrow.error("apple_get", refs=f"shelf:{key}")) for key in ("secret", "absent"))
    assert hidden.replace("secret", "absent") == missing


def test_only_what_some_client_may_see_is_indexed(mac, stocked, search):
    mac.client(APPLE_SHELF_ACCOUNTS="Work").index()
    assert stocked.read == ["open"]
    assert refs(search("zanzibar")) == ["shelf:secret"]


@pytest.mark.parametrize(
    "config",
    [
        '[shelf]\nexclude_folders = ["Diary"]',
        '[shelf]\naccounts = "Work"',
        'exclude_people = ["ex@post.example"]',
        'surfaces = ["crate"]',
        '[shelf]\nindex_mode = "off"',
    ],
)
def test_what_the_config_file_excludes_is_purged_and_returns_when_allowed(mac, stocked, crate, client, search, config):
    client.index()
    assert b"zanzibar" in index_files(mac)
    mac.configure(config)
    if "index_mode" in config:  # one of the host's own settings
        mac.restart()
    assert not client.session.call("apple_get", {"refs": "shelf:secret"}).payload.get("items")  # starts the purge
    assert b"zanzibar" not in index_files(mac)
    mac.configure("")
    if "index_mode" in config:
        mac.restart()
    assert refs(search("zanzibar")) == ["shelf:secret"]


def test_a_config_file_as_windows_saves_it_is_read(mac, stocked, search):
    mac.configure('\ufeff[Shelf]\r\nExclude-Folders = "Diary"\r\n')
    assert refs(search("report")) == ["shelf:open"]
