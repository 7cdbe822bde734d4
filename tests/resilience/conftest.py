import pytest

from tests.host.fakes import fake_model
from tests.resilience.apps import EVERY_APP, SWITCHED_ON


@pytest.fixture(params=[name for name in EVERY_APP if name != "files"])
def app(request, mac):
    """Each app with a SQLite store in turn, as the only plugin."""
    mac.plugins = [request.param]
    mac.configure(SWITCHED_ON)
    return EVERY_APP[request.param](mac.home)


@pytest.fixture
def embedded(mac, monkeypatch):
    """Switches search by meaning on, with a fake model. The list of all that it has embedded."""
    texts = []
    monkeypatch.setattr("pomona.index.embedder.Model", fake_model(texts))
    mac.environ["POMONA_MODEL"] = "64"
    return texts
