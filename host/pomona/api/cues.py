"""What the wording of a machine's mail or text says of its kind, in English and Chinese.

People use all these words too, so only ask once something else has shown that a machine is speaking.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from pomona.api.categories import Category

TEMPLATE_SAMPLE = 8
"""How many of a sender's first items `repeats_a_template` is to be given."""
MIN_REPEATS = 4
MIN_TEMPLATE_CHARS = 8
MAX_CUE_CHARS = 1500
# In a longer text, a bare "code" beside a number is a coincidence.
MAX_BARE_CODE_CHARS = 800
NEAR_CHARS = 60

_SECRET = re.compile(
    r"\b(?:(?:verification|security|authentication|authori[sz]ation|log ?-?in|sign[ -]?in|one[ -]time|single[ -]use"
    r"|two[ -](?:factor|step)|2fa|reset|activation) (?:pass)?(?:code|pin|password)|otp|passcode)\b"
    r"|验证码|校验码|动态密?码|动态口令|驗證碼"
    # A client may be barred from codes, so their names are known in more languages than the other kinds' words.
    r"|c[óo]digo de (?:verifica|segur|acces|aces)|code de (?:v[ée]rification|s[ée]curit|connexion)|codice di verifica"
    r"|(?:bestätigungs|sicherheits|verifizierungs|anmelde)code"
    r"|認証コード|確認コード|인증 ?번호|код подтверждения|رمز التحقق",
    re.ASCII,
)
_LINK_TO_SIGN_IN = re.compile(
    r"\b(?:(?:magic|sign[ -]?in|log ?-?in) link|reset your (?:\w+ )?password|password reset"
    r"|(?:verify|confirm) your (?:e-?mail|account|identity))\b|重置密码|验证您?的?邮箱",
    re.ASCII,
)
_SIGNING_IN = re.compile(r"\b(?:log ?-?in|sign[ -]?in|signing in|browser window)\b", re.ASCII)
_LINK_IN_A_TEXT = re.compile(r"\b(?:magic link|(?:link|button)(?: below)? to (?:log|sign) ?-?in)\b", re.ASCII)
_ANY_CODE = re.compile(r"\b(?:code|pin|to (?:log ?in|sign in|verify))\b", re.ASCII)
_NO_SECRET = re.compile(
    r"\b(?:promo\w*|discount|coupon|voucher|referral|zip|postal|area|source|error|dress|door|gate|locker|entry"
    r"|pick-?up|collection|booking|reservation|tracking|reference) (?:code|pin)\b|% off|\bcheckout\b|\bpull request\b"
)
_NUMBER = re.compile(r"(?<![\w$€£#.,/:])(?:\d{4,8}|\d{3}[ -]\d{3})(?![\w%]|[.,/:-]\d)", re.ASCII)
_MIXED = re.compile(r"(?:\bis|[:：是为])\s*(?=[a-z-]*\d)[a-z\d-]{5,10}\b", re.ASCII)

