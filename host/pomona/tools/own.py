"""The host's own tools. They take a `HostContext`, through which they reach what plugins cannot."""

from pomona.api import Tool
from pomona.tools.diagnostics import diagnostics, diagnostics_tool
from pomona.tools.exporting import EXPORT
from pomona.tools.indexing import check_changes, index, index_health
from pomona.tools.reading import get, read_attachment, search, skill
from pomona.tools.undoing import undo
from pomona.tools.watching import changes, watch

__all__ = ["HOST_TOOLS", "diagnostics_tool"]

HOST_TOOLS = [
    Tool(search),
    Tool(get),
    Tool(read_attachment),
    Tool(index, keeps_state=True),
    Tool(changes),
    Tool(watch, keeps_state=True),
    Tool(undo, writes=True, needs_confirm=True),
    EXPORT,
    *map(Tool, (check_changes, index_health, diagnostics, skill)),
]
