"""The sentences of a message that ask for something or promise it, in English and Chinese.

The rules prefer missing a loop to inventing one. `benchmarks/open_loops.py` draws samples to judge them by.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from pomona.api import one_line

# What is asked further down is in a pasted document, or in a quotation that the app could not tell.
MAX_READ_CHARS = 3000
MAX_SENTENCE_CHARS = 400
# In a short message any question mark means a question: "Dinner on Friday?". In a long one many are rhetorical.
SHORT_MESSAGE_CHARS = 300
MAX_LISTED = 8
# Nobody expects so many answers: it is a quiz, a joke or a list of frequently asked questions.
MAX_QUESTIONS = 8


def _any(pattern: str) -> re.Pattern[str]:
    """Line breaks and the indentation after them are layout; other spaces count."""
    return re.compile(re.sub(r"\n\s*", "", pattern), re.IGNORECASE)


_BULLET = re.compile(r"\s*(?:[-*•]|\(?\d{1,2}[.)、])\s*(?=\D)")
_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!\b[A-Z]\.)(?<!\b[ap]\.m\.)(?<!\b[MD][rs]\.)(?<!e\.g\.)\s+|(?<=[。？！])")
# Question marks that ask nothing: in an address, for a character lost in transit ("it?s"), or a doubt in brackets.
_NOT_ASKING = re.compile(r"https?://\S+|www\.\S+|(?<=[a-z])\?(?=[a-z.])|\(\w*\?\)?")
_START = r"(?:^|[,:;–—-] |\b(?:and|so|but|also|then) )"

_DO = """(?:send|e-?mail|call|ring|phone|text|forward|fax|share|bring|get|give|let|tell|ask|check|confirm|review|look|
    take a look|read|sign|approve|advise|reply|respond|rsvp|comment|update|prepare|draft|write|revise|fix|finish|
    complete|fill|submit|return|provide|book|schedule|arrange|set up|order|buy|pay|transfer|pick up|drop off|print|add|
    change|correct|handle|take care|follow up|find|make|put|talk|speak|contact|circulate|distribute|upload|post|
    deliver|verify|work on|introduce|remind|sort|chase|invite|cancel|renew|file|have (?:it|them|that|this|the|a))"""
_REQUEST = _any(
    rf"""\b(?:can|could|would|will) (?:one of )?you\b(?! (?:believe|imagine))
    |\b(?:please|pls|plz|kindly),? (?:also )?{_DO}\b
    |{_START}(?:let (?:me|us) know|lmk|get back to me|(?:send|give|call|tell) me|don't forget to|remember to)\b
    |\b(?:i|we)(?:'d| would)? (?:need|like|want) (?:you to|your|from you)\b
    |\b(?:i|we) (?:still )?need\b.{{0,60}}\bfrom you\b
    |\b(?:appreciate|grateful) (?:it )?if you\b|\bwaiting (?:for|on) your?\b|\baction items?\b.*:$
    |^(?:send|e-?mail|call|text|bring|confirm|sign|submit|return|pay|book|reply)\b(?! (?:is|was|has|will|to)\b)
    .*\b(?:by|before) (?:\w+day|tomorrow|tonight|noon|eod|the end|\d)
    |请(?!问|假|客|查收|见|放心|注意|勿)|麻烦你|麻烦您|能否|能不能|可不可以|帮我|记得|别忘了|[？¿؟]|吗。?$"""
)
_QUESTION = _any(
    rf"""{_START}(?:do|does|did|is|are|was|were|has|have|can|could|should|shall|would|will|may|what|when|where|which|
    who|how|why|any|want)\b.*\?|\b(?:you|your|ok|okay|thoughts|right|yet|still)\b.*\?|[^\x00-\u024f\W]\?"""
)
# "Three things, by Friday:" and then "1. Send ...".
_ASSIGNING = _any(r"\b(?:your?|please|need|to[- ]?dos?|next steps|(?:by|before) (?:\w+day|tomorrow))\b.*:$")
_TASK = _any(rf"\s*(?:[-*•]|\(?\d+[.)])\s*(?:please )?{_DO}\b")
_ANY_QUESTION = re.compile(r"\w \S*\w ?\?")
# Courtesy, small talk, offers, advertising and small print have the form of a request, and need no answer.
_NO_ANSWER_NEEDED = _any(
    r"""\b(?:if|should) (?:you|there|anyone|anything|i can|we can|this is not|that is not)\b
    (?! (?:could|would(?! like)|can|get a))
    |\b(?:any|with|other|further) (?:\w+ )?(?:questions|concerns|problems)\b|\bfeel free\b|\bhesitate\b|\botherwise\b
    |\bhow (?:are|have|r) (?:you|things|u)\b
    |\bhow(?:'s| is| was| did) (?:it going|life|every|your|the (?:family|trip))|\bhave a (?:good|nice|great|fun)\b.*\?
    |\b(?:if|should)\b.*\b(?:problems?|trouble|difficult\w+)\b|\bwondering\b.*\?|\?!?["”]|[:)] \?$
    |\bwhat(?:'s| is) (?:up|new|going on|happening)\b|\bguess what\b|\b(?:did|do) you know that\b|\bwho knew\b
    |\bwhy not\b|\bisn't (?:it|that)\b|\bhuh\?|\byou know\?|\bkidding\b
    |\bclick\b|\bunsubscribe\b|\bintended recipient\b|\bin error\b|\bthe sender\b|\bdo not reply\b|\bmailing list\b
    |\bgoing forward\b|\bin (?:the )?future\b|\bif\b.*\b(?:not correct|incorrect|wrong)\b|\bhow was\b
    |\bplease (?:find|let this|advise that)\b|\bfor (?:more|further|additional) (?:information|details)\b
    |如有|如果有|若有|有问题|你好吗|最近怎么样|最近好吗"""
)
_PROMISE = _any(
    rf"""\b(?:i|we)(?:'ll| will| shall| promise to)(?: (?:also|then|just|definitely|
    try to|try and|go ahead and))* {_DO}\b
    |\bi(?:'m| am) going to {_DO}\b|^will {_DO}\b(?!.*\?)|^let me (?:check|find out|look into|ask|get back)\b
    |\byou(?:'ll| will) have (?:it|them|the)\b|\bi owe you (?:an?|the)\b
    |我(?:们)?(?:会|来|将|
    稍后|回头|今天|今晚|明天|后天|下周|周.|尽快|马上)[^。？！]{{0,20}}(?:发|给|回复|确认|安排|处理|联系|准备|整理|提交|交付)"""
)
_NO_COMMITMENT = _any(
    r"""\b(?:if|unless|maybe|perhaps|probably|hopefully|how|get (?:through|over|there|by))\b|\?
    |\blet (?:me|us) know and\b|\b(?:each|every) (?:day|week|month|time)\b|\bas we will\b|\bgoing forward\b
    |\b(?:talk|speak) (?:to|with) you\b|如果|也许|可能|？"""
)
_DELIVERY = _any(
    r"""\b(?:attached|enclosed|here(?:'s| is| are| it is| you go)|as promised|sent|done|booked|paid|fixed|finished|
    signed|ordered|uploaded|shared)\b|附件|已经?发|发给你了|发了|好了|完成了"""
)


def requests(text: str) -> list[str]:
    """The questions and requests. One that opens a list comes with it."""
    if len(re.findall(r"\?+(?:\s|$)", text)) > MAX_QUESTIONS:
        return []
    short = len(text) <= SHORT_MESSAGE_CHARS
    return [
        f"{sentence} {listed}".strip()
        for sentence, plain, listed in _sentences(text)
        if (_TASK.match(listed) and _ASSIGNING.search(plain))
        or (_asks(plain, short) and not _NO_ANSWER_NEEDED.search(plain))
    ]


def _asks(sentence: str, in_short_message: bool) -> bool:
    question = "?" in sentence and (_QUESTION.search(sentence) or (in_short_message and _ANY_QUESTION.search(sentence)))
    return bool(question or _REQUEST.search(sentence))


def promises(text: str) -> list[str]:
    return [
        f"{sentence} {listed}".strip()
        for sentence, plain, listed in _sentences(text)
        if _PROMISE.search(plain) and not _NO_COMMITMENT.search(plain)
    ]


def delivers(text: str) -> bool:
    """Whether it sounds like the keeping of a promise."""
    return any(
        _DELIVERY.search(plain) and not _PROMISE.search(plain) and not re.search(r"\bnot\b|n't\b|\?|还没", plain)
        for _, plain, _ in _sentences(text)
    )


def _sentences(text: str) -> Iterator[tuple[str, str, str]]:
    """Each as written, as the rules read it, and with the list that it opens."""
    blocks = _blocks(text[:MAX_READ_CHARS])
    for at, block in enumerate(blocks):
        bullet = _BULLET.match(block)
        for sentence in _SENTENCE_END.split(block[bullet.end() :] if bullet else block):
            if 0 < len(sentence) <= MAX_SENTENCE_CHARS:
                listed = _list_at(blocks, at + 1) if sentence.endswith((":", "：")) else ""
                yield sentence, _NOT_ASKING.sub("", sentence).replace("’", "'"), listed


def _list_at(blocks: list[str], start: int) -> str:
    end = next((at for at in range(start, len(blocks)) if not _BULLET.match(blocks[at])), len(blocks))
    return " ".join(blocks[start : min(end, start + MAX_LISTED)])


def _blocks(text: str) -> list[str]:
    """Lines, with those that a mail program wrapped joined again."""
    blocks: list[str] = []
    wrapped = False
    for line in map(one_line, text.splitlines()):
        if line.startswith(">"):
            line = ""
        if line and wrapped and not _BULLET.match(line):
            blocks[-1] += f" {line}"
        elif line:
            blocks.append(line)
        wrapped = len(line) > 50
    return blocks
