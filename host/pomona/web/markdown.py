"""Markdown as a tree of `[tag, attributes, *children]`, from which a page builds nodes. No HTML is ever parsed."""

from __future__ import annotations

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, backtick
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

_MEANT_AS_TYPED = re.compile(r"(?<=[A-Za-z0-9])\*(?=[A-Za-z0-9])|_+")
_BACKSLASHES = re.compile(r"(\\+)([*_~`\[\]]|[-+.](?= )|#(?=#{0,5} ))?")


def markdown_tree(text: str, *, unescaped: bool = False, typed: bool = False) -> list[object]:
    """`unescaped` is for Markdown that escapes little, as a note's or a chat model's does. Entities, underscores, a
    star inside a word, as in `30*60`, and backslashes that stand before no mark then stay what they are.

    `typed` is for a note, which has no inline code, rules or `<links>`, and whose every line is a paragraph."""
    return _children(SyntaxTreeNode((_TYPED if typed else _UNESCAPED if unescaped else _STRICT).parse(text)))


def _parser() -> MarkdownIt:
    # An image would load from the network, and a line such as `[1]: Smith` would vanish as a link's definition.
    return MarkdownIt("js-default", {"html": False}).disable(["image", "code", "lheading", "reference"])


def _as_typed(state: StateInline, silent: bool) -> bool:
    if match := _MEANT_AS_TYPED.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else match[0]
        state.pos = match.end()
    return bool(match)


def _backslashes(state: StateInline, silent: bool) -> bool:
    """Before a mark, two backslashes stand for one, and an odd one makes the mark text. The Notes plugin writes so."""
    if match := _BACKSLASHES.match(state.src, state.pos, state.posMax):
        pairs, odd = divmod(len(match[1]), 2)
        if not silent:
            state.push("text_special", "", 0).content = "\\" * pairs + match[2] * odd if match[2] else match[1]
        state.pos = match.end(0 if odd else 1)
    return bool(match)


def _ticks(state: StateInline, silent: bool) -> bool:
    """Nothing between backticks is a mark, and they stay in sight."""
    count = len(state.tokens)
    found = backtick(state, silent)
    if len(state.tokens) > count and (code := state.tokens[-1]).type == "code_inline":
        code.content = f"{code.markup}{code.content}{code.markup}"
    return found


def _ends_block(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    """Markdown would take the line under a list, a quotation or a table for more of it."""
    if not silent:
        return False
    if state.parentType == "table":
        return "|" not in state.src[state.bMarks[line] : state.eMarks[line]]
    return state.parentType == "blockquote" or state.sCount[line] < state.blkIndent


def _line_by_line(state: StateCore) -> None:
    """A mark on one line never pairs with a mark on another."""
    for token in (each for each in state.tokens if each.type == "inline"):
        token.children = []
        for at, line in enumerate(token.content.split("\n")):
            token.children += [Token("softbreak", "br", 0)] if at else []
            token.children += state.md.inline.parse(line.strip(" "), state.md, state.env, [])


def _unescaped() -> MarkdownIt:
    parser = _parser().disable(["escape", "entity"])
    parser.inline.ruler.before("emphasis", "as_typed", _as_typed)
    parser.inline.ruler.before("backticks", "backslashes", _backslashes)
    return parser


_STRICT, _UNESCAPED, _TYPED = _parser(), _unescaped(), _unescaped().disable(["autolink", "hr"])
_TYPED.core.ruler.at("inline", _line_by_line)
_TYPED.inline.ruler.at("backticks", _ticks)
_TYPED.block.ruler.before("paragraph", "ends_block", _ends_block, {"alt": ["paragraph", "blockquote"]})


def _children(node: SyntaxTreeNode) -> list[object]:
    return [part for child in node.children for part in _nodes(child)]


def _nodes(node: SyntaxTreeNode) -> list[object]:
    if node.type == "text":
        return [node.content]
    if node.type == "inline" or node.hidden:
        return _children(node)
    if node.type in ("fence", "code_inline"):
        return [["pre" if node.type == "fence" else "code", {}, node.content]]
    if node.type == "list_item" and node.info:  # a browser would count on from the first number
        return [["li", {"value": int(node.info)}, *_children(node)]]
    return [[node.tag, {name: node.attrs[name] for name in ("href", "start") if name in node.attrs}, *_children(node)]]
