"""Markdown as a tree of `[tag, attributes, *children]`, from which a page builds nodes. No HTML is ever parsed."""

from __future__ import annotations

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

_MEANT_AS_TYPED = re.compile(r"(?<=[A-Za-z0-9])\*(?=[A-Za-z0-9])|_+")
_BACKSLASHES = re.compile(r"(\\+)([*_~`\[\]]|[-+.](?= )|#(?=#{0,5} ))?")


def markdown_tree(text: str, *, unescaped: bool = False) -> list[object]:
    """`unescaped` is for Markdown that escapes little, as a note's or a chat model's does. Entities, underscores, a
    star inside a word, as in `30*60`, and backslashes that stand before no mark then stay what they are."""
    return _children(SyntaxTreeNode((_UNESCAPED if unescaped else _STRICT).parse(text)))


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


_STRICT, _UNESCAPED = _parser(), _parser().disable(["escape", "entity"])
_UNESCAPED.inline.ruler.before("emphasis", "as_typed", _as_typed)
_UNESCAPED.inline.ruler.before("backticks", "backslashes", _backslashes)


def _children(node: SyntaxTreeNode) -> list[object]:
    return [part for child in node.children for part in _nodes(child)]


def _nodes(node: SyntaxTreeNode) -> list[object]:
    if node.type == "text":
        return [node.content]
    if node.type == "inline" or node.hidden:
        return _children(node)
    if node.type in ("fence", "code_inline"):
        return [["pre" if node.type == "fence" else "code", {}, node.content]]
    return [[node.tag, {name: node.attrs[name] for name in ("href", "start") if name in node.attrs}, *_children(node)]]
