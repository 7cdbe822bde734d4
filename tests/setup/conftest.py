import pytest

from pomona.relay import link


@pytest.fixture
def mac(mac, monkeypatch):
    monkeypatch.setenv("HOME", str(mac.home))
    monkeypatch.delenv("POMONA_DATA_DIR", raising=False)
    yield mac
    link.stop(mac.data_dir)
