"""Markdown as a tree of `[tag, attributes, *children]`, from which a page builds nodes. No HTML is ever parsed."""

from __future__ import annotations

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

# Without images, which would load from the network.
_PARSER = MarkdownIt("js-default", {"html": False}).disable(["image", "code", "lheading"])


def markdown_tree(text: str) -> list[object]:
    return _children(SyntaxTreeNode(_PARSER.parse(text)))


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
