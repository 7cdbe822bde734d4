"""Text and URLs without their keys, tokens and passwords."""

from __future__ import annotations

import re
from urllib.parse import quote, unquote

REDACTED = "[redacted]"
"""What stands in place of a secret."""
MAX_URL_CHARS = 8000
"""A `data:` URL or a bookmarklet can be megabytes long."""
MAX_NESTING = 4

_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\Z)", re.DOTALL)
_TOKEN = re.compile(
    r"""\b(?:
        (?:AKIA|ASIA)[0-9A-Z]{16}                            # AWS key id
      | gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{20,} | glpat-[\w-]{20,}
      | sk-(?=[\w-]{0,200}[0-9A-Z])[\w-]{20,} | [sr]k_(?:live|test)_\w{16,}   # OpenAI, Anthropic, Stripe
      | xox[abeprs]-[\w-]{10,} | AIza[\w-]{30,} | (?:hf|npm)_[A-Za-z0-9]{30,}  # Slack, Google, Hugging Face, npm
      | eyJ[\w-]{8,}\.[\w.-]{15,}[\w-] | ya29\.[\w.-]{15,}[\w-]  # JSON web token, Google sign-in
    )""",
    re.VERBOSE | re.ASCII,
)
_LABELLED = re.compile(
    r"""((?:bearer\ |(?:key|token|secret|signature)["']?\ ?[:=]\ ?["']?))(?=[\w/+.=-]{0,200}\d)[\w/+.=-]{20,}""",
    re.IGNORECASE | re.ASCII,
)
_BASE64 = re.compile(r"[A-Za-z0-9+/]{60,}={0,2}")
_LONG_RUN = re.compile(r"[!-~]{20}")
# Paths and URLs are as long as base64, but their letters change case far less often.
_CASE_CHANGE = re.compile(r"[a-z][A-Z0-9]|[0-9][A-Z]")
MIN_CASE_CHANGES_PER_CHAR = 0.15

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
_TEAMS_PASSCODE = re.compile(r"(teams\.(?:microsoft|live)\.com/meet/\d+\?p=)[^&#]+")


def redact(text: str) -> str:
    """`text` without keys, tokens and encoded blobs. The host does this to all that it indexes."""
    text = _PRIVATE_KEY.sub(REDACTED, text)
    if not _LONG_RUN.search(text):  # most text, which is spared the slower patterns
        return text
    text = _LABELLED.sub(rf"\1{REDACTED}", _TOKEN.sub(REDACTED, text))
    return _BASE64.sub(_unless_readable, text)


def redact_url(url: str) -> str:
    """`url` with passwords, tokens and meeting passcodes replaced. Any text is accepted, however malformed."""
    return _redacted(url[:MAX_URL_CHARS], MAX_NESTING)


def _unless_slug(match: re.Match[str]) -> str:
    """An article's address can begin like a key: /sk-hynix-results-for-2026."""
    return match[0] if match[0].startswith("sk-") and match[0].islower() else REDACTED


def _unless_readable(match: re.Match[str]) -> str:
    run = match[0]
    return REDACTED if len(_CASE_CHANGE.findall(run)) >= MIN_CASE_CHANGES_PER_CHAR * len(run) else run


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
    url = _TOKEN.sub(_unless_slug, url)
    return _SECRET_PATH.sub(lambda match: _OPAQUE_SEGMENT.sub(REDACTED, match[0]), url)
