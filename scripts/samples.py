"""`make samples`: the public files that the conformance tests read, from the repositories that published them."""

from __future__ import annotations

import sys
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from pomona.api.files import replace_file

ROOT = Path(__file__).resolve().parents[1]
SOURCES = ROOT / "tests/samples.toml"
FOLDER = ROOT / ".samples"
SERVER = "https://raw.githubusercontent.com"
PARALLEL_DOWNLOADS = 4
TIMEOUT_SECONDS = 60


def wanted(sources: Path) -> Iterator[tuple[str, str]]:
    """Each file's place here, and its `owner/repository/commit/path`."""
    for source in tomllib.loads(sources.read_text(encoding="utf-8"))["source"]:
        for here, there in source["files"].items():
            for name in source.get("names", [""]):
                yield here.replace("*", name), f"{source['repository']}/{source['commit']}/{there.replace('*', name)}"


def fetch(sources: Path, folder: Path, server: str) -> list[str]:
    """Download what is missing, and return what failed. `folder` appears only once it is whole."""
    work = folder if folder.exists() else folder.with_name(f"{folder.name}-partial")

    def download(file: tuple[str, str]) -> str | None:
        here, there = file
        if not (work / here).exists():
            try:
                with urlopen(f"{server}/{quote(there)}", timeout=TIMEOUT_SECONDS) as response:
                    replace_file(work / here, response.read())
            except (OSError, HTTPException) as error:
                return f"{there}: {error}"
        return None

    with ThreadPoolExecutor(PARALLEL_DOWNLOADS) as pool:
        failures = list(filter(None, pool.map(download, wanted(sources))))
    if not failures:
        work.rename(folder)
    return failures


if __name__ == "__main__":
    if failures := fetch(SOURCES, FOLDER, sys.argv[1] if sys.argv[1:] else SERVER):
        advice = "These could not be downloaded. Run it again, or correct tests/samples.toml:"
        sys.exit("\n  ".join([advice, *failures]))
    print(f"The samples are in {FOLDER}.")
