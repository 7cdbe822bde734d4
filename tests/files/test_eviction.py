"""Files that are only in the cloud, as macOS 13 and macOS 14 leave them."""

import os
from unittest.mock import Mock

import pytest

from pomona.api import cloud, forbid_downloads


@pytest.fixture(params=["stub", "dataless"])
def evict(request, files, flag):
    return files.evict if request.param == "stub" else lambda path: flag(files.path(path))


def test_evicted_files_are_listed_and_counted_once_but_never_read(files, evict, client, found):
    for number in range(3):
        files.add(f"iCloud Drive/Lease {number}.txt", "quince")
        evict(f"iCloud Drive/Lease {number}.txt")
    item = client.call("apple_files_list_files", name="lease 0")["items"][0]
    assert (item["title"], item["size"], item["downloaded"]) == ("Lease 0.txt", 6, False)
    assert (found("quince"), len(found("lease"))) == ([], 3)
    [notice] = client.call("apple_files_search_files", query="lease")["degraded"]
    assert notice["reason"].endswith(": 3.")
    result = client.call("apple_files_get_file", ref=item["ref"])
    assert "text" not in result
    assert result["path"].endswith("/Lease 0.txt")
    assert "not downloaded" in client.error("apple_read_attachment", ref=item["ref"] + "#file")["error"]
    assert client.call("apple_files_diagnostics")["probes"][1]["files"] == 3


def test_eviction_keeps_the_text_that_was_indexed(files, evict, client, found, soon):
    files.add("Documents/lease.txt", "quince")
    assert found("quince") == ["lease.txt"]
    evict("Documents/lease.txt")
    soon(lambda: [each.get("downloaded") for each in client.call("apple_files_list_files")["items"]], [False])
    assert found("quince") == ["lease.txt"]


def test_an_evicted_folder_is_not_entered(files, flag, client, monkeypatch):
    flag(files.add("Documents/Old/a.txt").parent)
    monkeypatch.setattr("pomona.api.folders.folder_tree.FileEvents", lambda *_, **__: Mock(follow=lambda paths: set()))
    monkeypatch.setattr(os, "scandir", scandir := Mock(wraps=os.scandir))
    result = client.call("apple_files_list_files")
    assert (result["items"], result["degraded"][0]["capability"]) == ([], "evicted")
    assert not [call for call in scandir.call_args_list if "Old" in str(call)]
    client.error("apple_files_get_file", ref="files:Documents/Old/a.txt")


def test_an_evicted_ignore_file_hides_its_folder(files, evict, listed):
    files.add("Documents/app/.gitignore", "secret.txt")
    files.add("Documents/app/secret.txt")
    evict("Documents/app/.gitignore")
    assert listed() == []


def test_a_package_with_an_evicted_part_is_evicted(files, flag, client):
    flag(files.add("Documents/Plan.pages/Index.zip", "PK"))
    [item] = client.call("apple_files_list_files")["items"]
    assert (item["title"], item["downloaded"]) == ("Plan.pages", False)


def test_on_a_mac_downloads_are_forbidden_before_a_folder_is_read(files, listed, monkeypatch):
    system = Mock(**{"setiopolicy_np.return_value": 0})
    monkeypatch.setattr(cloud, "sys", Mock(platform="darwin"))
    monkeypatch.setattr(cloud, "ctypes", Mock(CDLL=lambda *_, **__: system))
    forbid_downloads.cache_clear()
    listed()
    system.setiopolicy_np.assert_called_once_with(3, 0, 1)
