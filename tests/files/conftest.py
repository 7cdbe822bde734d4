import os
import time

import pytest

from pomona.api.folders import disk
from pomona_files.testing import FilesBuilder


@pytest.fixture
def plugins():
    return ["files"]


@pytest.fixture
def mac(mac):
    mac.enable("files")
    return mac


@pytest.fixture
def files(mac):
    (mac.home / "Documents").mkdir()
    return FilesBuilder(mac.home)


@pytest.fixture
def tagging(files):
    files.add("probe")
    try:
        files.tag("probe", "Red")
    except OSError:
        pytest.skip("this disk has no extended attributes")


@pytest.fixture
def flag(monkeypatch):
    """`flag(path)` evicts as macOS 14 does. Only a Mac has such flags."""
    flags = {}
    monkeypatch.setattr(disk, "flags_of", lambda status: flags.get(status.st_ino, 0))

    def flag(path, value=disk.SF_DATALESS):
        flags[os.lstat(path).st_ino] = value
        path.chmod(path.stat().st_mode)  # for the event

    return flag


@pytest.fixture
def listed(client):
    def listed(by=client, **arguments):
        items = by.call("apple_files_list_files", limit=200, **arguments)["items"]
        return sorted(item["ref"].removeprefix("files:") for item in items)

    return listed


@pytest.fixture
def found(client):
    def found(query, **arguments):
        client.index()
        return [hit["title"] for hit in client.call("apple_files_search_files", query=query, **arguments)["items"]]

    return found


@pytest.fixture
def soon():
    """Events come a moment after the change."""

    def soon(look, expected):
        deadline = time.monotonic() + 20
        while (seen := look()) != expected and time.monotonic() < deadline:
            time.sleep(0.01)
        assert seen == expected

    return soon
