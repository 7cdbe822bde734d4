"""`make record-release`: write down what this release promises, for the tests of every later one."""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from pomona.testing import SampleMac
from tests.release import promises
from tests.release.releases import RECORDED


def record(folder, scratch):
    def write(name, value):
        (folder / f"{name}.json").write_text(json.dumps(value, indent=0, ensure_ascii=False) + "\n", encoding="utf-8")

    with SampleMac(scratch / "names") as mac:
        found = {name: kind(mac) for name, kind in promises.KINDS.items()}
        found["python"] = promises.python(mac, recording=True)
        write("names", {name: each.as_json() for name, each in found.items()})


if __name__ == "__main__":
    target = RECORDED / sys.argv[1]
    if target.exists():
        sys.exit(f"{target} is recorded already, and a release never changes.")
    with TemporaryDirectory() as temporary:
        (draft := Path(temporary) / "draft").mkdir()
        record(draft, Path(temporary))
        shutil.copytree(draft, target)
