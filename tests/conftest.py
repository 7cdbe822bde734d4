import os
import shutil
import sqlite3
from pathlib import Path

import pytest
import structlog

from pomona.relay.location import default_model_cache
from pomona.testing import SampleMac

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = next(filter(Path.is_dir, [ROOT.parent / "shared" / "samples"]), ROOT / ".samples")
MODEL_CACHE = os.environ.get("POMONA_MODEL_CACHE") or str(default_model_cache())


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


def pytest_configure(config):
    config.addinivalue_line("markers", "samples: reads the Apple-written samples")
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("warning"))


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
