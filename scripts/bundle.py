"""`make bundle`: dist/pomona.mcpb, for Claude Desktop."""

from __future__ import annotations

import json
import os
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from scripts.manifests import ROOT, bundle_manifest

FILES = ("pyproject.toml", "constraints.txt", "README.md", "LICENSE")
FOLDERS = ("host", "plugins")


def build(path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    # Through the links to the skills, which a bundle cannot hold.
    walked = [
        Path(at, name) for top in FOLDERS for at, _, names in os.walk(ROOT / top, followlinks=True) for name in names
    ]
    with ZipFile(path, "w", ZIP_DEFLATED, strict_timestamps=False) as bundle:
        bundle.writestr("manifest.json", json.dumps(bundle_manifest(), indent=2))
        for file in sorted([*(ROOT / name for name in FILES), *walked]):
            if "__pycache__" not in file.parts and not file.name.startswith("."):
                bundle.write(file, file.relative_to(ROOT))


if __name__ == "__main__":
    build(ROOT / "dist/pomona.mcpb")
    print("dist/pomona.mcpb")
