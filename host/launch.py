"""What the Claude Code plugin and the Claude Desktop bundle run. It needs only Python and uv."""

import sys
from pathlib import Path

sys.dont_write_bytecode = True  # the plugin's folder is not ours to write to

from pomona.relay.bootstrap import main  # noqa: E402

main(Path(__file__).resolve().parents[1])
