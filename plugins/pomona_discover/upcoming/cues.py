"""The words of bookings, in English and Chinese."""

from __future__ import annotations

import re
from functools import cached_property

from pomona.api import BookingKind


class Cue:
    """English alternatives match whole words. It is compiled on first use, which spares the host's start."""

    def __init__(self, words: str, anywhere: str = "") -> None:
        self._source = "|".join(filter(None, (words and rf"\b(?:{words})\b", anywhere)))

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self._source, re.IGNORECASE | re.ASCII)

    def __call__(self, text: str) -> bool:
        return self.regex.search(text) is not None


_SHOW = r"doors|concert|admission|matinee|curtain|your seats", "门票|演出|电影票|观影|影城|演唱会"
A_SHOW = Cue(*_SHOW)

# Of two that fit equally well, the earlier wins.
KINDS = {
    BookingKind.FLIGHT: Cue(
        r"flights?|boarding pass|record locator|pnr|air(?:lines?|ways)|air", "航班|机票|起飞|登机|值机|航空|订座记录"
    ),
    BookingKind.TRAIN: Cue(
        r"trains?|rail(?:ways?)?|bus|coach|ferry|sailing|outward|off-peak",
        r"[A-Z]\d{1,4}次|车次|列车|高铁|火车|动车|铁路|车票",
    ),
    BookingKind.STAY: Cue(
        r"hotel|inn|lodge|resort|hostel|motel|cabin|cottage|campsite|airbnb|(?:your|our|the) stay|check-?out"
        r"|(?:\d+|one|two|three|four|five|six|seven)[ -]nights?",
        "酒店|入住|民宿|客栈|退房|宾馆",
    ),
    BookingKind.TABLE: Cue(
        r"table(?: for| at| is|['’]s)|(?:your|our|a) table|party of|restaurant|dinner|lunch|brunch",
        "餐[厅馆]|[菜饭]馆|位子|订座(?!记录)|订位|包间|包厢|就餐|用餐|[晚午]餐|桌",
    ),
    BookingKind.CAR: Cue(r"rental car|car rental|car hire|hire car|your rental", "租车|取车|接送机"),
    BookingKind.APPOINTMENT: Cue(
        r"appointment|appt|check-?up|cleaning|dent(?:ist|al)|dr|doctor|clinic|technician|haircut|interview|visit"
        r"|nurse|vet|vaccinations?|consultation|installation",
        "预约|挂号|就诊|门诊|体检|上门|复诊|面试",
    ),
    BookingKind.DELIVERY: Cue(
        r"deliver(?:y|ed|ing)?|package|parcel|shipment|shipped|tracking|courier|order|on (?:its|the) way",
        "快递|快件|包裹|送达|配送|发货|派送|送货|运单",
    ),
    BookingKind.BILL: Cue(
        r"bill|invoice|statement|payment|auto-?pay|premium|rent|tuition|dues|balance|amount due|renew(?:s|al)?|tax",
        "账单|缴|还款|扣款|续费|房租|[水电物业话学]费",
    ),
    BookingKind.INVITATION: Cue(
        r"invit(?:e|es|ed|ation)|rsvp|save the date|join us|come celebrate", "婚礼|婚宴|邀请|诚邀|请柬|喜帖"
    ),
    BookingKind.TICKET: Cue(f"tickets?|{_SHOW[0]}", _SHOW[1]),
    BookingKind.OTHER: Cue(
        r"booking|booked|reserv(?:ed|ation)|itinerary|trip|registered|got us in", "预[订定]|订好|订了|行程"
    ),
}

