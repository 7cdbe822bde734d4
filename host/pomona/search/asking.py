"""What the wording of a query says beside its subject: that it is a question, what it is after, and from whom."""

from __future__ import annotations

import re
from enum import Flag, auto

from pomona.api import Category, one_line
from pomona.api.tokens import stem

_QUESTION = re.compile(
    r"^(?:please )?(?:wh(?:at|en|ere|ich|o|y)|how|did|do|does|has|have|is|are|was|were|summari[sz]e|tell me)\b|\?$"
)
# In a question they say how something was said, and the text that says it seldom has them.
_WAYS_OF_ASKING = frozenset(
    map(
        stem,
        """anyone conclude conclusion decide decision discuss discussion ever kind many mention much opinion regarding
        said say summarise summarize summary talk tell think thought told type""".split(),  # noqa: SIM905
    )
)
FILLERS = re.compile(
    "为什么|什么|最后|最终|怎么样?|如何|多少|哪[些个里儿一]?|是否|需要|关于|请问|我们?|[的了是吗呢谁在有和叫说]|[\u3041-\u3096]+"
)
"""Chinese question words and particles, and Japanese endings: the stop words of text without spaces."""

_DEALINGS = (
    r"\b(?:receipt|invoice|bill|order|payment|charge|refund|statement|subscription|renewal|warranty|flight|ticket|"
    r"booking|reservation|hotel|itinerary|appointment|deliver(?:y|ie)|package|parcel|shipment)s?\b"
    r"|\b(?:paid|pay|ordered|bought|booked|shipped|delivered|tracking)\b|收据|发票|账单|订单|航班|票|快递|预订|预约|费"
)
_ASKING_FOR = {
    Category.TRANSACTION: re.compile(_DEALINGS),
    Category.NOTIFICATION: re.compile(rf"{_DEALINGS}|\b(?:notification|alert|notice|sign-?in|login)s?\b|通知|提醒"),
    Category.NEWSLETTER: re.compile(r"\b(?:newsletter|digest|offer|sale|discount|coupon|promo\w*)s?\b|优惠|促销"),
    Category.CODE: re.compile(r"\b(?:code|passcode|otp|2fa|verification)s?\b|验证码"),
}
_REFERENCE = re.compile(
    r"(?:\band (?:what(?:'?s| is) )?)?(?:\b(?:the|my|its) )?"
    r"\b(?:confirmation|reference|booking|reservation) (?:code|number)\b",
    re.IGNORECASE,
)
_OWN_LIFE = re.compile(r"\b(?:i|my|we|our)\b")
_OWN_LIFE_IN_CHINESE = re.compile("我.*(?:什么|多少|哪|几|谁|吗)")
_COMING = re.compile(
    r"^(?:when|what (?:time|day|date))(?:'s|s| (?:is|are|am|do|does|will))\b|^(?:my |our )?(?:next|upcoming) "
    r"(?!steps?\b)|^(?!.*[的了过]$).*(?:什么时候|几点|哪天|几号)"
)
_DECISION = re.compile(
    r"\b(?:did|have) (?:i|we) (?:\w+ )?"
    r"(?:decided?|agreed?|settled?|pick(?:ed)?|cho(?:ose|sen)|go(?:ne)? with|end(?:ed)? up)\b"
    r"|最[后终].*定|决定|定了"
)
DECIDING = re.compile(
    r"\b(?:agreed?|decided|decision|settled|go(?:ing)? with|let'?s (?:do|go)|do it|deal|instead|approved|final)\b"
    r"|就这么|定了|决定|同意|改成|就按"
)
"""How people say that something is settled, in folded text."""


class Concern(Flag):
    """What a question is after, beside its subject."""

    NONE = 0
    OWN_LIFE = auto()
    """It says "I" or "our", so it is far more likely about these months than about years ago."""
    COMING = auto()
    DECISION = auto()


def concerns_of(folded: str) -> Concern:
    found = Concern.NONE
    is_own = (is_question(folded) or folded.startswith(("my ", "our "))) and _OWN_LIFE.search(folded)
    if is_own or _OWN_LIFE_IN_CHINESE.search(folded):
        found |= Concern.OWN_LIFE
    if _COMING.search(folded):
        found |= Concern.COMING
    if _DECISION.search(folded):
        found |= Concern.DECISION | Concern.OWN_LIFE
    return found


def without_reference(text: str) -> str:
    """Of "the flight's confirmation code", the flight. Every firm has its own word for it, and every shop has these."""
    rest = _REFERENCE.sub(" ", text)
    return one_line(rest) if rest != text and _ASKING_FOR[Category.TRANSACTION].search(rest.lower()) else text


def without_deciding(folded: str) -> str:
    """Of "which colour did we pick", the colour."""
    return _DECISION.sub(" ", folded) if folded.isascii() else folded


def is_question(folded: str) -> bool:
    return _QUESTION.search(folded) is not None


def is_way_of_asking(word: str) -> bool:
    return stem(word) in _WAYS_OF_ASKING


def machines_asked_for(folded: str) -> frozenset[Category]:
    asked = frozenset(category for category, words in _ASKING_FOR.items() if words.search(folded))
    # The code of a flight or an order is its reference, and no one-time code.
    return asked - {Category.CODE} if Category.TRANSACTION in asked else asked
