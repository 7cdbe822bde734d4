import sys
from types import ModuleType

import pytest

from pomona.api import API_VERSION, hookimpl
from tests.discover.chat_server import ChatServer
from tests.host.fakes import Shelf


@pytest.fixture
def app(mac, monkeypatch):
    """`app("letters")` installs a third-party source that discover has never heard of, and gives it."""

    def install(name, tools=()):
        source, module = Shelf(name), ModuleType(f"pomona_test_{name}")
        module.POMONA_API = API_VERSION
        module.pomona_source = hookimpl(lambda: source)
        module.pomona_tools = hookimpl(lambda: tools)
        monkeypatch.setitem(sys.modules, module.__name__, module)
        mac.add_plugin(name, module.__name__)
        return source

    return install


@pytest.fixture
def chat():
    with ChatServer() as server:
        yield server
