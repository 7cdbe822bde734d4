"""A plugin with `OptInSettings` is off until the user switches it on."""

import pytest

from pomona.api import OptInSettings, Prompt, Tool
from pomona.server.prompts import list_prompts
from tests.host.fakes import Shelf

ON = "[attic]\nenabled = true\n"


class AtticSettings(OptInSettings):
    offer = "your attic"


class Attic(Shelf):
    looks = closings = 0

    def stamp(self):
        self.looks += 1
        return super().stamp()

    def close(self):
        self.closings += 1


def rummage(ctx) -> dict:
    """Look around."""
    return {}


def survey(ctx) -> dict:
    """Look around all apps."""
    return {}


@pytest.fixture
def attic(install, shelf):
    shelf.put("s", "A ladder")
    tools = [Tool(rummage), Tool(survey, across_apps=True)]
    prompts = [Prompt(name="tidy", description="Tidy up.", template="Tidy up.")]
    source = install("attic", settings=AtticSettings, source=Attic("attic"), tools=tools, prompts=prompts)
    source.put("a", "The harpsichord")
    return source


def finds(client, query="harpsichord"):
    client.index()
    return [hit["ref"] for hit in client.call("apple_search", query=query)["items"]]


def indexed(mac):
    mac.host.indexer.wait(30)
    with mac.host.indexer.storage.use() as parts:
        return set(parts.catalogue.totals())


def test_while_off_it_has_nothing_and_is_never_asked(mac, attic, client):
    assert finds(client) == []
    assert "degraded" not in client.call("apple_search", query="ladder")
    assert not {"apple_attic_rummage", "apple_attic_diagnostics", "apple_survey"} & set(client.tools)
    assert list_prompts(client.session).prompts == []
    report = client.call("apple_diagnostics")
    assert report["ok"]
    assert list(report["surfaces"]) == ["shelf"]
    assert [(each["name"], each["offer"]) for each in report["switched_off"]] == [("attic", "your attic")]
    assert (attic.looks, indexed(mac)) == (0, {"shelf"})


def test_asking_for_it_says_why_it_is_missing(attic, client):
    for error in (client.error("apple_attic_rummage"), client.error("apple_search", query="x", surfaces=["attic"])):
        assert error["error"] == "The attic source is switched off."
        assert "APPLE_ATTIC_ENABLED=1" in error["hint"]
    assert "switched off" in str(client.error("apple_get", refs=["attic:a"]))


def test_naming_it_in_surfaces_is_not_enough(mac, attic):
    client = mac.client(POMONA_SURFACES="attic,shelf")
    assert finds(client) == []
    assert "not enough" in client.call("apple_search", query="ladder")["degraded"][0]["hint"]
    mac.configure('surfaces = ["attic"]')
    assert "not enough" in mac.client().call("apple_diagnostics")["ignored_settings"][0]
    assert attic.looks == 0


@pytest.mark.parametrize(
    ("configured", "requested", "is_service", "is_on"),
    [
        (None, "1", False, True),
        (None, "1", True, False),
        ("true", "", True, True),
        ("true", "0", False, False),
        ("false", "1", False, False),
    ],
)
def test_the_config_file_is_a_ceiling(mac, attic, configured, requested, is_service, is_on):
    mac.configure(f"[attic]\nenabled = {configured}" if configured else "")
    mac.host.is_service = is_service
    assert finds(mac.client(APPLE_ATTIC_ENABLED=requested)) == (["attic:a"] if is_on else [])


def test_one_clients_switch_shows_nothing_to_another(mac, attic, client):
    mac.environ["APPLE_ATTIC_ENABLED"] = "1"  # the host has the environment of the client that started it
    assert finds(mac.client(APPLE_ATTIC_ENABLED="1")) == ["attic:a"]
    assert finds(client) == []
    assert "harpsichord" not in str(client.call("apple_search", query="harpsicord"))
    assert "attic" not in client.call("apple_index_health")["surfaces"]
    mac.restart()
    finds(client)
    assert indexed(mac) == {"attic", "shelf"}


@pytest.mark.parametrize("config", ["", "[attic]\nenabled = false"])
def test_switching_it_off_empties_its_index_and_ends_its_watches(mac, attic, client, config):
    mac.configure(ON)
    assert finds(client) == ["attic:a"]
    mac.configure(config)
    assert finds(client) == []
    assert (indexed(mac), attic.closings) == ({"shelf"}, 1)
    mac.configure(ON)
    assert finds(client) == ["attic:a"]


def test_a_switch_that_cannot_be_read_refuses(mac, attic):
    result = mac.client(APPLE_ATTIC_ENABLED="maybe").call("apple_search", query="harpsichord")
    assert "APPLE_ATTIC_ENABLED is not valid" in result["degraded"][0]["reason"]
    assert attic.looks == 0