# These decide only where no word above does.
HINTS = {
    BookingKind.FLIGHT: Cue(r"(?-i:[A-Z]{2} ?\d{2,4})(?![:.-]\d)|terminal|airport|seat \d\d?[A-K]", "机场"),
    BookingKind.TRAIN: Cue(r"platform|station", "站.{0,8}开"),
    BookingKind.STAY: Cue(
        r"staying|check-?in|(?:double|twin|single|king|queen|your) rooms?|rooms? (?:from|for)|guesthouse",
        "房间|[客床套]房",
    ),
    BookingKind.TABLE: Cue(
        r"(?:confirmed|down|booked|reservation) for (?:\d\d?|two|four|six)(?! ?[:/ap])"
        r"|\d (?:people|guests)|(?:guests|party size)\W+\d\d?",
        r"\d[人位]",
    ),
    BookingKind.APPOINTMENT: Cue(
        r"on the schedule|scheduled for|session|class|lesson|engineer|booked in|exam|reply \w+ to confirm"
    ),
    BookingKind.BILL: Cue(r"due|pay|fee|owe|trial|outstanding", r"应[付还]|欠费"),
}

# What stands beside the date that matters. A bill or a parcel has no date without it.
BESIDE = {
    BookingKind.BILL: Cue(
        r"due(?! to)|pay(?:able)?|be paid|debit(?:ed)?|drafted|billed|auto-?pay|charged?"
        r"|deducted|taken|collected|withdrawn|renew(?:s|al)?|scheduled|be received|deadline|no later than|trial",
        "前.{0,6}[缴还付交]|应还|截止|期限|到期|还款日|扣|缴费日",
    ),
    BookingKind.DELIVERY: Cue(
        r"arriv\w+|deliver\w*|expect\w*|estimated|eta|pick-? ?up|collect\w*|coming|due|get it"
        r"|bring|drop|scheduled|window|slot|with you|reach you",
        "送达|送到|到达|到货|配送|派送|预计|送货|取件",
    ),
    BookingKind.STAY: Cue(r"check(?:ing)?[- ]?in|arriv\w+|from", "入住"),
    BookingKind.CAR: Cue(r"pick-? ?up", "取车"),
    **dict.fromkeys(
        (BookingKind.FLIGHT, BookingKind.TRAIN),
        Cue(r"dep(?:art\w*)?|leav\w+|return\w*|outbound|inbound", "起飞|出发|开|返程|去程"),
    ),
}

