"""A real host on a file system that is really full: a small one, mounted in a namespace that needs no privileges."""

import shutil
import subprocess
import sys

import pytest

from tests.resilience.apps import SOAK
from tests.resilience.light_host import CHECKOUT

ON_A_SMALL_DISK = ["unshare", "-Urm", "sh", "-c", 'mount -t tmpfs -o size=256m none "$0" && exec "$@"']


@pytest.mark.parametrize("seed", range(2 + SOAK // 15))
def test_a_full_disk_is_named_live_reads_go_on_and_the_index_heals(tmp_path, seed):
    (data_dir := tmp_path / "data").mkdir()
    if not shutil.which("unshare") or subprocess.run([*ON_A_SMALL_DISK, data_dir, "true"]).returncode:
        pytest.skip("this system has no user namespaces, which the small disk needs")
    story = [sys.executable, "-m", "tests.resilience.full_disk", tmp_path, str(seed)]
    assert subprocess.run([*ON_A_SMALL_DISK, data_dir, *story], cwd=CHECKOUT).returncode == 0
