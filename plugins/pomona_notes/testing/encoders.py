"""Writing Notes' blobs, for the builder. The product itself only ever decodes."""

from __future__ import annotations

import gzip
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from pomona_notes.decoders.body import BOLD, ITALIC
from pomona_notes.decoders.markup import TAG, is_rule, is_tag, pipe_cells
from pomona_notes.decoders.table import RIGHT_TO_LEFT, TABLE_TYPE
from pomona_notes.decoders.transcript import SEGMENT_TYPE
from pomona_notes.decoders.wire import message
from pomona_notes.models import (
    NOTE_LINK_UTI,
    OBJECT,
    PLAIN,
    SURFACE,
    TABLE_UTI,
    TAG_UTI,
    Block,
    Embed,
    ParagraphStyle,
    Run,
    Style,
    Table,
)

Fields = dict[str, object]
AddRow = Callable[[str, Fields], Embed]
"""Adds the row of an embedded object, given its UTI and its columns."""

_MARKERS = {
    "# ": Block.TITLE,
    "## ": Block.HEADING,
    "### ": Block.SUBHEADING,
    "* ": Block.BULLET,
    "- ": Block.DASH,
    "- [ ] ": Block.CHECKLIST,
    "- [x] ": Block.CHECKLIST,
}
_LINE = re.compile(r"(?P<quote>> )?(?:(?P<indent> *)(?P<marker>#{1,3} |- \[[ x]\] |[-*] |\d+\. ))?(?P<text>.*)")
_SPAN = re.compile(
    r"\[(?P<label>[^\[\]]+)\]\((?P<url>[^)\s]+)\)|://\S+|\*\*(?P<bold>.+?)\*\*|~~(?P<strike>.+?)~~"
    rf"|\*(?P<italic>\S.*?)\*|(?P<tag>{TAG.pattern})"
)


def parse_markdown(text: str, add_row: AddRow) -> list[Run]:
    """The runs of a body written in a little Markdown, one line a paragraph.

    It knows `#` to `###`, `-`, `*`, `1.`, `- [ ]` and `- [x]` (four spaces an indent), `>`, fenced code, pipe tables,
    `**bold**`, `*italic*`, `~~strike~~`, `[text](url)`, `[text](notes:ID)` for a note link, and `#tag`.
    """
    runs = []
    for index, section in enumerate(re.split(r"(?m)^```.*\n?", text.removesuffix("\n") + "\n")):
        if index % 2:
            runs.append(Run(section, Style(ParagraphStyle(Block.MONOSPACED))))
            continue
        for in_table, lines in groupby(section.split("\n")[:-1], key=lambda line: line.startswith("|")):
            if in_table:
                runs += [_table(lines, add_row), Run("\n")]
            else:
                runs += [run for line in lines for run in _paragraph(line, add_row)]
    return runs


def _paragraph(line: str, add_row: AddRow) -> list[Run]:
    parts = next(_LINE.finditer(line))
    block = _MARKERS.get(parts["marker"], Block.NUMBERED) if parts["marker"] else Block.BODY
    indent = len(parts["indent"] or "") // 4
    style = Style(ParagraphStyle(block, indent, done=parts["marker"] == "- [x] ", quote=bool(parts["quote"])))
    return [*_spans(parts["text"], style, add_row), Run("\n", style)]


def _spans(text: str, style: Style, add_row: AddRow) -> Iterator[Run]:
    position = 0
    for span in _SPAN.finditer(text):
        yield Run(text[position : span.start()], style)
        position = span.end()
        if (tag := span["tag"]) and is_tag(tag[1:]):
            embed = add_row(TAG_UTI, {"ZALTTEXT": tag, "ZTOKENCONTENTIDENTIFIER": tag[1:].upper()})
            yield Run(OBJECT, style._replace(embed=embed))
        elif (url := span["url"]) and url.startswith(f"{SURFACE}:"):
            token = f"applenotes:note/{url.partition(':')[2].lower()}?ownerIdentifier=_owner"
            embed = add_row(NOTE_LINK_UTI, {"ZALTTEXT": span["label"], "ZTOKENCONTENTIDENTIFIER": token})
            yield Run(OBJECT, style._replace(embed=embed))
        elif url:
            yield Run(span["label"], style._replace(link=url))
        else:
            bold, italic, strike = span.group("bold", "italic", "strike")
            emphasis = style._replace(bold=bool(bold), italic=bool(italic), strike=bool(strike))
            yield Run(bold or italic or strike or span[0], emphasis)
    yield Run(text[position:], style)


def _table(lines: Iterable[str], add_row: AddRow) -> Run:
    rows = [row for row in map(pipe_cells, lines) if not is_rule(row)]
    cells = [[list(_spans(cell.replace("<br>", "\n"), PLAIN, add_row)) for cell in row] for row in rows]
    summary = "".join(f"{cell}\n" for row in rows for cell in row)
    embed = add_row(TABLE_UTI, {"ZMERGEABLEDATA1": encode_table(Table(cells)), "ZSUMMARY": summary})
    return Run(OBJECT, Style(embed=embed))


def encode_body(runs: Iterable[Run]) -> bytes:
    return _packed("Body", {"string": _string(runs)})


