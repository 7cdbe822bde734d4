"""Web pages that are a site's furniture: visited often, and about nothing."""

from __future__ import annotations

import re

from pomona.api import IndexedItem, fold
from pomona_discover.showing import is_web_page

_TITLE_PARTS = re.compile(r" [-–—·•/] |[|｜:：]")
_FURNITURE = re.compile(
    r"""(?:(?:my|your)\ )?(?:inbox|sent(?:\ mail|\ items)?|drafts|home(?:\ ?page)?|dashboard|feed|notifications|messages
        |settings|preferences|account|profile|orders|(?:shopping\ )?(?:cart|basket|bag)|checkout|calendar|drive|search
        |search\ results|new\ tab|start\ page|untitled(?:\ \w+)?|welcome|loading|redirecting|error|just\ a\ moment
        |(?:404\ )?(?:page\ )?not\ found|404|access\ denied|pull\ requests|(?:two|2)[ -](?:step|factor)\ \w+)
    | (?:sign|log)[ -]?(?:in|on|out|up)(?:\ (?:to|with|or)\ .*)? | \S+\ (?:login|sign[ -]in)
    | \w{0,6}(?:首页|登录|登入) | 收件箱 | 注册 | 购物车 | 设置 | 我的订单""",
    re.VERBOSE,
)
_COUNT_AND_DOTS = re.compile(r"\(\d[\d,.]*\+?\)|…|\.{3}")
_DOORWAY = re.compile(r"https?://[^/?#]+/(?:[^?#]*/)?(?:log-?in|sign[-_]?in|oauth2?|sso|checkout|cart)(?:[/?#]|$)")


def is_furniture(item: IndexedItem) -> bool:
    """As "Inbox (3) - Webmail" and "Sign in | Bank" are. A site's name may come first or last."""
    if not is_web_page(item):
        return False
    parts = _TITLE_PARTS.split(_COUNT_AND_DOTS.sub("", fold(item.title)))
    return bool(_DOORWAY.match(item.url or "")) or any(_FURNITURE.fullmatch(parts[at].strip()) for at in (0, -1))
