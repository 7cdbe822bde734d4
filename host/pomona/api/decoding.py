"""Text out of other people's bytes and HTML."""

from __future__ import annotations

import codecs
import re
from contextlib import suppress

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Charsets that mail uses and that the web's table of labels leaves out or narrows.
_CODECS = {"utf-7": "utf-7", "hz-gb-2312": "hz", "iso-2022-kr": "iso2022_kr", "gbk": "gb18030", "cp936": "gb18030"}
# These look like valid UTF-8 and are not.
_UTF_8_LOOK_ALIKES = ("utf-7", "utf-16", "hz")
# What a wrong label leaves when it raises no error: private-use characters, or a run of accents that no language has.
_GARBLED = re.compile("[\ue000-\uf8ff]|[\xa1-\xff]{4}")

# Two things in HTML grow with the square of its size, and would let one mail use up the memory: a parser reopens every
# unclosed formatting tag in each paragraph, and every line of a nested list is indented. Neither changes a word.
_FORMATTING_TAG = re.compile(r"<(/?)(?:[abisu]|big|code|em|font|nobr|small|strike|strong|tt)(?=[\s/>])", re.IGNORECASE)
_LIST_TAG = re.compile(r"<(/?)[ou]l(?=[\s/>])", re.IGNORECASE)
MAX_INDENTATION_CHARS = 20_000_000


def decode_text(data: bytes, label: str | None = None) -> str:
    """The text in `data`. The charset `label` is read as browsers read it, and overruled where it cannot be right."""
    for mark, codec in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(codec, "replace")
    label = (label or "").strip(" \"'").lower()
    if not label.startswith(_UTF_8_LOOK_ALIKES) and b"\x1b$" not in data:  # the escape is ISO-2022's
        with suppress(UnicodeError):
            return data.decode()

    import chardet
    import webencodings

    known = webencodings.lookup(label)
    codec = _CODECS.get(label) or (_CODECS.get(known.name, known.codec_info.name) if known else "")
    with suppress(UnicodeError, LookupError):
        text = data.decode(codec)
        if "\x1b$" not in text and not _GARBLED.search(text):
            return text
    if codec == "utf-8" and _mostly_utf_8(text := data.decode(errors="replace")):
        return text
    return data.decode(chardet.detect(data)["encoding"] or "utf-8", "replace")


def html_to_text(html: str) -> str:
    """What a reader of the page sees, with its paragraphs, lists and table rows."""
    from resiliparse.extract.html2text import extract_plain_text

    html = _FORMATTING_TAG.sub(r"<\1span", html)
    flattened, lists = _LIST_TAG.subn(r"<\1div", html)
    if lists * len(html) > MAX_INDENTATION_CHARS:
        html = flattened
    return extract_plain_text(html.encode(errors="replace").decode(), alt_texts=False).replace("\xa0", " ").strip()


def _mostly_utf_8(text: str) -> bool:
    """One damaged byte, or a cut in mid-character, does not make the label wrong."""
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return text.count("\ufffd") * 4 <= beyond_ascii
