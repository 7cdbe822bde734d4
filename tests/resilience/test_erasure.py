"""Text that has left the index is in no file of the data folder."""

import os
from contextlib import suppress

import pytest

from tests.resilience import private

WORDS = [b"zqfiled", b"zqaway", b"zqwith", b"zqexwif", b"zqdiar", b"zqclinic"]
TRIGRAM = private.RARE_CHARACTERS[:2].encode()


def written_parts(path):
    """Edge's files are large and nearly all holes."""
    with path.open("rb", buffering=0) as file, suppress(OSError):  # ENXIO: no more data
        end = 0
        while True:
            start = file.seek(end, os.SEEK_DATA)
            end = file.seek(start, os.SEEK_HOLE)
            yield os.pread(file.fileno(), end - start, start).lower()


def traces(folder, words):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != "config.toml"]
    return {(path.name, word) for path in files for part in written_parts(path) for word in words if word in part}


@pytest.fixture(autouse=True)
def _indexed(mac, embedded, client):
    private.write_open_items(mac.home)
    private.write_secrets(mac)
    client.index()
    for item in client.call("apple_feed")["items"]:
        client.call("apple_vote", id=item["id"], vote=1)
    assert {word for _, word in traces(mac.data_dir, [*WORDS[:4], TRIGRAM])} == {*WORDS[:4], TRIGRAM}


def test_what_the_config_file_excludes_leaves_no_trace(mac, client):
    mac.configure(private.as_config("exclusions"))
    client.index()
    assert traces(mac.data_dir, [*WORDS, TRIGRAM]) == set()


def test_deleted_text_is_overwritten_and_a_purge_leaves_no_fragment(mac, client):
    (mac.home / "Library").rename(mac.home / "Earlier")
    private.write_open_items(mac.home)
    client.index()
    assert traces(mac.data_dir, WORDS) == set()
    client.call("apple_index", action="purge")
    assert traces(mac.data_dir, [TRIGRAM]) == set()
