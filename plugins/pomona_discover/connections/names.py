"""Finding names by how they are written: capitals in Latin script, a dictionary's word classes in Chinese."""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pomona_discover.connections.words import FUNCTION_WORDS, HAN, is_han, spread

SCANNED_CHARS = 50_000
MAX_NAME_WORDS = 4
MAX_ACRONYM_CHARS = 6
USAGE_SAMPLE_TEXTS = 4000
USAGE_SAMPLE_CHARS = 1500
# A word is ordinary if it is in lower case this often for each time that it has a capital inside a sentence.
ORDINARY_RATIO = 0.5
DOUBTFUL_RATIO = 0.15

_UPPER = "A-ZÀ-ÖØ-Þ" + "".join(filter(str.isupper, map(chr, (*range(0x100, 0x180), *range(0x386, 0x430)))))
LETTER = rf"[^\W_{HAN}\u3040-\u30ff]"
_NOT_IN_ADDRESS = rf"(?<!{LETTER})(?<![@#/_=\\'’])(?<!\w\.)"
_CAPITALISED = rf"[{_UPPER}](?:['’](?=[{_UPPER}]))?{LETTER}*(?:[&-][{_UPPER}]{LETTER}*)*"
_JOINER = " (?:(?:of|de|da|del|van|von) )?"
_RUN = re.compile(rf"(?=[{_UPPER}]){_NOT_IN_ADDRESS}{_CAPITALISED}(?:{_JOINER}{_CAPITALISED})*+(?![@_]|\.[a-z]|['’]t)")
_LOWER_CASE = re.compile(rf"{_NOT_IN_ADDRESS}[a-zß-ÿ]{{2,}}+(?![\w@]|\.[a-z])")
_HAN_RUN = re.compile(f"[{HAN}]{{2,}}")
_HAN_NAME_CLASSES = frozenset(["nr", "nrt", "nrfg", "ns", "nt"])
# Without the first kind of ending, a name still means the same. Without the second, it is mostly a place.
HAN_OPTIONAL_ENDINGS = frozenset(["公司", "有限公司", "集团", "科技", "项目"])
_HAN_NAME_ENDINGS = HAN_OPTIONAL_ENDINGS | {"银行", "大学", "医院"}
_HAN_NEVER_NAMES = frozenset(["东西", "东北", "东南", "西北", "西南", "城市", "太阳", "海外", "上市", "明白", "谢谢"])
_SURNAMES = (
    "王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林罗羅高郑鄭梁谢謝宋唐许許邓鄧韩韓冯馮曹彭曾肖田董潘袁蔡蒋余"
    "于杜叶葉程魏苏蘇吕丁任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万钱戴严"
)

# Written with a capital, and no name. Those that are names too (May, Will, Mark) are left to `Usage`.
NEVER_NAMES = (FUNCTION_WORDS - {"may", "will"}) | frozenset(
    """monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun mondays
    tuesdays wednesdays thursdays fridays saturdays sundays today tomorrow yesterday tonight january february march july
    august september october november december feb apr aug sep sept oct nov dec mr mrs ms dr prof hi hello hey dear
    cheers regards sincerely best congratulations sorry ok okay re fw fwd cc bcc subject sent attn fyi asap btw ps lol
    omg todo tbd eta eod pm est edt cst cdt pst pdt gmt utc cet id url pdf html faq ceo cfo cto coo vp hr pc tv usd eur
    tel fax ext inc ltd llc corp co jr sr q1 q2 q3 q4 oh wow yeah e-mail phd""".split()  # noqa: SIM905
)
ONLY_PART_OF_A_NAME = frozenset(
    """april may june jan mar jun jul internet north south east west northern southern eastern western national federal
    international royal african american arab asian australian austrian belgian brazilian british canadian chinese czech
    danish dutch egyptian english european finnish french german greek indian iranian irish israeli italian japanese
    korean latin mexican norwegian polish portuguese russian scottish spanish swedish swiss thai turkish ukrainian
    vietnamese welsh americans canadians europeans""".split()  # noqa: SIM905
)
# A small library may never have these in lower case, and notes are full of "Call Mercedes".
OPENING_VERBS = frozenset(
    """add ask asked book bring buy call called cancel check contact email emailed finish fix give invite meet met order
    pay phone ping read remind review saw send tell text thank told try update visit visited watch write""".split()  # noqa: SIM905
)
# What follows a name in a heading. A small library may never have these in lower case either.
HEADING_WORDS = frozenset(
    """agenda anniversary appointment birthday budget call checklist coffee comments dinner draft farewell feedback
    followup gift gifts handover idea ideas interview invoice list lunch meeting minutes note notes onboarding party
    photos plan plans present project proposal questions recap report review summary sync tasks trip update updates
    visit wedding""".split()  # noqa: SIM905
)
_ROLES = frozenset("assistant chair designer director engineer manager minister officer president secretary".split())  # noqa: SIM905
_NAME_ENDINGS = frozenset("university college institute bank street avenue road park square hotel airport".split())  # noqa: SIM905


class Written(NamedTuple):
    """A run of capitalised words, or a Chinese name."""

    text: str
    telling: bool
    """It stands inside a sentence, where only a name has reason to be capitalised."""


def written_names(text: str) -> Counter[Written]:
    text = text[:SCANNED_CHARS]
    return Counter([*_capitalised(text), *(() if text.isascii() else _chinese(text))])


