"""A download of the real model that is cut off, from a stand-in for the hub."""

import hashlib
import json
import os
import signal
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from pomona.index.embedder import DEFAULT_MODEL, Model
from pomona.relay import link
from pomona.relay.client import HostClient
from tests.conftest import MODEL_CACHE
from tests.host.fakes import gaps, refs
from tests.host.processes import wait_until
from tests.real_host import environ_of
from tests.resilience.apps import SOAK, Item, Notes
from tests.resilience.light_host import answers

REVISION = "a" * 40
WEIGHTS = "onnx/model_quantized.onnx"


class Hub(ThreadingHTTPServer):
    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files = files
        self.stalling = None
        """The file whose second half never comes."""
        self.closing = threading.Event()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, files = self.path.partition("?")[0], self.server.files
        name = path.partition("/resolve/")[2].partition("/")[2]
        if name:
            body = files[name]
        elif "/tree/" in path:
            listing = [{"type": "file", "path": key, "size": len(files[key]), "oid": digest(key)} for key in files]
            body = json.dumps(listing).encode()
        else:
            siblings = [{"rfilename": key} for key in files]
            body = json.dumps({"id": DEFAULT_MODEL, "sha": REVISION, "siblings": siblings}).encode()
        self.send_response(200)
        for header in (("Content-Length", len(body)), ("ETag", f'"{digest(name)}"'), ("X-Repo-Commit", REVISION)):
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            stalls = name == self.server.stalling
            with suppress(OSError):
                self.wfile.write(body[: len(body) // 2] if stalls else body)
            self.server.closing.wait(None if stalls else 0)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def digest(name):
    return hashlib.sha1(name.encode()).hexdigest()


def cached(cache, name):
    return list(Path(cache).glob(f"models--{DEFAULT_MODEL.replace('/', '--')}/snapshots/*/{name}"))


@pytest.fixture
def hub():
    if not cached(MODEL_CACHE, WEIGHTS):
        Model(DEFAULT_MODEL, Path(MODEL_CACHE))
    folder = cached(MODEL_CACHE, WEIGHTS)[0].parents[1]
    with Hub({str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.*")}) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.05]).start()
        yield hub
        hub.closing.set()
        hub.shutdown()


@pytest.mark.parametrize("cut_off", ["tokenizer.json", WEIGHTS][:SOAK])
def test_keywords_work_meanwhile_and_the_next_host_finishes_the_download(mac, hub, tmp_path, cut_off):
    [ref] = Notes(mac.home).add(Item("Sourdough", "Feed the starter with rye flour."))
    settings = {
        "POMONA_MODEL": DEFAULT_MODEL,
        "POMONA_MODEL_CACHE": str(tmp_path / "models"),
        "POMONA_SURFACES": "notes",
    }
    environ = environ_of(mac, HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}", HF_HUB_OFFLINE="0", **settings)
    hub.stalling = cut_off
    try:
        with HostClient(mac.data_dir, environ) as client:
            client.call("apple_index", {"wait_seconds": 0})
            wait_until(lambda: all(cached(tmp_path / "models", name) for name in hub.files if name != cut_off))
            wait_until(lambda: client.call("apple_index_health", {})["surfaces"]["notes"]["up_to_date"])
            found = client.call("apple_search", {"query": "rye"})
            assert refs(found) == [ref]
            assert "keyword only" in gaps(found)
            os.kill(int((mac.data_dir / "host.lock").read_text()), signal.SIGKILL)
        wait_until(lambda: not answers(mac.data_dir))

        hub.stalling = None
        with HostClient(mac.data_dir, environ) as client:
            report = client.call("apple_index", {"wait_seconds": 45})
            assert (report["state"], gaps(report)) == ("done", "")
            found = client.call("apple_search", {"query": "baking bread"})
            assert (refs(found), found["index"]) == ([ref], "complete")
    finally:
        link.stop(mac.data_dir)
