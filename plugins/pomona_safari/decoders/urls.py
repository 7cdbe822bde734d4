"""The forms of a URL. The plugin keeps none as Safari stored it: all pass through `redact_url` first."""

from __future__ import annotations

import hashlib
import re
from urllib.parse import unquote

from pomona.api import one_line, redact_url

MAX_READ_TITLE_CHARS = 8000
MAX_TITLE_CHARS = 300

_WEB_PREFIX = re.compile(r"^https?://(?:www\.)?", re.IGNORECASE)


def redact_title(title: object) -> str:
    """A page without a title of its own often has its URL as one."""
    if not isinstance(title, str):
        return ""
    words = one_line(title[:MAX_READ_TITLE_CHARS])
    if "=" in words or "/" in words:
        words = " ".join(map(redact_url, words.split()))
    return words[:MAX_TITLE_CHARS]


def page_key(redacted_url: str) -> str:
    """A page's identity. It holds through a rebuilt store, and gives no handle for guessing what was redacted."""
    return hashlib.blake2b(redacted_url.encode(errors="replace"), digest_size=8).hexdigest()


def readable(url: str) -> str:
    """As the address bar shows it: without the scheme, and with `%E4%BA%AC` as 京."""
    return unquote(_WEB_PREFIX.sub("", url))


def is_web(url: str) -> bool:
    """Whether it is safe to offer as a link, which `javascript:` and `file:` are not."""
    return bool(_WEB_PREFIX.match(url))
