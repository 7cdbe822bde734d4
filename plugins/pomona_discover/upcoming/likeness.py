"""Whether two texts are about the same booking."""

from __future__ import annotations

import re
from functools import cache

from pomona.api import is_unspaced, terms

_ANY_BOOKING = (
    "booking booked reservation reserved confirmed confirmation invitation invited updated changed cancelled canceled "
    "moved order new now today tomorrow am pm re fwd please thanks event call meeting "
    "monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun "
    "january february march april may june july august september october november december "
    "jan feb mar apr jun jul aug sep oct nov dec 预订 预约 成功 确认 取消 您的 订单 邀请 上午 下午 晚上 明天 今天"
)


def telling_words(text: str) -> set[str]:
    """Without those that any booking has, and without days and hours."""
    return {
        term
        for term in terms(text)
        if term not in _common()
        and len(term) > 1
        and (is_unspaced(term) or not re.fullmatch(r"\d\d?(?:[:.]\d\d)?(?:[ap]m|st|nd|rd|th)?|20\d\d", term))
    }


def has_code(text: str, code: str) -> bool:
    return code in text and re.search(rf"(?<![A-Za-z0-9]){re.escape(code)}(?![A-Za-z0-9])", text) is not None


@cache
def _common() -> frozenset[str]:
    return frozenset(terms(_ANY_BOOKING))
