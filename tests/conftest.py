import gc
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest
import structlog
import xattr

from pomona.core.plugins import installed
from pomona.relay.location import default_model_cache
from pomona.system.memory import GC_ALLOCATIONS
from pomona.testing import SampleMac
from tests.kept_readers import KeptReaders

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = next(filter(Path.is_dir, [ROOT.parent / "shared" / "samples"]), ROOT / ".samples")
MODEL_CACHE = os.environ.get("POMONA_MODEL_CACHE") or str(default_model_cache())
RAM_DISK = Path("/dev/shm")
RAM_DISK_BYTES = 4 * 10**9
SLOW_FOLDERS = ("web", "resilience", "setup", "release", "host")
"""They start real processes. They run first, so that no worker is left with a long file when the others are done."""


def pytest_report_header():
    return f"SQLite {sqlite3.sqlite_version}; Apple-written samples {'found' if SAMPLES.is_dir() else 'not found'}"


def unpublished(path):
    """For a sample that `make samples` does not get: expected values, what needs them, or a hand-edited file."""
    if not path.exists():
        pytest.skip(f"{path.name} is not among the files that `make samples` gets")
    return path


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "samples" in item.fixturenames:
            item.add_marker("samples")
    items.sort(key=lambda item: not any(item.path.is_relative_to(ROOT / "tests" / each) for each in SLOW_FOLDERS))


def pytest_collection_finish():
    gc.freeze()  # as a host does once it has started: every full collection would go through all that was imported


def keep_temporary_files_in_memory():
    """Making, closing and removing one shard waits most of a second for a slow disk, and the tests make hundreds.

    `make soak` stays on the real disk, as does any run that sets TMPDIR.
    """
    if "TMPDIR" in os.environ or "POMONA_SOAK" in os.environ or not os.access(RAM_DISK, os.W_OK):
        return
    runs_programs = not os.statvfs(RAM_DISK).f_flag & getattr(os, "ST_NOEXEC", 0)
    if runs_programs and shutil.disk_usage(RAM_DISK).free >= RAM_DISK_BYTES and keeps_attributes(RAM_DISK):
        os.environ["TMPDIR"] = tempfile.tempdir = str(RAM_DISK)


def keeps_attributes(folder):
    """Files' tags need extended attributes, which a RAM disk has only since Linux 6.6."""
    try:
        with tempfile.NamedTemporaryFile(dir=folder) as file:
            xattr.setxattr(file.name, "user.tag", b"red")
    except OSError:
        return False
    return True


def pytest_configure(config):
    keep_temporary_files_in_memory()
    gc.set_threshold(GC_ALLOCATIONS)
    config.addinivalue_line("markers", "samples: reads the Apple-written samples")
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("warning"))


@pytest.fixture(scope="session", autouse=True)
def _find_plugins_once():
    """Reading every package's entry points takes as long as all the rest of a sample host's start."""
    with patch("pomona.testing.mac.installed", cache(installed)):
        yield


@pytest.fixture(scope="session", autouse=True)
def _keep_readers():
    with closing(KeptReaders()) as readers, patch("pomona.attachments.extractor.Child", readers):
        yield


@pytest.fixture
def plugins():
    """The installed plugins that `mac` loads; None for all. Override it in a folder's conftest or in a module."""


@pytest.fixture
def mac(tmp_path, plugins):
    with SampleMac(tmp_path, plugins, POMONA_MODEL_CACHE=MODEL_CACHE) as mac:
        yield mac
    shutil.rmtree(mac.data_dir / "index", ignore_errors=True)


@pytest.fixture
def client(mac):
    return mac.client()


@pytest.fixture
def samples():
    if not SAMPLES.is_dir():
        pytest.skip("the Apple-written samples are missing: run `make samples`")
    return SAMPLES