_MADE = (
    r"confirm(?:ed|ing|ation)|booked|reserved|reservation|appointment|appt|itinerary|e-?ticket"
    r"|your (?:flight|train|stay|table|tickets?|booking|order|room)|you(?:['’]re| are) (?:\w+ )?invited|invitation"
    r"|got (?:us )?(?:a |the |our )?(?:table|tickets)|got us in|on the schedule|have you down|join us for|rsvp"
    r"|all set for"
    r"|save the date|come (?:and )?celebrate|please come to|(?:your|our)\b.{0,40}\b(?:will be|being|gets) delivered"
    r"|delivery (?:is|window|date)|booking (?:ref\w*|number)"
    r"|(?:invoice|rent|bill|payment|balance|tuition|premium)\b.{0,50}\b(?:due(?! to)|payable)"
)
_MADE_IN_CHINESE = (
    "预[订定]|确认号|邀请|[行办]婚[礼宴]|预约|已订|[订约]好|订了|已购|出票|挂号|诚邀|请柬|账单|应缴|[缴交]费|送货"
)
MADE = Cue(_MADE, _MADE_IN_CHINESE)
MADE_BY_A_MACHINE = Cue(
    _MADE + r"|booking|confirm|scheduled|reminder|all set|registered|see you|your trip|check-?in|departs|seat \d+[A-K]",
    _MADE_IN_CHINESE + "|订单|确认|您的|您已|提醒",
)
UNDECIDED = Cue(
    r"should|shall|could|would(?! (?:love|like) (?:for you|you|to invite))|maybe|might|if|let['’]?s|want to|need to"
    r"|(?:try|trying|tried) to"
    r"|(?:i|we)(?:['’]ll| will) (?:book|make)|not|(?:have|has|did|is)n['’]?t|(?:fully|all) booked|booked (?:up|solid)",
    r"[?？]|吗|要不|还没|打算|想",
)
# "Booked for seven, does that work?" asks about something other than whether it is booked.
AFTERTHOUGHT = Cue("", r"^(?!(?:did|do|have|has|is|are|was|can|will)\b)(?P<statement>.*)[,，][^,，\d]{1,40}[?？]$")
OFFER = Cue(
    r"sale|deals?|discount|coupon|promo(?:tion)?|offers?|save (?:up to|big|\W?\d+)|last chance|win|webinar|fares? from"
    r"|(?:book|shop|order|buy|register|reserve) (?:now|today|by|your)|early[- ]bird"
    r"|(?:double|bonus|extra) (?:points|miles)|limited time|price (?:drop|alert)"
    r"|(?:going|selling) fast|(?:complete|finish) your (?:booking|order|purchase)|your (?:cart|basket)"
    r"|(?:appointments|tables|rooms|slots|seats) (?:are )?(?:still )?available"
    r"|order (?:with)?in the next|from (?:just |only )?[$€£]\d+(?![.\d]* to)",
    r"\d元起|(?:点击|立即)预[订定]|\d ?% off|优惠|特惠|促销|抢购|折|满减|低至|秒杀|领券|买一送|拒收请回|退订回",
)
REFUND = Cue(r"refund(?:ed)?", "退款")
# A firm that gives the money back has called it off, however it puts that, unless it gives back only a part.
REFUNDED = Cue(
    r"(?:have|ve|been) refunded|your refund (?:is being|is on its way|has been)",
    "退款(?:成功|已)|已.{0,4}退[款回还]|款[将已]原路[退返]",
)
A_PART = Cue(r"partial(?:ly)?|difference|deposit|overcharged?|fees?|items?|goodwill", "部分|差[价额]|押金")
OFFER_CODE = Cue(r"(?:use|with|promo|discount|coupon|offer) code")

_UNABLE = r"(?:will not|won['’]t|can['’]?t|cannot|unable to|(?:can |will |is )?no longer)(?: be)?(?: able to)?"
CANCELLED = Cue(
    r"cancell?ed|called off|(?:table|reservation|booking|appointment) (?:has been|was) (?:released|removed)"
    r"|(?:released|removed) your (?:table|reservation|booking|appointment)"
    rf"|{_UNABLE} (?:operat\w+|go(?:ing)? ahead|tak\w+ place|see you|accommodate you)"
    r"|(?:is|are) off(?=[,.!]|$)"
    r"|(?:had|have|has|need|going) to cancel|cancell?ing (?:your|our|the|my)"
    r"|cancell?ation (?:is |has been )?(?:confirm\w+|complete|processed)|confirms? (?:the|your) cancell?ation",
    "已.{0,4}取消|取消成功|被取消|取消了|[班次单约订]取消|取消通知|已.{0,6}退[票订]|退[票订]成功|停[运诊]|作废|无法.{0,2}(?:举[行办]|成行|接待)",
)
CANCELLED_IN_A_TITLE = Cue(r"(?<!free )cancell?ation(?! (?:policy|deadline|window|period|fee))")
REBOOKED = Cue(r"re-?booked|rescheduled|moved (?:you )?to|new (?:flight|time|date)", "改签|改期|改[为到至]")
CHANGED = Cue(
    r"rescheduled?(?= to| for| from)|rescheduled|moved|changed|modified|amended|updated|delay(?:ed)?"
    r"|extended|exchanged|retimed|postponed|pushed|re-?booked|instead|running late"
    r"|switched|replaced|brought forward|held up"
    r"|(?:new|revised) (?:\w+ )?(?:time|dates?|departure|delivery|arrival|check-?in|estimate|eta)"
    r"|now (?:at|on|for|due|scheduled|expected|set|depart\w*|arriv\w+|leav\w+|start\w*)|(?:schedule|time|date) change"
    r"|change (?:to|of) (?:your|date|time)",
    "改签|改期|改[为到至成]|变[更动]|调整|延误|延迟|推迟|延期|延至|提前[至到]|已.{0,2}[修更]改",
)
CLOSED = {
    BookingKind.DELIVERY: Cue(
        r"(?:was|were|been|just) (?:delivered|picked up|collected)|^delivered"
        r"|has arrived(?! at| in)|(?:was|been) left (?:at|in|on|with)",
        "已.{0,4}(?:签收|送达|取件)",
    ),
    BookingKind.BILL: Cue(
        r"payment (?:was |has been )?(?:received|posted|successful)|received your payment|paid in full|been paid"
        r"|thanks?(?: you)? for your payment",
        "已缴|[缴扣][费款]成功|还款成功|已还清|已结清",
    ),
}
# Small print, before and after the words that would otherwise be news. A condition holds for its whole sentence, and a
# "not" only for its clause: "we could not take payment, so it was cancelled".
_IN_ITS_CLAUSE = r"(?!.*(?:[,，]|\b(?:so|and|but)\b.*\b(?:has|have|was|were|is|had)\b))"
SUPPOSING = Cue(
    rf"if|when|unless|should|in case|in the event|that are"
    rf"|(?:may|might|can|cannot|could|will be|would|not|never|no longer be|\w+n['’]t)\b{_IN_ITS_CLAUSE}",
    rf"如(?!期)|若|逾期|超时|(?:可(?!抗)|未|没|不[能会得]|将被){_IN_ITS_CLAUSE}",
)
IN_GENERAL = Cue(
    "", r"^ (?:within|with less|(?:less|fewer|more|later) than|after|before|prior|up to|at least)|[?？]|吗"
)

