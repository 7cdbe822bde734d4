"""How a line of Markdown is read, and the backslashes that keep typed text from being read as formatting.

Backslashes count only in front of a mark. There two stand for one, and an odd one makes the mark text. Anywhere else,
as in a Windows path, they are text themselves.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from pomona_notes.models import NOTE_URL, SURFACE, Run, Style

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

MAX_STYLED_LINE_CHARS = 20_000
"""A longer line is data rather than prose, and would take seconds to parse. It is kept as it is."""
TYPED = "\ud800"
"""Stands before each mark that was typed, until `escaped` decides on it. No decoded text has a lone surrogate."""

FENCE = re.compile(r"(`{3,})[^`]*")
HEADING = re.compile(r"(#{1,6}) +(\S.*)")
ITEM = re.compile(r"([ \t]*)(?:[-*+]|(\d{1,9})\.) (\S.*)")
CHECKBOX = re.compile(r"[ \t]*[-*+] \[[ xX]\] ")

_INLINE_MARK = re.compile(r"[*_~`\[\]]")
_MARK = rf"{_INLINE_MARK.pattern}|[-+.](?= )|#(?=#{{0,5}} )"
_BACKSLASHES = re.compile(rf"(\\+)({_MARK})?")
_BEFORE_MARK = re.compile(rf"(?<!\\)\\++(?={TYPED}|{_MARK})")
_MAY_HAVE_MARKUP = re.compile(rf"[*_]|~~|\]\(|\\(?:{_MARK})")
_NOTE_REF = re.compile(rf"{SURFACE}:([0-9A-Fa-f-]{{36}})")
_MAY_NEED_ESCAPE = "`[]~_*\\"


def styled_runs(line: str) -> Iterator[Run]:
    # Backslashes are not counted, so that escaping never takes a line past the limit.
    if len(line) - line.count("\\") > MAX_STYLED_LINE_CHARS or not _MAY_HAVE_MARKUP.search(line):
        yield Run(line)
        return
    depth: Counter[str] = Counter()
    link = ""
    for token in _parser().parseInline(line)[0].children or ():
        depth[token.tag] += token.nesting
        if token.tag == "a":
            link = str(token.attrGet("href") or "")
            link = NOTE_URL + note[1] if (note := _NOTE_REF.fullmatch(link)) else link
        elif token.content:
            ticks = token.markup if token.type == "code_inline" else ""
            style = Style(bold=depth["strong"] > 0, italic=depth["em"] > 0, strike=depth["s"] > 0, link=link)
            yield Run(ticks + token.content + ticks, style)


def as_typed(text: str) -> str:
    """`text` with `TYPED` before each of its marks."""
    return _INLINE_MARK.sub(rf"{TYPED}\g<0>", text)


def escaped(line: str) -> str:
    """A line with `TYPED` in it as Markdown. Only those kinds of mark are escaped that would be misread."""
    bare = line.replace(TYPED, "")
    if len(bare) - bare.count("\\") > MAX_STYLED_LINE_CHARS or not _MAY_HAVE_MARKUP.search(bare):
        return bare
    needed = [mark for mark in _MAY_NEED_ESCAPE if (mark if mark == "\\" else TYPED + mark) in line]
    if not needed or _reading(bare) == (meant := _reading(_escaping(line, needed))):
        return bare
    for mark in tuple(needed):
        fewer = [each for each in needed if each != mark]
        if fewer and _reading(_escaping(line, fewer)) == meant:
            needed = fewer
    return _escaping(line, needed)


def as_body(line: str, *, after_number: bool) -> str:
    """A line of Markdown, kept from being read as a heading, a fence or a list's item."""
    if HEADING.fullmatch(line) or FENCE.fullmatch(line):
        return f"\\{line}"
    item = ITEM.fullmatch(line)
    # A number makes an item only if it starts a list or may continue one.
    if not item or CHECKBOX.match(line) or (item[2] and int(item[2]) != 1 and not after_number):
        return line
    at = item.start(3) - len(". ")
    return f"{line[:at]}\\{line[at:]}"


def _escaping(line: str, marks: list[str]) -> str:
    if "\\" in marks:
        line = _BEFORE_MARK.sub(r"\g<0>\g<0>", line)
    for mark in marks:
        line = line.replace(TYPED + mark, f"\\{mark}")
    return line.replace(TYPED, "")


def _reading(line: str) -> list[Run]:
    groups = groupby(styled_runs(line), key=lambda run: run.style)
    return [Run("".join(run.text for run in runs), style) for style, runs in groups]


def _backslashes(state: StateInline, silent: bool) -> bool:
    match = _BACKSLASHES.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    pairs, odd = divmod(len(match[1]), 2)
    if not silent:
        state.push("text_special", "", 0).content = "\\" * pairs + match[2] * odd if match[2] else match[1]
    state.pos = match.end(0 if odd else 1)
    return True


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("zero").enable(["emphasis", "strikethrough", "link", "backticks"])
    parser.inline.ruler.before("backticks", "backslashes", _backslashes)
    return parser
