"""A native table."""

from __future__ import annotations

from typing import Any

from pomona_notes.decoders.body import decode_string
from pomona_notes.decoders.graph import Graph
from pomona_notes.decoders.wire import DecodeError, parse, unpack
from pomona_notes.models import Run, Table

MAX_CELLS = 100_000
TABLE_TYPE = "com.apple.notes.ICTable"
RIGHT_TO_LEFT = "CRTableColumnDirectionRightToLeft"


def decode_table(blob: bytes) -> Table:
    """The table in an attachment's `ZMERGEABLEDATA1`."""
    versions = parse("Mergeable", unpack(blob)).versions
    graph = Graph(versions[-1].graph if versions else b"")
    root = next((fields for kind, fields in graph.maps() if kind == TABLE_TYPE), None)
    if root is None:
        raise DecodeError("it holds no table")
    height, rows = _positions(graph, root.get("crRows"))
    width, columns = _positions(graph, root.get("crColumns"))
    if max(height, 1) * max(width, 1) > MAX_CELLS:
        raise DecodeError(f"it has more than {MAX_CELLS:,} cells")
    cells: list[list[list[Run]]] = [[[] for _ in range(width)] for _ in range(height)]
    for column in graph.object(root.get("cellColumns")).dictionary.entries:
        # The cells of deleted rows and columns stay in the blob, with no position.
        if (x := columns.get(graph.uuid(column.key))) is not None:
            for cell in graph.object(column.value).dictionary.entries:
                if (y := rows.get(graph.uuid(cell.key))) is not None:
                    cells[y][x] = decode_string(graph.object(cell.value).string)
    return Table(cells, right_to_left=graph.text(root.get("crTableColumnDirection")) == RIGHT_TO_LEFT)


def _positions(graph: Graph, ref: Any) -> tuple[int, dict[bytes, int]]:
    """How many rows or columns an ordered set has, and the position of each under the UUID that cells know it by."""
    ordering = graph.object(ref).ordered_set.ordering
    order = {slot.uuid: position for position, slot in enumerate(ordering.array.slots)}
    names = ((graph.uuid(entry.key), graph.uuid(entry.value)) for entry in ordering.names.entries)
    return len(ordering.array.slots), order | {name: order[slot] for slot, name in names if slot in order}