# A receipt or a request for a review names a weekday too, and means the last one.
LOOKING_BACK = Cue(
    r"thank(?:s| you) for (?:riding|staying|dining|visiting|coming)|how was|hope you enjoyed|you missed"
    r"|(?:rate|tell us about) your"
)
LOOKING_AHEAD = Cue(r"next|again|see you|look(?:ing)? forward|upcoming|will|confirmed|(?:re-?)?booked|rescheduled")
A_WEEKDAY = Cue("", r"^[a-z]+day(?: (?:morning|afternoon|evening|night))?(?:$|,? at )")

# These look at the words just before a date.
BESIDE_THE_POINT = Cue(
    r"cancel(?:lations?)?(?! \d)|refund\w*|expir\w+|valid|(?<!trial )ends?|returns|exchanges|closed|unavailable"
    r"|return (?:it|them|items?|by|window)|opens"
    r"|(?:placed|ordered|issued|sent|purchased|paid|received)(?: on)?(?=\W*$)|as of|ships|period"
    r"|(?:rsvp|reply|respond) by|(?:order|booking|statement|invoice|issue|purchase|closing|bill) date",
    "有效期|免费取消|下单|开票|账单日|退款",
)
BESIDE_THE_POINT_AFTER = Cue("", r"^.{0,8}(?:免费取消|可取消|可退|有效|前回复)")
ANOTHER_LEG = Cue(r"and(?=.{0,12}$)|return\w*|back|inbound|check-?out|arriv\w+", r"^\W*$|[和及]$|[返回]程|退房|离店")
LETTING_IN = Cue(r"boarding(?! pass)|doors")
DEADLINE = Cue(r"(?:by|before|until|till|through)(?=\W*$)")
ENDING = Cue(
    r"check(?:ing)?[- ]?out|departure|departing|drop-? ?off|return\w*|(?:to|until|through)(?=\W*$)",
    "退房|离店|还车|至$",
)
ARRIVING = Cue(r"(?:arr|arriv\w+|land(?:s|ing))(?!.*\b(?:dep|leav))", "(?:到达|抵达).{0,4}$")
NOT_THE_START = Cue(r"board\w*|doors|check-?out|opens?|closes?|hours|call", "登机|检票|退房|营业")
NEW = Cue(
    r"(?:moved|changed|extended|rescheduled?|pushed|postponed|delayed|re-?booked|updated|switched|forward)\b.{0,30}"
    r"\b(?:to|until|till|for|on)(?=\W*$)|(?:now|new|revised)(?=.{0,45}$)"
    r"|replaced (?:by|with)(?=.{0,30}$)|updated (?:date|time|delivery|arrival|departure)",
    r"^\W*(?:to|→|->)\W*$|(?:改|调整|推迟|延[迟期误]?|提前|变更|改签|改期)[为至到成].{0,16}$|新的?.{0,6}$",
)
OLD = Cue(
    r"(?:from|was|were|instead of|not)(?=\W*$)|(?:original\w*|previous\w*|old)(?=.{0,30}$)", "原(?!因).{0,8}$|[由从]$"
)
OVERTAKEN = Cue(r"(?:was|were) (?:originally )?(?:due|expected|scheduled|booked|set)(?=.{0,20}$)")
NEW_AFTER = Cue("", r"^\W*instead\b(?! of)")
NEW_END = Cue(r"check(?:ing)?[- ]?out|departure|drop-? ?off|extended", "退房|离店|还车|[延续]住")
# A line of its own, which holds for all the dates below it.
HEADING = Cue("", r"(?m:^(?:your )?(?:(?P<new>new|updated|revised|新)|previous|original|old|原)[^\d\n]{0,24}$)")
CHECK_IN = Cue(r"check(?:ing)?[- ]?in(?!.*out)", "入住(?:时间)?[^退离]{0,2}$")
CHECK_IN_AFTER = Cue("", "^.{0,4}入住")
SAME_TIME = Cue(r"same time", "时间不变")

