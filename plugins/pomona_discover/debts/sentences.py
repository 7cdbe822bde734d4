"""A message as the rules read it: in sentences, with texting spelt out, and the words that say what it is about."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from pomona.api import one_line
from pomona_discover.wording import BETWEEN_SENTENCES, topic_terms

# What is asked further down is in a pasted document, or in a quotation that the app could not tell.
MAX_READ_CHARS = 3000
MAX_SENTENCE_CHARS = 400
MAX_LISTED = 8
KEPT_MATTERS = 8192


def rule(pattern: str) -> re.Pattern[str]:
    """For a `plain` sentence. Line breaks and the indentation after them are layout; other spaces count."""
    return re.compile(re.sub(r"\n\s*", "", pattern))


class Sentence(NamedTuple):
    written: str
    """With the list that it opens."""
    plain: str
    """In lower case, and with "u" as "you"."""
    listed: str
    """The list that it opens, in lower case."""


_BULLET = re.compile(r"\s*(?:[-*•]|\(?\d{1,2}[.)、])\s*(?=\D)")
# Question marks that ask nothing: in an address, for a character lost in transit ("it?s"), or a doubt in brackets.
_NOT_ASKING = re.compile(r"https?://\S+|www\.\S+|(?<=[a-z])\?(?=[a-z.])|\(\w*\?\)?")
_SPELT_OUT = {
    **dict.fromkeys(("u", "ya", "y'all", "yall"), "you"),
    **dict.fromkeys(("pls", "plz", "plse", "kindly"), "please"),
    **dict.fromkeys(("thx", "ty", "tysm", "tks", "thnx"), "thanks"),
    **dict.fromkeys(("tmrw", "tmr", "tmw", "2moro"), "tomorrow"),
    **dict.fromkeys(("nvm", "nevermind"), "never mind"),
    **{short.replace("'", ""): short for short in ("i'm", "i've", "don't", "can't", "won't", "didn't", "haven't")},
    **{short.replace("'", ""): short for short in ("what's", "here's", "it's", "that's", "where's", "when's", "how's")},
    "ill": "i'll",
    "lets": "let's",
    "ur": "your",
    "r": "are",
    "cud": "could",
    "lmk": "let me know",
    "lemme": "let me",
    "gimme": "give me",
    "gonna": "going to",
    "wanna": "want to",
    "idk": "i don't know",
    "iou": "i owe you",
}
_TEXTING = re.compile(rf"(?<![\w'.&/-])(?:{'|'.join(_SPELT_OUT)})(?![\w'&/-])")

# Words of asking, promising, thanking and timing. Two messages that share one are not about the same thing.
_FILLERS = frozenset(
    topic_terms(
        """send sent email mail text forward share give get got bring put take make made let know need want like please
        thanks thank sorry hi hey hello dear ok okay yes yeah yep sure oh lol haha btw asap soon still yet already now
        today tonight tomorrow yesterday morning afternoon evening week weekend month day next last early later end eod
        monday tuesday wednesday thursday friday saturday sunday time chance sec second minute moment quick quickly
        back over out off up down together attached enclosed promised asked done finished go going see saw look check
        checking follow following update updated revised final latest new one thing something anything everything us
        able possible mind great good help appreciate bump bumping case buried reminder wondering message re fwd fw
        right away really well shall may might must won't can't haven't i'll find copy best regards owe try"""
    )
)
_CHINESE_FILLERS = rule(
    """麻烦|请问|能不能|可不可以|可以|能否|方便|帮忙|一下|一份|今天|今晚|明天|后天|[上下这本]个?[周月]|周[一二三四五六日末]
    |晚点|稍后|回头|尽快|马上|已经|附件|查收|过目|提供|邮件|邮箱|看到|收到|谢谢|不好意思|最新|你好|您好|好的|我们|你们|贵司
    |[请把给发我你您的了吗呢吧啊哈哦呀能帮见前已刚还就在是都也那这个]"""
)
_SAME_ACT = {
    **dict.fromkeys(("paid", "payment", "venmo", "venmoed", "zell", "repay", "reimburs"), "pay"),
    **dict.fromkeys(("slide", "present"), "deck"),
    **dict.fromkeys(("pic", "pictur"), "photo"),
    "bought": "buy",
    "wrote": "write",
    "doc": "document",
}


def sentences(text: str) -> list[Sentence]:
    found = []
    blocks = _blocks(text[:MAX_READ_CHARS])
    for at, block in enumerate(blocks):
        bullet = _BULLET.match(block)
        for sentence in BETWEEN_SENTENCES.split(block[bullet.end() :] if bullet else block):
            if 0 < len(sentence) <= MAX_SENTENCE_CHARS:
                listed = _list_at(blocks, at + 1) if sentence.endswith((":", "：")) else ""
                found.append(Sentence(f"{sentence} {listed}".strip(), plain(sentence), listed.lower()))
    return found


def plain(text: str) -> str:
    lower = _NOT_ASKING.sub("", text).replace("’", "'").lower()
    return _TEXTING.sub(lambda short: _SPELT_OUT[short[0]], lower).strip()


@lru_cache(maxsize=KEPT_MATTERS)
def matter(plain_text: str) -> frozenset[str]:
    """What it is about: of "can you send the deck by Friday", only the deck."""
    words = plain_text if plain_text.isascii() else _CHINESE_FILLERS.sub(" ", plain_text)
    return frozenset(_SAME_ACT.get(term, term) for term in topic_terms(words) - _FILLERS)


def same_matter(first: frozenset[str], second: frozenset[str]) -> bool:
    """Enough to link two threads: "the deck" is "the board deck", but "Atlas pricing" is not "the Atlas agenda"."""
    shared, smaller = len(first & second), min(len(first), len(second))
    return 2 * shared > smaller or (shared > 1 and 2 * shared == smaller)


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
