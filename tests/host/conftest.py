import sys
from types import ModuleType

import pytest

from pomona.api import API_VERSION, hookimpl
from tests.host.fakes import Shelf, fake_model
from tests.host.processes import RealMac


@pytest.fixture
def mac(mac, monkeypatch):
    """With no plugins but those that the test installs."""
    monkeypatch.setattr("pomona.testing.mac.installed", list)
    return mac


@pytest.fixture
def install(mac, monkeypatch):
    """`install("toy", tools=[...])` adds a plugin whose hook `pomona_tools` gives that value."""

    def returning(value):
        return hookimpl(lambda: value)

    def install(name, api=API_VERSION, **hooks):
        module = ModuleType(f"pomona_test_{name}_{len(sys.modules)}")
        module.POMONA_API = api
        for hook, value in hooks.items():
            setattr(module, f"pomona_{hook}", returning(value))
        monkeypatch.setitem(sys.modules, module.__name__, module)
        mac.add_plugin(name, module.__name__)
        return hooks.get("source")

    return install


@pytest.fixture
def shelf(install):
    return install("shelf", source=Shelf("shelf"))


@pytest.fixture
def crate(install):
    """A second app."""
    return install("crate", source=Shelf("crate"))


@pytest.fixture
def embedded(mac, monkeypatch):
    """Switches search by meaning on, with a fake model. The list of all that it has embedded."""
    texts = []
    monkeypatch.setattr("pomona.index.embedder.Model", fake_model(texts))
    mac.environ["POMONA_MODEL"] = "64"
    return texts


@pytest.fixture
def search(client):
    """Search an index that is current."""

    def search(query=None, **arguments):
        client.index()
        return client.call("apple_search", query=query, **arguments)

    return search


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def shared_mac(tmp_path_factory):
    """One real host for the tests that leave it running."""
    with RealMac(tmp_path_factory.mktemp("shared")) as mac:
        mac.pomona("index", TZ="Asia/Tokyo", APPLE_NOTES_MAX_RESULTS="1")  # which no later client may inherit
        yield mac


@pytest.fixture
def own_mac(tmp_path):
    with RealMac(tmp_path) as mac:
        yield mac
