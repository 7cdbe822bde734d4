"""What a message says, as far as debts go: what it asks and promises, and what it does to an earlier request."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from pomona_discover.debts import cues
from pomona_discover.debts.cues import Cue
from pomona_discover.debts.sentences import Sentence, matter, rule, sentences

SHORT_MESSAGE_CHARS = 300
# What a reply is about shows at its start.
MAX_SENTENCES_COMPARED = 12
# Above a month's mail and chat, so that a second call reads no message again.
KEPT_READINGS = 16_384

_OPENING = r"^\W*(?:(?:oh|ah|hi|hey|haha|lol|thanks|thank you|sorry)\b[^,.!]{0,15}[,.!]? )?"
_AGREES = rule(
    rf"""{_OPENING}(?:ok(?:ay)?|kk?|sure|yes|yeah|yep|yup|yea|of course|absolutely|definitely|certainly|no problem|np|
    no worries|sounds good|got it|noted|understood|roger|you got it|you bet|happy to|can do|alright|all right|deal|
    for sure|gladly|right away|received|acknowledged)\b|^\W*[👍👌🫡]
    |^(?:好(?:[的嘞啊呀滴吧哒]|\W|$)|行|可以|没问题|收到|嗯|明白|了解|知道了|当然)"""
)
_DEFERS = rule(
    r"""\b(?:(?:^|(?<=[,.!] )|i'm |am |thanks |ok |yep |yes )on it|will do
    |let me (?!know)\w+|to follow|not yet|on my list|
    (?:working|looking) (?:on|into)|(?:one|a) (?:sec|moment|min)|give me (?:a|an|\d|until
    |till)|hang on|hold on|bear with|
    in a bit|shortly|(?:haven't|have not|not)\b.*\byet|almost (?:done|ready)|forgot|
    (?:i|we)(?:'ll| will)(?! (?:be|see|let you go|pass|have to pass|not)\b)|i'm going to
    |when i(?:'m| am| get) (?:back|home))\b
    |\b(?:checking|asking) with\b|\bswamped\b|\bi promise\W*$|\bcan't (?:today|tonight|(?:right )?now),? but\b
    |\bget to (?:it|this)\b|\bstill (?:need to|have to|\w+ing)\b
    |^(?:checking|looking|will \w+|(?:ok |sure |yes |yep )?(?:tomorrow|tonight|later|soon
    |after \w+|by \w+day))\W*$|^will (?!you)
    |稍等|等一?下|等会|马上|稍后|晚点|回头|待会|这就|尽快|还没|正在|在[弄做办]|我(?:先|去|来)?(?:看|查|问
    |找|确认)(?:[看查问找]|一?下)"""
)
_DECLINES = rule(
    rf"""{_OPENING}(?:no(?! (?:problem|worries|prob|rush|way|idea why))|nope|nah)\b
    |\b(?:can't|cannot|won't be able|unable to|not able to)\b(?! (?:wait|believe|stop))|\bunfortunately\b|\bi'm afraid\b
    |\bsorry\b.*\b(?:away|busy|out of town|booked|don't)\b|\bnot (?:interested|possible|going to)\b|\b(?:i'll|to) pass\b
    |\bi don't (?:have|know)\b|不行|不了|没空|没法|没办法|不方便|不能|不知道|^没有"""
)
_HANDS_OVER = rule(
    r"""\b(?:attach(?:ed|ing)|enclosed|here(?:'s| is| are| it is| they are| you (?:go|are))|there you go|as (?:promised|
    requested)|sent|resent|e-?mailed|forwarded|shared|uploaded|see below|in your (?:inbox|e-?mail)|on your desk|
    looks? (?:good|fine|great)|lgtm|go ahead|all set)\b|\w\.(?:pdf|jpe?g|png|heic|docx?|xlsx?|pptx?|zip|mov|csv|vcf)\b
    |附件|附上|已经?发|[发寄](?:给?[你您]|过去|出)?(?:邮箱)?了|请查收|如下"""
)
_COMPLETES = rule(
    r"""\b(?:done|did (?:it|that)|(?:already|just) did
    |booked|paid|fixed|finished|(?:counter)?signed|ordered|approved
    |submitted|merged|added|confirmed|
    transferred|wired|venmo'?e?d|zelled|refunded|returned|reviewed|updated|scheduled|cancell?ed|mailed|shipped|posted|
    called|filed|renewed|completed|handled|sorted|bought|printed|scanned|introduced|dropped|picked|left|taken care)\b
    |已经?[\w]|(?<![太死])(?:好|完成?|搞定|[转付还交签订买办开批改寄传])(?:给?[你您]|过去|账)?[了啦]|搞定"""
)
_NOT_YET = rule(r"\bnot\b|n't\b|\?|\b(?:once|when|until|almost|nearly|be|get it)\b|还没|没有|未|[？吗]")
_WITHDRAWS = rule(
    r"""\bnever mind\b|\bforget (?:it|about|that)\b|\b(?:no|don't) (?:longer )?need\b|\bno longer needed\b|\bdisregard\b
    |\bignore (?:that|this|my)\b|\b(?:found|figured|sorted|solved|fixed|handled) (?:it|them|one|that|this)\b|\bmyself\b
    |\bdon't (?:worry about|bother)\b|\bscratch that\b|\bmy treat\b|\b(?:it's|that's) on me\b|\ball (?:set|sorted)\b
    |\b(?:someone|somebody) else\b|\balready (?:did|sent|got|have)\b|不用了?|不需要了|算了|找到了|解决了|我自己"""
)
_RECEIVES = rule(
    r"""\b(?:got|received) (?:it|them|the|your)\b|\breceived\b|\b(?:came through|arrived)\b
    |\bthank(?:s| you)(?: so much)? for (?:the|your|sending|sharing|paying|signing)\b(?! (?:update|heads|offer|note))
    |收到|到账|拿到"""
)
_THANKS = rule(r"\b(?:thanks|thank you|cheers|perfect|appreciate)\b|🙏|谢|辛苦")
_CHANGES_SUBJECT = rule(r"^(?:also|anyway|omg|oh and|unrelated)\b|\b(?:btw|by the way)\b|对了|另外|话说")
# A greeting, a reaction or a signature: nothing that could be an answer.
_EMPTY = rule(
    r"""^(?:\W|\b(?:lol|lmao|(?:ha)+h?|omg|wow|aw+|ugh|oh|hm+|nice|cool|same|thanks
    |thank you|cheers|best|regards|sorry)\b
    |[哈嘿呵]|谢谢)*$|^(?:hi|hey|hello|dear|thanks|thank you|good morning)\b[^.,!]{0,20}[.,!]?$|^sent from my"""
)
_ASKS_OUTRIGHT = rule(r"\b(?:(?:can|could|would) you|please|let (?:me|us) know)\b|麻烦|帮我")
_THE_REST = rule(r"\b(?:still|rest|remaining|other|second|to follow)\b|剩下|其余|另一")
_LINK = re.compile(r"https?://|www\.")
_FIGURES = re.compile(r"\d{3}|[$€£¥]\d|\d(?:k\b|%)|\w@\w|\d (?:\w+ ){1,2}(?:st|street|ave|avenue|rd|road|lane|blvd)\b")


class Reading:
    """Each fact is worked out when it is first needed: most messages follow no debt."""

    def __init__(self, text: str, in_chat: bool) -> None:
        self.text = text
        self.short = len(text) <= SHORT_MESSAGE_CHARS
        said = sentences(text)
        self.promises: list[Cue] = cues.promises(said, in_chat=in_chat)
        promised = {cue.sentence for cue in self.promises if not _ASKS_OUTRIGHT.search(cue.sentence.plain)}
        self.requests: list[Cue] = cues.requests([each for each in said if each not in promised], short=self.short)
        self._said = said[:MAX_SENTENCES_COMPARED]

    @cached_property
    def statements(self) -> list[Sentence]:
        """What is left without small talk, greetings and requests of its own."""
        asking = {cue.sentence for cue in self.requests if cue.sort != "aside"}
        return [
            each
            for each in self._said
            if each not in asking and not _EMPTY.search(each.plain) and not cues.SMALL_TALK.search(each.plain)
        ]

    @cached_property
    def matter(self) -> frozenset[str]:
        return matter_of(self.statements)

    @cached_property
    def small_talk(self) -> frozenset[str]:
        return matter_of(each for each in self._said if cues.SMALL_TALK.search(each.plain))

    @cached_property
    def agrees(self) -> bool:
        return any(_AGREES.search(each.plain) for each in self._said[:3])

    @cached_property
    def deferrals(self) -> list[Sentence]:
        """Every promise, and words such as "on it" or "let me check"."""
        promised = {cue.sentence for cue in self.promises}
        return [
            each
            for each in self._said
            if each in promised or (_DEFERS.search(each.plain) and not cues.NO_COMMITMENT.search(each.plain))
        ]

    @cached_property
    def leaves_a_rest(self) -> bool:
        """What it puts off is a part of what it delivers, and not something else."""
        return any(_THE_REST.search(each.plain) or not matter(each.plain) for each in self.deferrals)

    @cached_property
    def declines(self) -> bool:
        return self._says(_DECLINES)

    @cached_property
    def handovers(self) -> list[Sentence]:
        """Such as "here it is" or "attached"."""
        return self._done(_HANDS_OVER)

    @cached_property
    def completions(self) -> list[Sentence]:
        """Such as "booked the table" or "paid"."""
        return self._done(_COMPLETES)

    @cached_property
    def just_done(self) -> bool:
        """It reports a deed and names no object, so it means whatever was owed."""
        reports = [each.plain for each in (*self.handovers, *self.completions)]
        objects = (matter(_COMPLETES.sub(" ", _HANDS_OVER.sub(" ", each))) for each in reports)
        return any(all(len(term) == 1 for term in each) for each in objects)

    @cached_property
    def has_link(self) -> bool:
        return _LINK.search(self.text) is not None

    @cached_property
    def has_figures(self) -> bool:
        return any(_FIGURES.search(each.plain) for each in self.statements)

    @cached_property
    def withdraws(self) -> bool:
        return self.short and self._says(_WITHDRAWS) and all(cue.sort == "aside" for cue in self.requests)

    @cached_property
    def receipts(self) -> list[Sentence]:
        """Such as "got the deck" or "thanks for the photos"."""
        return self._done(_RECEIVES)

    @cached_property
    def thanks(self) -> bool:
        return any(_THANKS.search(each.plain) for each in self._said[:3])

    @cached_property
    def chases(self) -> bool:
        return any(cues.CHASING.search(cue.sentence.plain) for cue in self.requests)

    @cached_property
    def changes_subject(self) -> bool:
        return any(_CHANGES_SUBJECT.search(each.plain) or cues.SMALL_TALK.search(each.plain) for each in self._said)

    def statement_before(self, sentence: Sentence) -> Sentence | None:
        at = self._said.index(sentence) if sentence in self._said else 0
        return self._said[at - 1] if at and self._said[at - 1] in self.statements else None

    def _says(self, wording: re.Pattern[str]) -> bool:
        return any(wording.search(each.plain) for each in self.statements)

    def _done(self, wording: re.Pattern[str]) -> list[Sentence]:
        asking = {cue.sentence for cue in self.requests if cue.sort != "aside"}
        return [
            each
            for each in self._said
            if wording.search(each.plain)
            and not (_NOT_YET.search(each.plain) or each.plain.startswith("sent from"))
            and (each not in asking or _HANDS_OVER.search(each.plain[:20]))
            and each not in self.deferrals
        ]


@lru_cache(maxsize=KEPT_READINGS)
def reading(text: str, in_chat: bool) -> Reading:
    return Reading(text, in_chat)


def matter_of(said: Iterable[Sentence]) -> frozenset[str]:
    return matter(" ".join(f"{each.plain} {each.listed}" for each in said))
