"""Keeps keys, tokens and encoded blobs out of the index."""

from __future__ import annotations

import re

REDACTED = "[redacted]"

_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\Z)", re.DOTALL)
_TOKEN = re.compile(
    r"""\b(?:
        (?:AKIA|ASIA)[0-9A-Z]{16}                            # AWS key id
      | gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{20,} | glpat-[\w-]{20,}
      | sk-(?=[\w-]{0,200}[0-9A-Z])[\w-]{20,} | [sr]k_(?:live|test)_\w{16,}   # OpenAI, Anthropic, Stripe
      | xox[abeprs]-[\w-]{10,} | AIza[\w-]{30,} | (?:hf|npm)_[A-Za-z0-9]{30,}  # Slack, Google, Hugging Face, npm
      | eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,}                # JSON web token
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


def redact(text: str) -> str:
    text = _PRIVATE_KEY.sub(REDACTED, text)
    if not _LONG_RUN.search(text):  # most text, which is spared the slower patterns
        return text
    text = _LABELLED.sub(rf"\1{REDACTED}", _TOKEN.sub(REDACTED, text))
    return _BASE64.sub(_unless_readable, text)


def _unless_readable(match: re.Match[str]) -> str:
    run = match[0]
    return REDACTED if len(_CASE_CHANGE.findall(run)) >= MIN_CASE_CHANGES_PER_CHAR * len(run) else run
