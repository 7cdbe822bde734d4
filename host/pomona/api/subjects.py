"""What the prefix of a mail's subject says, in the languages that mail programs write it in."""

from __future__ import annotations

import re

_FORWARD_PREFIX = re.compile(
    r"\s*(?:fwd?|wg|tr|rv|enc|doorst|vb|vl|pd|i|ilt|fs|trs|továbbítás|πρθ|пересл|הועבר|إعادة توجيه"
    r"|转发|轉寄|轉發|転送|전달)\s*[:：]",
    re.IGNORECASE,
)
_REPLY_PREFIX = re.compile(
    r"\s*(?:re|aw|sv|vs|antw|rif|res|r|odp|ynt|vá|atb|bls|απ|σχετ|отв|ответ|השב|رد|回复|回覆|答复|返信|회신)\s*[:：]",
    re.IGNORECASE,
)


def has_forward_prefix(subject: str) -> bool:
    """Whether it starts with "Fwd:", in any language."""
    return bool(_FORWARD_PREFIX.match(subject))


def has_reply_prefix(subject: str) -> bool:
    """Whether it starts with "Re:", in any language."""
    return bool(_REPLY_PREFIX.match(subject))
