"""URLs without their secrets. Nothing else in the plugin keeps a URL as Safari stored it."""

from __future__ import annotations

import hashlib
import re
from urllib.parse import quote, unquote

from pomona.api import one_line

REDACTED = "[redacted]"
MAX_URL_CHARS = 8000
"""A `data:` URL or a bookmarklet can be megabytes long."""
MAX_TITLE_CHARS = 300
MAX_NESTING = 4

_USER_INFO = re.compile(r"(?<=://)[^/?#\s]+(?=@)")
_PARAMETER = re.compile(r"(?<=[?&#;])([\w.%\[\]-]{1,80})=([^&#]+)")
_ALWAYS_SECRET = re.compile(
    r"""(?:token|secret|passw(?:or)?d|passcode|passphrase|pwd|signature|credentials?|jwt|assertion|verifier|hmac
        |(?:api|access|auth|private|resource|subscription|license|rl)[_-]?key|sess(?:ion)?[_-]?id|auth[_-]?code
        |saml(?:request|response)|token[_-](?:hint|hash)|oobcode
        |(?<![a-z])(?:pass|pw|pin|otp|sig|tk|auth|authorization))\d?(?:\]|%5d)?$""",
    re.VERBOSE | re.IGNORECASE,
)
# These also name harmless things (`state=CA`, `code=python`), so the value decides.
_OFTEN_SECRET = re.compile(r"(?:code|state|key|ticket|nonce|session|sid|hash|invite|(?<![a-z])mtid)$", re.IGNORECASE)
_OPAQUE = re.compile(r"(?=.*\d)[\w.~%=/+-]{6,}|[\w.~%=/+-]{16,}", re.ASCII)
# Links that sign in or reset a password often carry the secret as a later part of the path.
_SECRET_PATH = re.compile(
    r"(?:reset|verif|confirm|activat|invit|magic|token|log-?in|sign-?in|unsubscribe|hooks)[^?#]*", re.IGNORECASE
)
_OPAQUE_SEGMENT = re.compile(r"(?<=/)(?=[^/]*\d)(?![^/]*[a-z]{3}-[a-z]{3,}-)[\w.~=-]{16,}(?=/|$)", re.ASCII)
# Tokens that say what they are, wherever in the URL: JSON web tokens, GitHub's, GitLab's, Slack's, Google's, Stripe's.
_SELF_EVIDENT = re.compile(
    r"\b(?:eyJ[\w-]{8,}\.|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AIza|ya29\.|[sr]k_live_)[\w.-]{16,}", re.ASCII
)
_TEAMS_PASSCODE = re.compile(r"(teams\.(?:microsoft|live)\.com/meet/\d+\?p=)[^&#]+")
_WEB_PREFIX = re.compile(r"^https?://(?:www\.)?", re.IGNORECASE)


def redact_url(url: str) -> str:
    """`url` with passwords, tokens and meeting passcodes replaced. Any text is accepted, however malformed."""
    return _redacted(url[:MAX_URL_CHARS], MAX_NESTING)


def redact_title(title: object) -> str:
    """A page without a title of its own often has its URL as one."""
    if not isinstance(title, str):
        return ""
    words = one_line(title[:MAX_URL_CHARS])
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


def _redacted(url: str, depth: int) -> str:
    def parameter(match: re.Match[str]) -> str:
        name, value = match.groups()
        if _ALWAYS_SECRET.search(name) or (_OFTEN_SECRET.search(name) and _OPAQUE.fullmatch(value)) or not depth:
            return f"{name}={REDACTED}"
        inner = unquote(unquote(value))  # the page to return to after signing in is a URL within the URL
        if not ("=" in inner or "/" in inner) or (clean := _redacted(inner, depth - 1)) == inner:
            return match[0]
        return f"{name}={clean if inner == value else quote(clean, safe='[]')}"

    if "@" in url:
        url = _USER_INFO.sub(REDACTED, url)
    if "=" in url:
        url = _PARAMETER.sub(parameter, _TEAMS_PASSCODE.sub(rf"\1{REDACTED}", url))
    return _SECRET_PATH.sub(lambda match: _OPAQUE_SEGMENT.sub(REDACTED, match[0]), _SELF_EVIDENT.sub(REDACTED, url))