CODE = Cue(
    "",
    r"(?:\b(?:(?P<sure>confirmation|locator|pnr|reference|ref|conf)|booking|reservation|order|tracking|ticket|invoice"
    r"|itinerary|trip|cancell?ation|parcel|package|shipment|policy|code)\b"
    r"(?:\W{0,2}(?:number|no|code|id|ref|reference)\b)*"
    r"(?: is| confirmed| cancell?ed)?"
    r"|(?:订单|运单|确认|预[订定约]|取票|快[递件]|包裹|订[座位]|[单票](?=号))"
    r"(?:编?号码?|码|记录)?[为是]?)"
    r"[\s:：#.(（]{0,6}(?-i:(?P<code>[A-Z0-9][A-Z0-9-]{2,28}[A-Z0-9]))(?![\w/:年月]|[.,]\d)",
)
IN_HOURS = Cue(r"hours?|hrs?|minutes?|mins?", "小时|分钟")
ADDRESSED = Cue("", r"^(?:your|reminder)\b|^您")
YOURS = Cue(r"you|your", r"您|你|[$€£¥]\d|\d元")
BARE_TIME = Cue(
    "",
    r"(?<![\w:.+-])([01]?\d|2[0-3])[:：]([0-5]\d)(?P<half>[ap])?(?![\w:])"
    r"|(?-i:(?<=[A-Z]{3} ))([01]\d|2[0-3])([0-5]\d)(?= \d{4}\b)",  # a travel agent's "SFO JFK 1340 2205"
)
BARE_HOUR = Cue("", r"(?<=\b(?:at|to) )[1-9](?=[,.!]?(?:\n|$)|[,.!] | (?:at|on|for|under|instead)\b)")
OPEN_HOUR = Cue("", r"(?:^|(?<![\d早午上晨]) )[1-9](?::\d\d)?$")
BY = Cue("by")
SENTENCE_END = Cue("", r"(?-i:(?<!\b[A-Z][a-z])(?<!\b[apAP]\.[mM])(?<!Mrs))[.!?](?=\s|$)|[。！？；\n]")
