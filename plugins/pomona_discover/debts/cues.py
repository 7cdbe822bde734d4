"""The sentences of a message that ask for something or promise it, in English and Chinese.

A short message is its sentences, so looser wording counts there. In a long one the same words are mostly courtesy,
rhetoric or small print. `benchmarks/open_loops.py` measures the rules.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pomona_discover.debts.sentences import Sentence, matter, rule

Sort = Literal["money", "act", "question", "aside"]
"""What settles it: a payment, a deed, or any answer. An aside is a suggestion or an offer, and may need nothing."""
SORTS: tuple[Sort, ...] = ("money", "act", "question", "aside")

# Nobody expects so many answers: it is a quiz, a joke or a list of frequently asked questions.
MAX_QUESTIONS = 8


class Cue(NamedTuple):
    sort: Sort
    sentence: Sentence


_START = r"(?:^|[,:;–—-] |\b(?:and|so|but|also|then|hey|hi|ok|oh|btw|just) )"
# Verbs that make a task of whatever they govern, and those that as often make tea.
_TASK_VERBS = """send|resend|e-?mail|call|ring|phone|text|forward|fax|share|bring|confirm|review|take a look|sign|
    countersign|approve|reply|respond|rsvp|update|prepare|draft|write|revise|fix|finish|complete|fill|submit|return|
    provide|book|schedule|reschedule|arrange|set up|order|pay|repay|reimburse|refund|venmo|zelle|wire|transfer|
    pick up|drop off|print|scan|follow up|circulate|distribute|upload|deliver|verify|introduce|intro|remind|chase|
    invite|cancel|renew|file|look into|find out|get back|put together|take care|handle|ship|mail"""
DO = f"""(?:{_TASK_VERBS}|get|give|let|tell|ask|check|look|read|advise|comment|buy|add|change|correct|find|make|put|
    talk|speak|contact|post|work on|sort|have (?:it|them|that|this|the|a))"""
_WHEN = r"(?:\w+day|tomorrow|tonight|noon|eod|eow|cob|the end|end of|next week|then|\d)"

MONEY = rule(
    r"""\b(?:invoice|bill|payment|balance|rent|fees?|dues|account|premium|tuition|amount)\b.{0,80}
    (?:\b(?:overdue|past[- ]due|unpaid|was due|days late|in arrears|(?:is|remains|still) outstanding)\b
    |\b(?:not|n't) (?:yet )?been (?:paid|settled))
    |\b(?:overdue|past[- ]due|unpaid|outstanding) (?:invoice|bill|payment|balance|rent|amount|notice)
    |\byou (?:still )?owe (?:me|us)\b|(?:not|n't) (?:yet )?received (?:your |the )?payment
    |逾期|欠费|你还?欠我|[费款租钱][^。，]{0,12}(?:还没|尚未|未)(?:有)?(?:付|交|缴|结|给|收到|到账|支付|转)"""
)
_NOT_OWED = rule(
    r"\b(?:if|avoid|no|nothing|never|any|may|no longer)\b|\b(?:is|are)(?: not|n't)\b|以免|避免|如|没有逾期"
)
CHASING = rule(
    r"""\bany (?:update|news|word|progress|luck|movement)s?\b|\bbump(?:ing)? this\b|^bump\b|\bcircling back\b
    |\b(?:following up|checking in) (?:on|about|re)\b|\bjust following up\b|\b(?:gentle
    |friendly|quick) (?:reminder|nudge)
    |\b(?:see|saw|seen|get|got) my (?:last )?(?:e-?mail|mail|message|text|note)|\bstill (?:need|waiting (?:for|on))\b
    |\bha(?:d|ve) a chance\b.*\?|\bdid you get a chance\b
    |(?:邮件|消息|短信)(?:看|收)到?了?[吗没]|有(?:进展|消息|结果)了?[吗没]|催一下|再提醒"""
)
_REQUEST = rule(
    rf"""\b(?:can|could|would|will) (?:one of )?you\b(?! (?:believe|imagine|not\b|look at that|even|ever))
    |\bplease,? (?:also )?(?:{DO}|plan|include|process|execute|coordinate|proceed|indicate|remove)\b
    |{_START}(?:let (?:me|us) know|get back to me|(?:send|give|call|tell|text|e-?mail|shoot|remind|ping|venmo) me|
    don't forget|remember to|(?:make|be) sure (?:to|you))\b
    |\b(?:i|we)(?:'d| would|'ll| will)? (?:still |really )?(?:need|like|want) (?:you to|your|from you)\b
    |\bneed\b.{{0,60}}\bfrom your?\b
    |\b(?:needs?|wants?|requires?|awaiting) your\b.*\b(?:by|before|no later than) {_WHEN}
    |\b(?:appreciate|grateful|great|helpful|good|nice) (?:it )?if you (?:could|would|can)\b
    |(?:'d|would) (?:really |greatly )?(?:love|appreciate|value|welcome|be (?:great|good|helpful))
    (?: to (?:have|get|hear))? your\b
    |\b(?:any chance|hoping|wondering if|wonder if|any way)(?: that)? you(?:'d| could| can| would| might)\b
    |(?:{_START}|\byou )mind \w+ing\b|\b(?:are you|you be) able to\b|\b(?:can|could|may) (?:i
    |we) (?:please )?(?:get|have|borrow)\b
    |\bwaiting (?:for|on) your?\b|\baction items?\b.*:$|\bneeds? your (?:approval|signature|sign-?off|input|ok|answer)
    |\b(?:i|we)(?: still)?(?: have not| haven't|'ve not) (?:yet )?received\b|\bwe(?:'re| are) (?:still )?missing\b
    |^(?:{_TASK_VERBS})\b(?! (?:is|was|has|will|to)\b).*\b(?:by|before) {_WHEN}
    |(?<![申邀聘宴我])请(?!问|假|客|查收|见|放心|注意|勿|过目|知悉|多|你吃|谅解)
    |(?<![太很真好不])麻烦(?![了死])|烦请|劳烦|拜托
    |能否|能不能|可不可以|帮我|帮忙|别忘了|记得(?!.{{0,2}}[穿吃喝睡休伞])
    |(?<![我他她])把.{{1,20}}(?:[发寄给还带传]|一下)
    |[发给还寄转借]我(?![的了们].{{0,8}}了)|告诉我|回我|需要[你您]|等[你您]的|(?:能|可以
    |方便).{{0,20}}[发给寄带订借签]"""
)
# Something of the reader's is wanted, and nothing is asked outright.
_WANTED = rule(
    r"""\b(?:blocked|stuck|outstanding|missing|pending|can't \w+ (?:until|without))\b.{0,40}
    \b(?:your|you (?:send|sign|approve|confirm))\b|\byour \w+.{0,40}\b(?:appreciated|(?:is|are) (?:needed|required|due))
    |\blook(?:ing)? forward to (?:receiving|your (?:reply|response|answer|feedback|comments))
    |\b(?:grateful|waiting) for an?\b
    |\b(?:have|take) a (?:quick )?look\b|\b(?:got|have) a (?:sec|second|minute|min
    |moment) to\b|^want to (?:send|bring|share)
    |\binvoice\b.{0,80}\b(?:payable|due (?:on|by|in|within))\b"""
)
_SHORT_REQUEST = rule(
    rf"""(?<!to )(?<!you )\bplease,? (?!(?:be|stop|no|god|and|thanks|help yourself)\b)\w|\w,? please\W*$
    |{_START}(?:{_TASK_VERBS}|grab|buy|add|check)(?: (?:over|back|out))? (?:me|us|the|your|my|it|that|those|them)\b
    (?! (?:is|was|crazy|later)\b)
    |(?:^|[,;] |\b(?:i|we) )(?:still |really |also |just |going to |will )?need (?:the|that|those|your|it|them|my)\b
    |(?:有空|方便|尽快|抽空|辛苦|希望[你您贵]).{{0,10}}[回发给看审提签确打交]|[你您].{{0,12}}还没[交发给回签]|前[给发交]
    |{_START}need you to\b|\bany chance of \w+ing\b.*\b(?:my|me|your)\b
    |\byour (?:half|share)\b.{{0,40}}[$€£]\d|[$€£]\d.{{0,20}}\byour (?:half|share)\b
    |\bneed\b.*\b(?:asap|urgently)\b|\b(?:needs?|wants?) your\b|\bneed to know\b"""
)
# It has the form of a request, and a word in reply settles it.
_WANTS_A_WORD = rule(
    r"""\b(?:let (?:me|us) know|tell (?:me|us)|remind me (?:wh|how)|confirm|advise
    |clarify|explain|recommend|rsvp|know)\b
    |\byou (?:please )?(?:make (?:it|\w+day|\d)|do (?:\w+day|\d|tomorrow|lunch|dinner)
    |come|meet|join|attend|like|prefer|
    rather|want|be (?!able|willing)|talk|chat|hear)|告诉我|确认|(?:能|可以|能不能|能否)[来去到]"""
)
_WANTS_A_DEED = rule(r"\b(?:send|sign|share|forward|review|pay)\b|[发寄]")
_ASKS = "do|does|did|is|are|was|were|has|have|can|could|should|shall|would|will|may|what|when|where|which|who|how|why"
_QUESTION = rule(
    rf"""{_START}(?:{_ASKS}|any|want)\b.*\?|\b(?:you|your|ok|okay|thoughts|right|yet|still)\b.*\?|[^\x00-\u024f\W]\?
    |[？¿؟]|吗(?:\W|$)|了没有?(?:\W|$)|请问|盼复|盼回复|望回复"""
)
_SHORT_QUESTION = rule(
    rf"""^\w+ (?:did|do|are|have) you\b(?! not)|^(?:we |you )?still (?:on|good|up) for\b
    |\w \S*\w ?\?|^\W*(?:thoughts|eta|status)\?
    |{_START}(?:did|do|are|were|have|should|shall|can|could) (?:you|we)\b|^(?:is|did|does
    |has) (?:it|the|that|this|there)\b(?!$| (?:already|earlier|yesterday|today|this morning|last \w+)\W*$)
    |{_START}(?:what(?: time| day)?|when|where|which \w+|who|how (?:much|many|long))(?:'s
    | is| are| do| does| did| should
    | can| will) (?:you|we|i|the|your|our|it)\b|^you (?:free|around|available|coming|in for|still)\b
    |有没有|要不要|什么时候|几点|哪天|多少钱"""
)
_WITHOUT_MARK = rule(r"(?:wh|how)[^?]*")
_SUGGESTION = rule(
    rf"""\blet's (?!(?:see|hope|go|say|face|not|be)\b)\w|\b(?:we|you) (?:really |probably )?
    (?:should|need to|ought to|must) (?!be\b|have\b|\w+ed\b)
    |\bwe (?:can|could|might|will|'ll)(?: \w+)? (?:discuss|meet|talk|chat|catch up
    |get together|go over|have (?:lunch|a))\b
    |\b(?:like|love|want|wanted|need|hoping|happy|glad|interested)\b.{{0,40}}
    \b(?:discuss|meet|talk|chat|speak|sit down|get together|schedule|reschedule|set up|invite you|follow[- ]up)
    |\byou(?: may| might|'ll| will) (?:want|need|have) to\b|\b(?:i|we)(?: would|'d)? (?:suggest|propose|recommend)\b
    |\bkeep (?:me|us) (?:posted|informed|updated|in the loop)\b|\bwondering if\b
    |\bhope you can\b|\bif you (?:can|could)\b
    |{_START}(?:{_TASK_VERBS}|join|take a|try|visit|check|tell|ask|come|stop by) \w"""
)
# "If you want to talk it over, call me."
_OFFER = rule(
    r"""\b(?:if you(?:'d| would)? (?:like|want|wish|need|are|can|have (?:time|a))
    |if (?:this|that|it|not)|feel free)\b"""
)
_INVITING = rule(
    rf"\bplease \w|\b(?:let (?:me|us) know|give (?:me|us) a|(?:call|e-?mail|contact) (?:me|us))|free to {DO}"
)
# "Three things, by Friday:" and then "1. Send ...".
_ASSIGNING = rule(r"\b(?:your?|please|need|to[- ]?dos?|next steps|(?:by|before) (?:\w+day|tomorrow))\b.*:$")
_LISTED_TASK = rule(rf"\s*(?:[-*•]|\(?\d+[.)])\s*(?:please )?{DO}\b")
_CONDITIONAL = rule(
    r"""(?<!know )(?<!wondering )(?<!wonder )\b(?:if|should) (?:you|there|anyone|anything
    |i can|we can|th(?:is|at) is not)\b
    (?! (?:could|would(?! like)|can|get a))|\bfeel free\b|\botherwise\b
    |\bknow if (?:you(?:'d| would)? (?:need|like|want)|there|anyone|anything|i can|we can)\b"""
)
SMALL_TALK = rule(
    r"""\bhow (?:are|have) (?:you|things|the kids)\b|\bhow(?:'s| is| did) (?:it going|life
    |every|your|the (?:family|trip))
    |\bhow (?:was|were)\b|\bhow (?:cute|cool|crazy|good|great|funny|weird|sad)\b|\bhave a (?:good|nice|great|fun)\b
    |\bwhat(?:'s| is) (?:up|new|going on|happening)\b|\bwhat are you (?:up to|doing)\W*$|\bwhere are you\W*$
    |\byou (?:up|there|ok|okay|home|awake|alive|serious)\W*$|\bguess what\b|\b(?:did|do) you know that\b|\bwho knew\b
    |\b(?:did|have) you (?:see|seen|hear|heard|watch|catch)\b(?! (?:my|our|back|from)\b)|\bcan you (?:believe|imagine)\b
    |\balready\?[?!]|你说.{0,6}不|谁懂
    |\bwhy not\b|\bisn't (?:it|that|he|she)\b|n't (?:it|they)\?|\bhuh\?|\byou know\?
    |\bkidding\b|\bwho (?:does that|even)\b
    |^why (?:am i|do i|is (?:it|every|this)|are people|does (?:every|this))|^(?:who|why)\b.*\?[?!]|\bis it just me\b
    |^(?:wait,? what|oh really|for real|no way|i know,? right)|\bremember (?:when|that time)\b|\bsome ?day\b
    |\b(?:happy|merry) (?:\w+day|new year|christmas|holidays|anniversary|thanksgiving)|\bcongrat
    |\bhope (?:you(?! can)|all|the|your)
    |\b(?:great|good|nice|lovely) (?:to see|seeing|to meet|meeting|catching up)|\b(?:drive
    |stay|be|travel) safe|\bsay hi\b|\b(?:check (?:this|it) out|look at this)\b
    |你好吗|最近(?:怎么样|好吗)|在吗|在干[嘛吗]|(?:吃|睡|起|到家)饭?了[吗没]|好[吃玩看喝]吗
    |太.{1,8}了吧|难道|怎么这么|不[是会]吧
    |真的(?:吗|假的)|快乐|恭喜|注意(?:身体|安全|休息)|多穿|早点(?:睡|休息)"""
)
# Courtesy, advertising and small print have the form of a request, and need no answer.
_BOILERPLATE = rule(
    r"""\b(?:any|with|other|further|have) (?:\w+ )?(?:questions|concerns|problems)\b|\bhesitate\b
    |\b(?:if|should)\b.*\b(?:problems?|trouble|difficult\w+|not correct|incorrect|wrong
    |anything else)\b|\?!?["”]|[:)] \?$
    |\bclick\b|\bunsubscribe\b|\bintended recipient\b|\bin error\b|\bthe sender\b|\bdo not reply\b|\bmailing list\b
    |\baddress book\b|\bin my absence|\btake care(?! of)|\bif\b.*\b(?:more|further|additional) info
    |\bgoing forward\b|\bin (?:the )?future\b|\bfor (?:more|further
    |additional) (?:information|details)\b
    |\bplease,? (?:find|see|note|let this|advise that|be (?:advised|aware)|accept|enjoy|excuse|forgive|ignore|disregard|
    know|keep in mind|consider the env|give my|join (?:me|us) in|welcome|don't worry)
    |\bcall me (?:crazy|old|naive|paranoid)|\btell me you(?:'re| are) (?:joking|kidding|not)\b
    |如有|如果有|若有|有(?:任何)?问题"""
)

_WILL = r"""(?:\b(?:i|we)(?:'ll| will| shall| promise to)|\bi(?:'m| am) going to|(?:^|[,;–—-] )(?:will|going to))
    (?: (?:also|then|just|definitely|def|try to|try and|go ahead and|be sure to|make sure to))*"""
# Verbs of states and of pleasantries, which commit to nothing.
_IDLE = """(?:be|see|have (?:to|a|no|some)|need|keep|learn|leave|miss|think|try|take (?:a|it)|go|head|stay|wait|pass
    |say|meet|join|watch|eat|sleep|let you go|assume|use|not|also|just|all|continue|start|want|know|receive)\\b"""
_DAY = r"(?:\w+(?<!holi)(?<!birth)(?<!yester)day|tomorrow|tonight|(?:this|next) (?:week|afternoon|month))"
_PROMISE = rule(
    rf"""{_WILL} (?:(?:{_TASK_VERBS})\b|(?:get|give|let|tell) you\b(?! go)
    |(?!{_IDLE})\w+.*(?:\b(?:and|then) (?:{_TASK_VERBS}|let you know|come back)\b|\b(?:by
    |before) {_WHEN}|\b(?:to|for) you\b)
    |(?!{_IDLE})\w+(?: \w+)? (?:the|it|that|those|them|your)\b.*\b{_DAY}
    |(?:check|ask|look|read|dig|do (?:it|that|this)|sort|work on|talk to|speak|have (?:it
    |them|that)|get (?:it|that|them))\b)
    |{_START}let me (?:check|find out|look into|ask|dig|confirm|send|pull|.*\bget back)\b
    |\byou(?:'ll| will| should) (?:have|get|receive) (?:it|them|(?:the|an?|my|our)\b.*\b(?:by {_WHEN}|{_DAY}))
    |^expect\b.*\b(?:from (?:me|us)|by {_WHEN})|\b(?:our \w+|we) will (?:issue|process|{_TASK_VERBS})\b
    |\bleave .{{1,40}} (?:to|with) me\b|\bi(?: can|'m happy to) (?:{_TASK_VERBS}|have|get)\b.*\b(?:by {_WHEN}|{_DAY})
    |\bremind me to (?:{_TASK_VERBS}|give|get) you\b
    |(?:^|, )sending\b.*\b(?:{_DAY}|shortly|later)|\bi (?:still )?owe you\b(?! (?:one|big))
    |(?:我们?[^。？！，]{{0,3}}|^)(?:会|来|将|稍后|回头|晚点|待会|等下|一会|今天|今晚|晚上|下午|明天|明早|后天
    |[下这本]个?[周月]|周.|月底|尽快|马上)[^。？！]{{0,20}}
    (?:[发给还转寄带][你您给]|回复|答复|确认|安排|处理|联系|准备|整理|提交|交付|付款|搞定)(?![了我])
    |(?<![给帮发])我[^。？！，]{{0,12}}(?:[发还转寄]给?|告诉|回复|答复)[你您](?![了的]|.*了)|我还?欠[你您]"""
)
# In a mail, lesser verbs commit too. In a chat they narrate: "I'll make some tea".
_MAIL_PROMISE = rule(rf"{_WILL} {DO}\b(?! you go)")
_OWING = rule(r"\bowe you\b.*(?:\d|money|for)|\b(?:pay|repay|reimburse|venmo|zelle)\b|欠[你您]|[还转][你您]")
NO_COMMITMENT = rule(
    r"""\b(?:if|unless|maybe|perhaps|probably|hopefully|never|some ?day|get (?:through|over|there|by))\b|\?
    |\blet (?:me|us) know and\b|\b(?:each|every) (?:day|week|month|time)\b|\bas we will\b|\bgoing forward\b
    |\b(?:talk|speak) (?:to|with) you\b|^will you\b|\bin (?:\d+|a (?:sec|min|bit|few))\W*$
    |\bcall it\b|\breturn (?:to|on|from)\b
    |如果|也许|可能|？|吗|请"""
)


def requests(said: Sequence[Sentence], *, short: bool) -> list[Cue]:
    if sum(each.plain.endswith("?") for each in said) > MAX_QUESTIONS:
        return []
    found = [Cue(sort, each) for each in said if (sort := _request(each, short))]
    lists = [cue.sentence.listed for cue in found if cue.sentence.listed]
    found = [cue for cue in found if not any(cue.sentence.written.lower() in listed for listed in lists)]
    return [cue for cue in found if cue.sort != "aside"] or found


def promises(said: Sequence[Sentence], *, in_chat: bool) -> list[Cue]:
    return [
        Cue("money" if _OWING.search(each.plain) else "act", each)
        for each in said
        if (_PROMISE.search(each.plain) or (not in_chat and _MAIL_PROMISE.search(each.plain)))
        and not NO_COMMITMENT.search(each.plain)
    ]


def is_overdue(plain: str) -> bool:
    return bool(MONEY.search(plain)) and not _NOT_OWED.search(plain)


def _request(sentence: Sentence, short: bool) -> Sort | None:
    plain = sentence.plain
    if sentence.listed and _LISTED_TASK.match(sentence.listed) and _ASSIGNING.search(plain):
        return "act"
    sort = _form(plain, short)
    if sort is None or _BOILERPLATE.search(plain):
        return None
    if sort != "act" and SMALL_TALK.search(plain) and not CHASING.search(plain):
        return None
    if _CONDITIONAL.search(plain):
        return "aside" if short else None
    if sort == "question" and _WITHOUT_MARK.fullmatch(plain) and not matter(plain):
        return "aside"  # banter
    return "question" if sort == "act" and _WANTS_A_WORD.search(plain) and not _WANTS_A_DEED.search(plain) else sort


def _form(plain: str, short: bool) -> Sort | None:
    if is_overdue(plain):
        return "money"
    if _REQUEST.search(plain) or (short and (_SHORT_REQUEST.search(plain) or _WANTED.search(plain))):
        return "act"
    if CHASING.search(plain) and (short or "?" in plain):
        return "question"
    if (("?" in plain or not plain.isascii()) and _QUESTION.search(plain)) or (short and _SHORT_QUESTION.search(plain)):
        return "question"
    if short and (_SUGGESTION.search(plain) or (_OFFER.search(plain) and _INVITING.search(plain))):
        return "aside"
    return None
