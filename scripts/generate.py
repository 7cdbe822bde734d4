"""`make generate`: write every file that is derived from another. A test fails when one is stale."""

from __future__ import annotations

from pathlib import Path

from scripts.api_reference import api_reference
from scripts.manifests import ROOT, manifests
from scripts.reference import reference


def generated() -> dict[Path, str]:
    return manifests() | {ROOT / "docs/reference.md": reference(), ROOT / "docs/api.md": api_reference()}


if __name__ == "__main__":
    for path, content in generated().items():
        path.write_text(content, encoding="utf-8")