_KINDS = {
    Category.TRANSACTION: r"\b(?:receipts?|invoices?|orders?|ordered|payments?|paid|purchased?|refund\w*|bills?|billed"
    r"|statement|charged?|debited|transactions?|transfer|deposit\w*|balance|renew(?:al|s|ed)|shipp(?:ed|ing)|shipment"
    r"|deliver(?:y|ed)|parcel|package|tracking|booking|booked|reservation|itinerary|e?-?tickets?|boarding|flight"
    r"|appointment|your (?:\w+ )?(?:trip|ride|stay|table))\b"
    r"|订单|发票|账单|收据|支付|付款|扣款|退款|消费|余额|发货|快递|包裹|取件|签收|预订|预约|航班|车票|行程",
    Category.NEWSLETTER: r"\b(?:newsletters?|digest|weekly|issue|edition|headlines|sale|deals?|offers?|discounts?"
    r"|coupons?|promo\w*|save|shop now|free shipping|last chance|new arrivals|webinar|subscribers?"
    r"|win|chance (?:at|to)|giveaway|sweepstakes|prizes?|book (?:now|today|by)"
    r"|(?:fares?|flights|rooms) from)\b|\d ?% off"
    r"|优惠|促销|特价|折扣|[\d一二三四五六七八九]折|满\d+|秒杀|会员日|红包|新品|周刊|周报|精选",
    Category.NOTIFICATION: r"\b(?:alerts?|notifications?|reminder|security|sign(?:ed)?[ -]in|log ?-?in|password"
    r"|comment(?:ed|s)?|mentioned|assigned|shared|invit(?:ed|ation)|follow(?:ed|er)s?|liked|viewed|requested"
    r"|failed|passed|undeliverable|delivery status|out of office|automatic reply|expir\w+)\b"
    r"|通知|提醒|登录|评论|自动回复",
}
_CUES = {kind: re.compile(pattern, re.ASCII) for kind, pattern in _KINDS.items()}
_OF_THE_READER = re.compile(r"\byour\b|\d|[您你]")
_VARIABLE = re.compile(r"https?://\S+|[a-z]*\d[\w.,:/-]*", re.ASCII)


def gives_a_code(text: str, *, surely_a_machine: bool = True) -> bool:
    """Whether a one-time code stands in it. A human's "the code is 4471" opens a door, so they must name its kind."""
    text = text[:MAX_CUE_CHARS].lower()

    def beside(name: re.Match[str]) -> bool:
        return bool(_NUMBER.search(text, max(name.start() - NEAR_CHARS, 0), name.end() + NEAR_CHARS))

    def beside_in_any_form(name: re.Match[str]) -> bool:
        return beside(name) or bool(_MIXED.search(text, name.end(), name.end() + NEAR_CHARS))

    if any(map(beside_in_any_form, _SECRET.finditer(text))):
        return True
    if not surely_a_machine or len(text) > MAX_BARE_CODE_CHARS or _NO_SECRET.search(text):
        return False
    # Letters and figures after a bare "code" are a booking's, unless the text is about signing in.
    given = beside_in_any_form if _SIGNING_IN.search(text) else beside
    return any(map(given, _ANY_CODE.finditer(text))) and not _CUES[Category.TRANSACTION].search(text)


def machine_kind(title: str, text: str = "", hints: Iterable[Category] = ()) -> Category:
    """The kind that the words and the `hints` speak for most. A title counts for more than the text."""
    title, text = title[:MAX_CUE_CHARS].lower(), text[:MAX_CUE_CHARS].lower()
    if _SECRET.search(title) or _LINK_TO_SIGN_IN.search(title) or gives_a_code(f"{title}\n{text}"):
        return Category.CODE
    if _SIGNING_IN.search(title) and _LINK_IN_A_TEXT.search(text):
        return Category.CODE
    votes = Counter({Category.NOTIFICATION: 0})  # first, so that it wins a tie
    for kind, cue in _CUES.items():
        votes[kind] += 3 * min(len(set(cue.findall(title))), 2) + min(len(set(cue.findall(text))), 2)
    for kind in hints:
        votes[kind] += 2
    if votes[Category.NEWSLETTER] == votes[Category.TRANSACTION] and not _OF_THE_READER.search(title):
        del votes[Category.TRANSACTION]  # adverts speak of flights and orders too
    return votes.most_common(1)[0][0]


def repeats_a_template(texts: Iterable[str]) -> bool:
    """Whether several are the same but for their numbers and links. A person who repeats themselves changes none."""
    distinct = {text[:MAX_CUE_CHARS].lower() for text in texts}
    templates = Counter(_VARIABLE.sub("", text).strip() for text in distinct)
    return any(count >= MIN_REPEATS and len(each.encode()) >= MIN_TEMPLATE_CHARS for each, count in templates.items())
