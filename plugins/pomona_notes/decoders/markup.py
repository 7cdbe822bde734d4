"""Structure that people type as plain text: #tags, [[wikilinks]], and tables made of pipes or tabs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

# Or one absurd header would multiply the size of all its rows.
MAX_PADDED_COLUMNS = 100

# Chinese and Japanese put no space before a tag. Anywhere else a # inside a word is none: C#, page#2, &#39;.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
# `\w` leaves out combining accents and the vowel signs of Indic scripts and Thai.
_LETTER = r"[\w\u0300-\u036f\u0900-\u0963\u0966-\u0eff]"
TAG = re.compile(rf"[#＃](?:(?<![\w#&/\\=][#＃])|(?<=[{_UNSPACED}][#＃]))(?<!\]\(#)({_LETTER}+(?:-{_LETTER}+)*)")
_URL_OR_CODE = re.compile(r"(?:://|www\.)[^\s，。；！？、）]+|```.*?```|`[^`\n]+`", re.DOTALL)
_COLOUR = re.compile(r"[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8}")
_HEX_WORDS = re.compile(
    r"ace|add|bad|bed|bee|cab|cad|dad|dec|fab|fad|feb|fed|fee|babe|beef|cafe|dead|deaf|deed|face|fade|feed|decade"
    r"|facade|[b-e]2[b-e]"
)
_WIKILINK = re.compile(r"\[\[([^\[\]|\n]{1,300})(?:\|[^\[\]\n]{0,300})?\]\]")
_PIPE = re.compile(r"(?<!\\)\|")
_RULE_CELL = re.compile(r":?[-–—]+:?")  # Notes turns typed hyphens into dashes
_LIST_MARKER = re.compile(r"[-–*•◦▪⁃·]|\w{1,2}[.)]")

Rows = list[list[str]]


def typed_tags(text: str) -> list[str]:
    """The tags in `text`, without their #. Colours, numbers, URL fragments, code and Markdown headings are not tags."""
    if "#" not in text and "＃" not in text:
        return []
    return [match[1] for match in TAG.finditer(_URL_OR_CODE.sub(" ", text)) if is_tag(match[1])]


def is_tag(word: str) -> bool:
    """Whether a word that follows a # is a tag, rather than a number or a colour."""
    lower = word.lower()
    return any(map(str.isalpha, word)) and not (_COLOUR.fullmatch(lower) and not _HEX_WORDS.fullmatch(lower))


def wikilinks(text: str) -> list[str]:
    """The titles that `[[Title]]` and `[[Title|shown text]]` name."""
    return [title for match in _WIKILINK.finditer(text) if (title := match[1].strip())]


def typed_tables(lines: Iterable[str]) -> Iterator[tuple[str, Rows]]:
    """Each table among `lines`: `pipe` or `tab`, and its rows."""
    for kind, group in groupby(lines, key=_delimiter):
        if kind and len(block := list(group)) > 1 and (rows := (_pipe_rows if kind == "pipe" else _tab_rows)(block)):
            yield kind, rows


def pipe_cells(line: str) -> list[str]:
    """The cells of one line of a pipe table."""
    cells = _PIPE.split(line.strip().removeprefix("|"))
    return [cell.strip().replace("\\|", "|") for cell in (cells if cells[-1] else cells[:-1])]


def is_rule(cells: Sequence[str]) -> bool:
    """Whether a row is only the line under a header."""
    return bool(cells) and all(map(_RULE_CELL.fullmatch, cells))


def _delimiter(line: str) -> str | None:
    if "\t" in line.strip() and not line.lstrip().startswith("|"):
        return "tab"
    return "pipe" if "|" in line else None


def _pipe_rows(lines: Sequence[str]) -> Rows:
    rows = [pipe_cells(line) for line in lines]
    ruled = is_rule(rows[1])
    if ruled:
        del rows[1]
    bordered = all(line.lstrip().startswith("|") for line in lines)
    # Two lines that each happen to hold a pipe, as shell commands and page titles do, are not yet a table.
    regular = len({len(row) for row in rows}) == 1 and len(rows) + len(rows[0]) > 4
    return _padded(rows) if ruled or bordered or regular else []


def _tab_rows(lines: Sequence[str]) -> Rows:
    indent = min(len(line) - len(line.lstrip("\t")) for line in lines)  # further tabs are empty cells
    rows = [[cell.strip() for cell in line[indent:].rstrip().split("\t")] for line in lines]
    pasted_list = all(len(row) == 2 and _LIST_MARKER.fullmatch(row[0]) for row in rows)
    return [] if pasted_list else _padded(rows)


def _padded(rows: Rows) -> Rows:
    """Short rows filled to the header's width. A longer one keeps its extra cells."""
    width = min(len(rows[0]), MAX_PADDED_COLUMNS)
    return [row + [""] * (width - len(row)) for row in rows]
