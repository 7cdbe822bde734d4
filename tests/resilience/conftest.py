import pytest

from tests.host.fakes import fake_model
from tests.resilience.apps import APPS


@pytest.fixture(params=APPS)
def app(request, mac):
    """Each app in turn, as the only plugin."""
    mac.plugins = [request.param]
    return APPS[request.param](mac.home)


@pytest.fixture
def embedded(mac, monkeypatch):
    """Switches search by meaning on, with a fake model. The list of all that it has embedded."""
    texts = []
    monkeypatch.setattr("pomona.index.embedder.Model", fake_model(texts))
    mac.environ["POMONA_MODEL"] = "64"
    return texts
