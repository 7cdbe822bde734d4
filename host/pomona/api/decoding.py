"""Text out of other people's bytes and HTML."""

from __future__ import annotations

import codecs
import re
from collections import Counter
from typing import Any, NamedTuple

from pomona.api.errors import ToolError, quoted
from pomona.api.text import without_tag_characters

# Parsing badly nested HTML takes time that grows with the square of its tags.
MAX_HTML_TAGS = 50_000
# Two things in HTML grow with the square of its size, and would let one mail use up the memory: a parser reopens every
# unclosed formatting tag in each paragraph, and every line of a nested list is indented. Neither changes a word.
_FORMATTING = r"[bisu]|big|code|em|font|nobr|small|strike|strong|tt"
_FORMATTING_TAG = re.compile(rf"<(/?)({_FORMATTING})(?=[\s/>])", re.IGNORECASE)
_OPENING_TAG = re.compile(
    rf"""<(?:{_FORMATTING})(?=[\s/>])((?:[ \t\n]++[\w-]++=(?:"[^"<>]*+"|'[^'<>]*+'|[^\s<>"']++))*+ *>)?""",
    re.IGNORECASE,
)
MAX_REOPENED_TAGS = 500_000
_LIST_TAG = re.compile(r"<(/?)[ou]l(?=[\s/>])", re.IGNORECASE)
MAX_INDENTATION_CHARS = 20_000_000


class Visible(NamedTuple):
    """The text that a reader sees."""

    text: str
    hidden: bool = False
    """There were also words that a reader does not see."""
    problem: str | None = None
    """Why only the start was read."""


def decode_text(data: bytes, label: str | None = None) -> str:
    """The text in `data`. The charset `label` is read as browsers read it, and overruled where it cannot be right."""
    return decode(data, label)[0]


def decode(data: bytes, label: str | None = None, *, html: bool = False) -> tuple[str, str | None]:
    """As `decode_text`, and the encoding if the library had to guess it. With `html`, a `<meta>` can declare it."""
    if not data:  # the library would try every charset on it, and log a warning
        return "", None

    import webencodings
    from bs4.dammit import UnicodeDammit

    label = (label or "").strip(" \"'")
    if not label or "ascii" in label.lower():
        label = "iso-2022-jp"  # it reads ASCII as ASCII, and is often sent as such
    known = webencodings.lookup(label)
    labelled = known.codec_info.name if known and known.name != "replacement" else label
    # Bytes beyond ASCII are never valid UTF-8 by chance, whatever their label says.
    hints = [labelled, "utf-8"] if data.isascii() else ["utf-8", labelled]
    read = UnicodeDammit(data, user_encodings=hints, is_html=html)
    stated = [*hints, read.detector.sniffed_encoding, read.detector.declared_encoding]
    is_stated = read.original_encoding in {read.find_codec(each) for each in stated if each}
    return _encodable(read.unicode_markup or ""), None if is_stated else read.original_encoding


def decode_as(data: bytes, encoding: str) -> str:
    """For a caller who knows better than any label or guess."""
    return _encodable(data.decode(codec_named(encoding), "replace").removeprefix("\ufeff"))


def codec_named(encoding: str) -> str:
    import webencodings

    known = webencodings.lookup(encoding)
    # To a browser, "utf-16" is always little-endian.
    is_usable = known and known.name not in ("replacement", "x-user-defined") and not known.name.startswith("utf-16")
    try:
        name = codecs.lookup(known.codec_info.name if is_usable else encoding.strip()).name
        b"a".decode(name, "replace")  # some codecs are not for text
    except (LookupError, ValueError) as error:
        hint = "Name one such as utf-8, utf-16, windows-1252, macintosh, shift_jis or gbk."
        raise ToolError(f"Unknown encoding {quoted(encoding)}.", hint) from error
    return name


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()  # UTF-7 can spell half of a surrogate pair


def html_to_text(html: str) -> str:
    """What a reader of the page sees, with its paragraphs, lists and table rows. A last line says if it was cut."""
    visible = read_html(html)
    return f"{visible.text}\n\n[{visible.problem}]" if visible.problem else visible.text


def read_html(html: str, max_tags: int = MAX_HTML_TAGS) -> Visible:
    """As `html_to_text`, and whether anything was left out: hidden words, or all that follows `max_tags`."""
    from resiliparse.extract.html2text import extract_plain_text

    from pomona.api.visibility import remove_hidden

    tree, renamed, problem = parse_html(html, max_tags)
    hidden = remove_hidden(tree, renamed)
    text = extract_plain_text(tree, alt_texts=False)
    shown = without_tag_characters(text)
    return Visible(shown.replace("\xa0", " ").strip(), hidden or len(shown) < len(text), problem)


def parse_html(html: str, max_tags: int = MAX_HTML_TAGS) -> tuple[Any, bool, str | None]:
    """The tree, whether its formatting tags had to become spans, and why only the start was read."""
    from resiliparse.parse.html import HTMLTree

    problem = None
    if html.count("<") > max_tags:
        problem = f"Only the first {max_tags:,} tags of the HTML were read."
        html = "<".join(html.split("<", max_tags)[:-1])
    if renamed := _reopens_too_much(html):
        html = _FORMATTING_TAG.sub(lambda tag: f"<{tag[1]}span data-tag={tag[2].lower()} ", html)
    flattened, lists = _LIST_TAG.subn(r"<\1div", html)
    if lists * len(html) > MAX_INDENTATION_CHARS:
        html = flattened
    return HTMLTree.parse(html.encode(errors="replace").decode()), renamed, problem


def _reopens_too_much(html: str) -> bool:
    """A parser keeps at most three alike open. One whose attributes are oddly written counts as unlike any other."""
    tags = html.count("<")
    if tags * tags <= MAX_REOPENED_TAGS:
        return False
    alike = Counter(tag[0] if tag[1] else tag.start() for tag in _OPENING_TAG.finditer(html))
    return tags * sum(min(count, 3) for count in alike.values()) > MAX_REOPENED_TAGS
