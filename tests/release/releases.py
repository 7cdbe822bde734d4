"""The recorded releases. Each is a folder that `make record-release` wrote, and that is never edited."""

import json
from pathlib import Path

import pytest

RECORDED = Path(__file__).parent / "recorded"

every_release = pytest.mark.parametrize("release", sorted(RECORDED.glob("[!.]*")), ids=lambda folder: folder.name)


def read(release, name):
    return json.loads((release / f"{name}.json").read_bytes())
