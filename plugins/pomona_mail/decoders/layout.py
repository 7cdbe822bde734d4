"""HTML and flowed bodies as plain text, with quotations marked by `>` as plain mail marks them."""

from __future__ import annotations

import re

from pomona.api import Visible, read_html

MAX_QUOTE_DEPTH = 10

# Unicode reserves these two for a program's own use.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_BLOCKQUOTE = re.compile(r"<(/?)blockquote\b[^<>]*>", re.IGNORECASE)
# How mail programs mark the mail that they quote. Any other blockquote is the writer's own indentation.
_CITES = re.compile(r"cite|(?<!block)quote|repl|border-left\s*:[^;>]*solid", re.IGNORECASE)
# Newsletters pad their preview line with hundreds of these.
_PADDING = re.compile("[\u034f\u200b\u200c\u00ad\ufeff ]{6,}")
_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n){2,}")


def html_text(html: str) -> str:
    return read_body(html).text


def read_body(html: str) -> Visible:
    # The marks go inside the tags, which may have a style.
    marked, quotes = _BLOCKQUOTE.subn(
        lambda tag: f"<div>{_CLOSE}</div>{tag[0]}" if tag[1] else f"{tag[0]}<div>{_OPEN}</div>", html
    )
    text, hidden, problem = read_html(marked)
    if not text.isascii():
        text = _PADDING.sub(lambda run: run[0] if run[0].isspace() else " ", text)
    return Visible(_BLANK_LINES.sub("\n\n", _quoted(text) if quotes else text).strip(), hidden, problem)


def only_indented(html: str) -> str:
    """The text, with `>` only before what its writer indented. It is empty if there is nothing of the kind."""
    citing: list[bool] = []
    found = False

    def renamed(tag: re.Match[str]) -> str:
        nonlocal found
        if tag[1]:
            cites = citing.pop() if citing else False
        else:
            cites = bool((citing and citing[-1]) or _CITES.search(tag[0]))
            citing.append(cites)
            found = found or not cites
        return f"<{tag[1]}div>" if cites else tag[0]

    html = _BLOCKQUOTE.sub(renamed, html)
    return html_text(html) if found else ""


def unflow(text: str, delete_spaces: bool) -> str:
    """Join the lines that the sender's program broke (RFC 3676)."""
    pieces: list[str] = []
    open_depth = None
    for line in text.split("\n"):
        words = line.lstrip(">")
        depth, words = len(line) - len(words), words.removeprefix(" ")
        if depth != open_depth:
            pieces.append("\n" + ">" * depth + " " * bool(depth))
        flows = words.endswith(" ") and words != "-- "
        pieces.append(words[:-1] if flows and delete_spaces else words)
        open_depth = depth if flows else None
    return "".join(pieces)


def _quoted(text: str) -> str:
    lines = []
    depth = 0
    for line in text.split("\n"):
        if _OPEN in line or _CLOSE in line:
            depth = max(0, depth + line.count(_OPEN) - line.count(_CLOSE))
            line = line.replace(_OPEN, "").replace(_CLOSE, "")
            if not line.strip():
                continue
        lines.append(f"{'>' * min(depth, MAX_QUOTE_DEPTH)} {line}".rstrip() if depth else line)
    return "\n".join(lines)
