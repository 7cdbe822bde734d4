"""The plugin's first start, with a stand-in for uv that takes as long as the test says."""

import json
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from scripts.manifests import ROOT
from tests.real_host import environ_of

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


@contextmanager
def launched(mac, tmp_path, status):
    runtime, uv, launcher = tmp_path / "runtime", tmp_path / "uv", tmp_path / "launch.py"
    python = runtime / "venv/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n', encoding="utf-8")
    uv.write_text(f"#!/bin/sh\nuntil test -e {tmp_path}/go; do sleep 0.05; done\nexit {status}\n", encoding="utf-8")
    for program in (python, uv):
        program.chmod(0o700)
    start = f"from pomona.relay import bootstrap as b\nb.PATIENCE_SECONDS = 0\nb.main(b.Path({str(ROOT)!r}))"
    launcher.write_text(start, encoding="utf-8")
    options = {"POMONA_WRITES": "notes", "POMONA_ENABLE": "files", "POMONA_SURFACES": "${user_config.surfaces}"}
    environ = environ_of(mac, UV=str(uv), POMONA_RUNTIME_DIR=str(runtime), **options)
    with subprocess.Popen(
        [sys.executable, launcher], env=environ, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:

        def say(**message):
            child.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            child.stdin.flush()

        def tools():
            say(id=2, method="tools/list")
            return {tool["name"]: tool for tool in json.loads(child.stdout.readline())["result"]["tools"]}

        try:
            say(id=1, method="initialize", params=HELLO)
            child.stdout.readline()
            say(method="notifications/initialized")
            assert "still installing" in tools()["apple_diagnostics"]["description"]
        finally:
            Path(tmp_path, "go").touch()
        assert json.loads(child.stdout.readline())["method"] == "notifications/tools/list_changed"
        yield tools


def test_a_slow_first_start_says_what_it_waits_for_and_then_serves(mac, tmp_path):
    with launched(mac, tmp_path, status=0) as tools:
        assert {"apple_search", "apple_undo", "apple_files_get_file"} <= tools().keys()


def test_a_failed_installation_names_its_log(mac, tmp_path):
    with launched(mac, tmp_path, status=1) as tools:
        assert "install.log" in tools()["apple_diagnostics"]["description"]
