"""What the index says of itself."""

from datetime import UTC, datetime

from pomona.api import StoreState, UnavailableError
from tests.host.fakes import Shelf


def last_indexed(client):
    surfaces = client.call("apple_index_health")["surfaces"]
    return {name: each.get("last_indexed") for name, each in surfaces.items()}


def test_each_app_has_its_own_time_of_last_indexing_which_outlives_a_restart(mac, shelf, crate, client):
    shelf.put("a", "apple")
    assert last_indexed(client) == {"shelf": None, "crate": None}
    before = datetime.now(UTC).replace(microsecond=0)
    client.call("apple_index", surfaces=["shelf"])
    times = last_indexed(client)
    assert before <= datetime.fromisoformat(times["shelf"]) <= datetime.now(UTC)
    assert times["crate"] is None
    mac.restart()
    assert last_indexed(client) == times
    client.call("apple_index", action="purge", surfaces=["shelf"])
    assert last_indexed(client)["shelf"] is None


def test_an_app_that_is_read_through_apple_events_goes_by_its_own_name(install, client):
    store, fallback = Shelf("shelf"), Shelf("shelf")
    store.failure = UnavailableError(StoreState.DENIED, "Denied.", "Grant it.", pane="pane")
    fallback.put("a", "apple")
    install("shelf", source=store, fallback=fallback)
    with fallback.holding():
        results = [client.call("apple_index", wait_seconds=0), client.call("apple_search", query="apple")]
    results += [client.index(), client.call("apple_index_health"), client.call("apple_check_changes")]
    assert [list(each["surfaces"]) for each in results[2:]] == [["shelf"]] * 3
    assert "(through" not in str(results)
