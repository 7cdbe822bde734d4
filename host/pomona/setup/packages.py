"""Third-party plugins, in the environment that Pomona runs from."""

from __future__ import annotations

import importlib
import os
import shutil
import subprocess
import sys
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from pomona.setup import SetupError

OWN_DISTRIBUTION = "pomona-mcp"


def plugin_packages() -> dict[str, str]:
    """Each plugin's distribution, by the plugin's name."""
    importlib.invalidate_caches()
    return {point.name: point.dist.name for point in entry_points(group="pomona") if point.dist}


def install(requirement: str) -> list[str]:
    """Returns the plugins that are new."""
    before = plugin_packages()
    local = Path(requirement).expanduser()
    _pip("install", str(local.resolve()) if local.exists() else requirement)
    return sorted(plugin_packages().keys() - before.keys())


def remove(name: str) -> str:
    """By the plugin's name or its distribution's. Returns the latter."""
    packages = {plugin: package for plugin, package in plugin_packages().items() if package != OWN_DISTRIBUTION}
    wanted = name.lower().replace("_", "-")
    package = packages.get(name) or next((p for p in packages.values() if p.lower().replace("_", "-") == wanted), None)
    if package is None:
        raise SetupError(
            f"{name!r} is no third-party plugin (installed: {', '.join(packages) or 'none'}). "
            "To leave out one of Pomona's own, set `surfaces` in config.toml."
        )
    _pip("uninstall", package)
    return package


def _pip(action: str, target: str) -> None:
    """An environment that uv made has no pip, and one that pip made may be on a Mac without uv."""
    if uv := os.environ.get("UV") or shutil.which("uv"):
        command = [uv, "pip", action, "--python", sys.executable]
    else:
        if find_spec("pip") is None:
            subprocess.run([sys.executable, "-m", "ensurepip"], stdout=sys.stderr, check=False)
        command = [sys.executable, "-m", "pip", action, *(["--yes"] if action == "uninstall" else [])]
    if subprocess.run([*command, "--", target], stdout=sys.stderr, check=False).returncode:
        raise SetupError(f"Could not {action} {target}: the installer's message above says why.")