def _capitalised(text: str) -> Iterator[Written]:
    for match in _RUN.finditer(text):
        before = text[max(match.start() - 2, 0) : match.start()]
        telling = before.rstrip(" ")[-1:].isalpha() or before == ", "
        parts = match[0].split(" ")
        start = int(not telling and parts[0].lower() in OPENING_VERBS)
        for end, part in enumerate([*parts, ""]):
            never = part[:1].isupper() and part.lower() in NEVER_NAMES and (part != "US" or len(parts) > 1)
            if never or not part:
                piece = parts[start:end]
                while piece and (piece[0].islower() or len(piece[0]) == 1):
                    piece.pop(0)
                while piece and (piece[-1].islower() or len(piece[-1]) == 1):
                    piece.pop()
                if len(piece) > MAX_NAME_WORDS and "of" in piece:  # a role, and then a name
                    piece = piece[piece.index("of") + 1 :]
                if 0 < len(piece) <= MAX_NAME_WORDS:  # a longer one is a heading
                    yield Written(sys.intern(" ".join(piece)), telling or start > 0)
                start = end + 1


def _chinese(text: str) -> Iterator[Written]:
    if runs := _HAN_RUN.findall(text):
        import rjieba

        for (word, word_class), (following, _) in pairwise([*rjieba.tag("，".join(runs)), ("", "")]):
            if len(word) < 2 or word in _HAN_NEVER_NAMES:
                continue
            if word_class in (*_HAN_NAME_CLASSES, "nz") and following in _HAN_NAME_ENDINGS:
                yield Written(sys.intern(word + following), True)
            # The dictionary files many two-character words under people. A real name of that length has a surname.
            elif word_class in _HAN_NAME_CLASSES and (word_class != "nr" or len(word) > 2 or word[0] in _SURNAMES):
                yield Written(sys.intern(word), True)


def lower_case_words(texts: Sequence[str]) -> Counter[str]:
    """In how many of the texts each word is written in lower case, estimated from a sample."""
    sample = spread(texts, USAGE_SAMPLE_TEXTS)
    counts = Counter(word for text in sample for word in set(_LOWER_CASE.findall(text[:USAGE_SAMPLE_CHARS])))
    return Counter({word: count * len(texts) // len(sample) for word, count in counts.items()})


class Usage:
    """Tells names from ordinary words by how this library writes them, so that it needs no dictionary."""

    def __init__(self, lower_case: Counter[str], written: Counter[Written], known: frozenset[str]) -> None:
        """Both counts are of items. `known` has the lower-cased names, and first names, of contacts."""
        self._lower_case = lower_case
        self._known = known
        self._telling: Counter[str] = Counter()
        self._anywhere: Counter[str] = Counter()
        self._capitalised: Counter[str] = Counter()
        for (text, telling), count in written.items():
            self._anywhere[text.lower()] += count
            self._telling[text.lower()] += count * telling
            for position, part in enumerate(text.lower().split(" ")):
                self._capitalised[part] += count * (telling or position > 0)

    def is_ordinary(self, word: str) -> bool:
        word = word.lower()
        listed = word in HEADING_WORDS or word in _ROLES
        return listed or self._lower_case[word] > ORDINARY_RATIO * self._capitalised[word]

    def is_capitalised(self, word: str) -> bool:
        """Whether the library has it with a capital inside a sentence at all often."""
        return self._capitalised[word] > DOUBTFUL_RATIO * self._lower_case[word]

    def is_doubtful(self, name: str) -> bool:
        """Whether it may be no name at all: the library also writes it in lower case, or only a dictionary says so."""
        if is_han(name):
            return len(name) < 3 and name[0] in _SURNAMES
        parts = [part.lower() for part in name.split(" ") if not part.islower()]
        return all(self._lower_case[part] > DOUBTFUL_RATIO * self._capitalised[part] for part in parts)

    def completes(self, short: str, full: str) -> bool:
        """Whether the rest of `full` is name too: so in "Priya Raman", and not in "Atlas Pricing"."""
        rest = [part for part in full.split(" ") if part != short and part != "Project" and not part.islower()]
        return self._telling[full.lower()] > 0 and not any(part.isupper() or self.is_ordinary(part) for part in rest)

    def name(self, written: Written) -> str | None:
        """The name in a run: "Priya" in "Call Priya", and none in "Vice President"."""
        text, lower = written.text, written.text.lower()
        first, *rest = text.split(" ")
        if lower in self._known and (rest or written.telling or not self.is_ordinary(first)):
            return text
        if is_han(text):
            # The segmenter joins an unknown name of two characters to the one that follows.
            joined = len(text) == 3 and text[0] in _SURNAMES and self._anywhere[text] == 1 < self._anywhere[text[:2]]
            return text[:2] if joined else text
        if not rest:
            shouted = text.isupper() and len(text) > MAX_ACRONYM_CHARS
            plain = lower in ONLY_PART_OF_A_NAME or self.is_ordinary(text)
            return text if self._telling[lower] and not shouted and not plain else None
        if rest[-1].lower() in _ROLES:
            return None
        if rest[-1].lower() in HEADING_WORDS:
            return self.name(Written(text.rpartition(" ")[0], written.telling))
        if not written.telling and not self._telling[lower]:
            # Its first capital may be the sentence's. If so, the word is ordinary, or the rest is a name by itself.
            shorter = " ".join(rest[1:] if rest[0].islower() else rest)
            if self.is_ordinary(first) or shorter.lower() in self._known or self._stands_alone(shorter, lower):
                return self.name(Written(shorter, False))
            head, _, last = text.rpartition(" ")
            if self.is_ordinary(last) and self._telling[first.lower()]:  # a heading: "Atlas Launch Plan"
                return self.name(Written(head, False))
        coined = first == "Project" or rest[-1].lower() in _NAME_ENDINGS
        distinctive = any(not self.is_ordinary(part) for part in (first, *rest) if not part.islower())
        return text if coined or distinctive else None

    def _stands_alone(self, part: str, whole: str) -> bool:
        return self._telling[part.lower()] > 0 and self._anywhere[whole] <= self._anywhere[part.lower()]
