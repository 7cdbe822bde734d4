"""The Makefile's choice of Python."""

import shutil
import subprocess

import pytest

from tests.conftest import ROOT

MAKE = shutil.which("make")


@pytest.mark.skipif(not MAKE, reason="make is not installed")
@pytest.mark.parametrize(
    ("name", "version", "suits"),
    [
        ("python3", "3.15.0", False),
        ("python3", "3.9.6", False),
        ("python3", "3.14.1", True),
        ("python3.12", "3.12.4", True),
    ],
)
def test_the_environment_is_made_with_a_python_that_the_project_supports(tmp_path, name, version, suits):
    python = tmp_path / name
    python.write_text(f"#!/bin/sh\necho Python {version}\n")
    python.chmod(0o755)
    command = [MAKE, "--dry-run", "--always-make", "install"]
    plan = subprocess.run(command, cwd=ROOT, env={"PATH": str(tmp_path)}, capture_output=True, text=True, check=True)
    assert f"{python} -m venv .tools" in plan.stdout
    assert f"--python {python if suits else '3.12'} .venv" in plan.stdout
