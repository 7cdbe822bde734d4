"""`python -m benchmarks.scale FOLDER TIMES PART...`: a generated Mac at TIMES the usual size, through MCP.

The Mac and its indexes are kept in FOLDER, so that searches can be measured again without embedding again.
`PEER` names the peer's program, and `RELEASED` a checkout of the last release that is installed in its `.venv`.
"""

from __future__ import annotations

import argparse
import asyncio
import shutil
from pathlib import Path

from benchmarks.scale import building, searching
from benchmarks.scale.lifetime import Lifetime
from benchmarks.scale.stage import Stage

PARTS = {
    part.__name__: part
    for part in (
        building.mail,
        building.indexing,
        building.release_indexing,
        searching.mail_search,
        searching.hybrid,
        searching.filters,
        searching.rerank,
        searching.start,
        searching.serving,
        building.references,
    )
}
SHORT_CUTS = {"indexing_with_stand_ins": building.indexing_with_stand_ins}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("times", type=float)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all. Or {', '.join(SHORT_CUTS)}")
    options = parser.parse_args()
    stage = Stage(options.folder.absolute() / f"{options.times:g}x", options.times)
    if not stage.home.exists():
        shutil.rmtree(stage.root / "draft", ignore_errors=True)
        Lifetime(stage.root / "draft", options.times).write()
        (stage.root / "draft").rename(stage.home)
    for name in options.parts or PARTS:
        try:
            asyncio.run((PARTS | SHORT_CUTS)[name](stage))
        finally:
            stage.stop()
