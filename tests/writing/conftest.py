import pytest

from tests.writing import jotter


@pytest.fixture
def mac(mac):
    jots = {
        "a": {"text": "first draft", "folder": "Work", "file": "plan.txt"},
        "b": {"text": "diary", "folder": "Home"},
    }
    jotter.save(mac.home, jots)
    mac.add_plugin("jotter", "tests.writing.jotter")
    return mac


@pytest.fixture
def connect(mac):
    return lambda **more: mac.client(**{"POMONA_SURFACES": "jotter", "APPLE_JOTTER_ALLOW_WRITES": "1", **more})


@pytest.fixture
def writer(connect):
    return connect()


@pytest.fixture
def app(mac):
    return mac.app("jotter")


@pytest.fixture
def text_of(mac):
    return lambda key: jotter.load(mac.home)[key]["text"]


@pytest.fixture
def plugins():
    return []
