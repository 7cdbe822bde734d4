"""What the wording of a query says beside its subject: that it is a question, and whether machines' mail is wanted."""

from __future__ import annotations

import re

from pomona.api import Category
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
    "为什么|什么|怎么样?|如何|多少|哪[些个里儿一]?|是否|需要|关于|请问|我们?|[的了是吗呢谁在有和叫说]|[\u3041-\u3096]+"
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
_REFERENCE = re.compile(r"\b(?:confirmation|reference|booking|reservation) (?:code|number)\b")


def without_reference(folded: str) -> str:
    """Of "the flight's confirmation code", the flight. Every firm has its own word for it, and every shop has these."""
    rest = _REFERENCE.sub(" ", folded)
    return rest if _ASKING_FOR[Category.TRANSACTION].search(rest) else folded


def is_question(folded: str) -> bool:
    return _QUESTION.search(folded) is not None


def is_way_of_asking(word: str) -> bool:
    return stem(word) in _WAYS_OF_ASKING


def machines_asked_for(folded: str) -> frozenset[Category]:
    asked = frozenset(category for category, words in _ASKING_FOR.items() if words.search(folded))
    # The code of a flight or an order is its reference, and no one-time code.
    return asked - {Category.CODE} if Category.TRANSACTION in asked else asked