def encode_table(table: Table) -> bytes:
    graph = _GraphWriter()
    row_set, rows = graph.ordered_set(len(table.cells))
    column_set, columns = graph.ordered_set(max(map(len, table.cells), default=0))

    def column(x: int) -> Fields:
        filled = [(rows[y], row[x]) for y, row in enumerate(table.cells) if x < len(row) and row[x]]
        return graph.add(dictionary=_dictionary((name, graph.add(string=_string(cell))) for name, cell in filled))

    direction = RIGHT_TO_LEFT if table.right_to_left else "CRTableColumnDirectionLeftToRight"
    graph.map(
        TABLE_TYPE,
        crRows=row_set,
        crColumns=column_set,
        cellColumns=graph.add(dictionary=_dictionary((name, column(x)) for x, name in enumerate(columns))),
        crTableColumnDirection=graph.boxed(direction),
    )
    return _packed("Mergeable", {"graph": graph.encoded()})


def encode_transcript(turns: Sequence[tuple[str, str]]) -> bytes:
    """A recording's blob, from (speaker, speech) pairs. As in Apple's, the words are not stored in spoken order."""
    graph = _GraphWriter()
    words = [(speaker, word) for speaker, speech in turns for word in speech.split()]
    for index, (speaker, word) in reversed(list(enumerate(words))):
        graph.map(SEGMENT_TYPE, text=graph.boxed(word), speaker=graph.boxed(speaker), timestamp=graph.boxed(index / 2))
    return graph.encoded()


class _GraphWriter:
    """Each method that adds an object returns the ref to it."""

    def __init__(self) -> None:
        self._objects: list[bytes] = []
        self._uuids: list[bytes] = []
        self._keys: dict[bytes, int] = {}
        self._types: dict[bytes, int] = {}

    def add(self, /, **fields: object) -> Fields:
        self._objects.append(_encoded("Object", fields))
        return {"object": len(self._objects) - 1}

    def map(self, kind: str, /, **fields: Fields) -> Fields:
        entries = [{"key": _index(self._keys, key), "value": value} for key, value in fields.items()]
        return self.add(map={"type": _index(self._types, kind), "entries": entries})

    def boxed(self, value: str | float) -> Fields:
        if isinstance(value, str):
            box = self.map("com.apple.CRDT.NSString", self={"text": value.encode()})
        else:
            box = self.map("com.apple.CRDT.NSNumber", doubleValue={"number": value})
        return self.add(register={"value": box})

    def ordered_set(self, size: int) -> tuple[Fields, list[Fields]]:
        """The set, and the refs by which cells name its members."""
        slots = [self._uuid() for _ in range(size)]
        names = [self._uuid()[1] for _ in range(size)]
        array = {"slots": [{"index": index, "uuid": uuid} for index, (uuid, _) in enumerate(slots)]}
        pairs = zip((ref for _, ref in slots), names, strict=True)
        return self.add(ordered_set={"ordering": {"array": array, "names": _dictionary(pairs)}}), names

    def encoded(self) -> bytes:
        lists = {"objects": self._objects, "keys": self._keys, "types": self._types, "uuids": self._uuids}
        return _encoded("Graph", {name: list(items) for name, items in lists.items()})

    def _uuid(self) -> tuple[bytes, Fields]:
        self._uuids.append(_serial_id(len(self._uuids)))
        return self._uuids[-1], self.map("com.apple.CRDT.NSUUID", UUIDIndex={"integer": len(self._uuids) - 1})


def _serial_id(number: int) -> bytes:
    """In place of a random UUID, so that a blob is the same each time, and so is a seeded fuzz test of it."""
    return (number + 1).to_bytes(16)


def _index(names: dict[bytes, int], name: str) -> int:
    return names.setdefault(name.encode(), len(names))


def _dictionary(pairs: Iterable[tuple[Fields, Fields]]) -> Fields:
    return {"entries": [{"key": key, "value": value} for key, value in pairs]}


def _string(runs: Iterable[Run]) -> Fields:
    filled = [run for run in runs if run.text]
    return {"text": "".join(run.text for run in filled).encode(), "runs": list(map(_run, filled))}


def _run(run: Run) -> bytes:
    style, paragraph = run.style, run.style.paragraph
    fields = {
        "length": len(run.text.encode("utf-16-le")) // 2,
        "paragraph": {
            "kind": None if paragraph.block is Block.BODY else paragraph.block.value,
            "indent": paragraph.indent or None,
            "checklist": {"id": _serial_id(0), "done": int(paragraph.done)}
            if paragraph.block is Block.CHECKLIST
            else None,
            "start": paragraph.start or None,
            "quote": int(paragraph.quote) or None,
        },
        "weight": BOLD * style.bold + ITALIC * style.italic,
        "underline": int(style.underline),
        "strike": int(style.strike),
        "highlight": int(style.highlight),
        "baseline": style.baseline,
        "link": style.link.encode(),
        "attachment": style.embed and {"id": style.embed.id.encode(), "uti": style.embed.uti.encode()},
    }
    return _encoded("Run", {name: value for name, value in fields.items() if value})


def _encoded(name: str, fields: Fields) -> bytes:
    return bytes(message(name, **fields).SerializeToString())


def _packed(name: str, version: Fields) -> bytes:
    return gzip.compress(_encoded(name, {"versions": [version]}), compresslevel=1, mtime=0)
