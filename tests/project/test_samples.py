import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from scripts.samples import SOURCES, fetch, wanted

LIST = """[[source]]
repository = "owner/repo"
commit = "abc"
names = ["one", "Tü #2"]
files = { "app/*.bin" = "data/*" }
"""


@pytest.fixture
def server(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_samples_appear_only_when_all_have_come_and_a_second_run_gets_the_rest(tmp_path, server):
    sources, folder, upstream = tmp_path / "list.toml", tmp_path / "samples", tmp_path / "owner/repo/abc/data"
    sources.write_text(LIST, encoding="utf-8")
    upstream.mkdir(parents=True)
    (upstream / "one").write_bytes(b"\xff\r\n")
    [failure] = fetch(sources, folder, server)
    assert failure.startswith("owner/repo/abc/data/Tü #2: HTTP Error 404")
    assert not folder.exists()
    (upstream / "one").rename(upstream / "Tü #2")
    assert fetch(sources, folder, server) == fetch(sources, folder, server) == []
    assert [path.read_bytes() for path in folder.glob("app/*.bin")] == [b"\xff\r\n"] * 2


def test_every_sample_is_pinned_to_a_commit_and_is_one_that_the_tests_have(samples):
    for here, there in wanted(SOURCES):
        assert re.fullmatch(r"[\w.-]+/[\w.-]+/[0-9a-f]{40}/.+", there)
        assert (samples / here).is_file()
