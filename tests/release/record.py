"""`make record-release`: write down what this release promises, for the tests of every later one."""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from pomona.testing import SampleMac
from tests.release import calls, promises, routes, stored
from tests.release.releases import RECORDED


def record(folder, scratch):
    def write(name, value):
        (folder / f"{name}.json").write_text(json.dumps(value, indent=0, ensure_ascii=False) + "\n", encoding="utf-8")

    with SampleMac(scratch / "names") as mac:
        found = {name: kind(mac) for name, kind in promises.KINDS.items()}
        found["python"] = promises.python(mac, recording=True)
        write("names", {name: each.as_json() for name, each in found.items()})
    with stored.embedding_mac(scratch / "results") as (mac, _):
        results = calls.result_keys(mac)
        assert results.keys() == mac.host.tools.keys(), f"add to calls.py: {mac.host.tools.keys() - results.keys()}"
        write("results", results)
    with SampleMac(scratch / "routes") as mac:
        answers = routes.answers(mac)
        assert answers.keys() == routes.REQUESTS.keys(), routes.REQUESTS.keys() - answers.keys()
        write("routes", answers)
    write("stored", stored.record(scratch / "stored", folder))


if __name__ == "__main__":
    target = RECORDED / sys.argv[1]
    if target.exists():
        sys.exit(f"{target} is recorded already, and a release never changes.")
    with TemporaryDirectory() as temporary:
        (draft := Path(temporary) / "draft").mkdir()
        record(draft, Path(temporary))
        shutil.copytree(draft, target)
