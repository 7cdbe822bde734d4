"""Text out of other people's bytes and HTML."""

from __future__ import annotations

import re

# Two things in HTML grow with the square of its size, and would let one mail use up the memory: a parser reopens every
# unclosed formatting tag in each paragraph, and every line of a nested list is indented. Neither changes a word.
_FORMATTING_TAG = re.compile(r"<(/?)(?:[abisu]|big|code|em|font|nobr|small|strike|strong|tt)(?=[\s/>])", re.IGNORECASE)
_LIST_TAG = re.compile(r"<(/?)[ou]l(?=[\s/>])", re.IGNORECASE)
MAX_INDENTATION_CHARS = 20_000_000


def decode_text(data: bytes, label: str | None = None) -> str:
    """The text in `data`. The charset `label` is read as browsers read it, and overruled where it cannot be right."""
    if not data:  # the library would try every charset on it, and log a warning
        return ""

    import webencodings
    from bs4.dammit import UnicodeDammit

    label = (label or "").strip(" \"'")
    if not label or "ascii" in label.lower():
        label = "iso-2022-jp"  # it reads ASCII as ASCII, and is often sent as such
    known = webencodings.lookup(label)
    labelled = known.codec_info.name if known and known.name != "replacement" else label
    # Bytes beyond ASCII are never valid UTF-8 by chance, whatever their label says.
    hints = [labelled, "utf-8"] if data.isascii() else ["utf-8", labelled]
    text = UnicodeDammit(data, user_encodings=hints).unicode_markup or ""
    return text.encode(errors="replace").decode()  # UTF-7 can spell half of a surrogate pair


def html_to_text(html: str) -> str:
    """What a reader of the page sees, with its paragraphs, lists and table rows."""
    from resiliparse.extract.html2text import extract_plain_text

    html = _FORMATTING_TAG.sub(r"<\1span", html)
    flattened, lists = _LIST_TAG.subn(r"<\1div", html)
    if lists * len(html) > MAX_INDENTATION_CHARS:
        html = flattened
    return extract_plain_text(html.encode(errors="replace").decode(), alt_texts=False).replace("\xa0", " ").strip()
