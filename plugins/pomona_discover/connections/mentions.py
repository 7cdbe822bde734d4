"""Finding known entities in a text, and telling the person from the word or the place that has their name."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from pomona.api import IndexedItem, excerpt, fold, one_line
from pomona_discover.connections.names import LETTER, NEVER_NAMES, OPENING_VERBS, SCANNED_CHARS, Usage
from pomona_discover.connections.shelf import labelled, whole_text
from pomona_discover.connections.words import HAN, QUOTE_CHARS

# Taking part in an item says less than being written about in it.
PARTICIPANT_WEIGHT = 0.5
CUE_CHARS = 30
MAX_CASED_ACRONYM_CHARS = 3

PLACE_NAMES = frozenset(
    """adelaide alexandria asia austin brooklyn carolina chad charlotte chelsea china cleveland dakota dallas denver
    devon florence geneva georgia houston india israel jackson jordan kent kenya lincoln london madison milan
    montana orlando paris phoenix rio santiago savannah siena sydney victoria vienna virginia washington york""".split()  # noqa: SIM905
)
WORD_NAMES = frozenset(
    """amber april art august autumn bill bob brook buck carol chase chip chuck cliff crystal daisy dawn dean don drew
    earl faith frank gene ginger grace grant guy hazel heather holly hope hunter iris ivy jack jade jan joy june lance
    lily mark mason max may miles nick olive page pat pearl penny ray rich river rob rose ruby sage sandy sky sue summer
    violet wade will""".split()  # noqa: SIM905
)

_WORD = re.compile(f"{LETTER}+")
_UNSPACED_RUN = re.compile(f"[{HAN}\u3040-\u30ff]")
_IN_ADDRESS = re.compile(r"[@#/_=\\]$|\w\.$")
_ADDRESS_GOES_ON = re.compile(r"[@_]|\.[a-z]|['’]t\b")
_PERSON_BEFORE = re.compile(
    r"\b(?:with|ask(?:ed)?|call(?:ed)?|tell|told|text(?:ed)?|e?mail(?:ed)?|ping|remind|invited?|met|meet|thanks?|hi|hey"
    r"|hello|dear|cc|(?:talk|talked|speak|spoke|write|wrote|reply|replied|owe) to),? $",
    re.IGNORECASE,
)
_PERSON_AFTER = re.compile(
    r"['’]s (?:birthday|wedding|party|idea|mum|mom|dad|e?mail|number)\b"
    r"| (?:said|says|asked|asks|wants|wanted|thinks|thought|told|sent|wrote|called|replied|agreed|needs|likes|owes"
    r"|suggested|promised|mentioned|will|and I)\b"
)
_PLACE_BEFORE = re.compile(
    r"\b(?:in|(?:fly|flies|flying|flew|flights?|trip|travel\w*|train|ferry|mov(?:e|ed|ing)) (?:to|from)) $",
    re.IGNORECASE,
)
_ARTICLE_BEFORE = re.compile(r"\b(?:the|an?) $", re.IGNORECASE)
_OBJECT_AFTER = re.compile(r" (?:the|an?|all|it|them|my|your|our|these|those|each|every|as|up|off|down)\b")

_fold = lru_cache(maxsize=100_000)(fold)


def mention_weight(times: int) -> float:
    return 1 + math.log(times) if times else PARTICIPANT_WEIGHT


@dataclass(eq=False)
class Entity:
    name: str
    kinds: set[str] = field(default_factory=set)
    ref: str | None = None
    aliases: set[str] = field(default_factory=set)
    shared_aliases: set[str] = field(default_factory=set)
    """Folded. Those that may also stand for someone or something else."""
    tags: set[str] = field(default_factory=set)
    handles: set[str] = field(default_factory=set)
    mentions: Counter[str] = field(default_factory=Counter)
    """By the item's ref. It is 0 where the person only takes part."""
    guessed: set[str] = field(default_factory=set)
    """The refs of the items that may mean something else."""
    guess: bool = False

    @property
    def weight(self) -> float:
        return sum(map(mention_weight, self.mentions.values()))

    @property
    def forms(self) -> set[str]:
        return set() if self.tags and self.name.startswith("#") else {self.name, *self.aliases}


class Mention(NamedTuple):
    """Of one entity in one item."""

    times: int
    guess: bool = False

    @property
    def weight(self) -> float:
        return mention_weight(self.times)


class Spot(NamedTuple):
    entity: Entity
    written: str
    guess: bool


class _Form(NamedTuple):
    words: list[str]
    text: str
    entity: Entity


class Finder:
    """Where several names fit, the longest is meant: "Sam Ortiz" is no mention of another Sam."""

    def __init__(self, entities: Iterable[Entity], usage: Usage) -> None:
        self.usage = usage
        self._spaced: dict[str, list[_Form]] = defaultdict(list)
        self._unspaced: dict[str, list[_Form]] = defaultdict(list)
        self._by_tag: dict[str, Entity] = {}
        self._by_handle: dict[str, Entity] = {}
        for entity in entities:
            self._by_tag |= dict.fromkeys(entity.tags, entity)
            self._by_handle |= dict.fromkeys(entity.handles, entity)
            for text in sorted(entity.forms):
                if _UNSPACED_RUN.search(text):
                    self._unspaced[text[:2]].append(_Form([], text, entity))
                elif words := _WORD.findall(fold(text)):
                    self._spaced[words[0]].append(_Form(words, text, entity))
        for forms in self._spaced.values():
            forms.sort(key=lambda form: (-len(form.words), "contact" not in form.entity.kinds))
        for forms in self._unspaced.values():
            forms.sort(key=lambda form: -len(form.text))

    def in_item(self, item: IndexedItem, text: str) -> dict[Entity, Mention]:
        """One sure mention, or the person's taking part, settles the doubtful ones in the same item."""
        spots = list(self._spots(whole_text(item, text)[:SCANNED_CHARS]))
        times = Counter(spot.entity for spot in spots)
        tagged = [self._by_tag[tag] for tag in labelled(item, "tag") if tag in self._by_tag]
        times.update(tagged)
        present = [self._by_handle[person.handle] for person in item.people if person.handle in self._by_handle]
        sure = {*tagged, *present, *(spot.entity for spot in spots if not spot.guess)}
        return {entity: Mention(times[entity], entity not in sure) for entity in (*times, *present)}

    def quote(self, text: str, entity: Entity) -> str:
        lines = text[:SCANNED_CHARS].splitlines()
        named = [(line, spot.written) for line in lines for spot in self._spots(line) if spot.entity is entity]
        return _best_line(text, named or _tag_lines(lines, entity))

    def _spots(self, text: str) -> Iterator[Spot]:
        words = list(_WORD.finditer(text))
        folded = [_fold(word[0]) for word in words]
        free = 0
        for at in [at for at, word in enumerate(folded) if word in self._spaced]:
            for form in self._spaced[folded[at]] if at >= free else ():
                end = at + len(form.words)
                if folded[at:end] == form.words and (spot := self._judged(text, words, at, end, form)):
                    yield spot
                    free = end
                    break
        if self._unspaced and _UNSPACED_RUN.search(text):
            free = 0
            for at in [at for at in range(len(text)) if text[at : at + 2] in self._unspaced]:
                fitting = (form for form in self._unspaced[text[at : at + 2]] if text.startswith(form.text, at))
                if at >= free and (longest := next(fitting, None)):
                    yield Spot(longest.entity, longest.text, guess=False)
                    free = at + len(longest.text)

    def _judged(self, text: str, words: list[re.Match[str]], at: int, end: int, form: _Form) -> Spot | None:
        start, stop = words[at].start(), words[end - 1].end()
        before, written, after = (
            text[max(start - CUE_CHARS, 0) : start],
            text[start:stop],
            text[stop : stop + CUE_CHARS],
        )
        if _IN_ADDRESS.search(before[-2:]) or _ADDRESS_GOES_ON.match(after):
            return None
        if len(form.words) > 1:
            joined = set(_WORD.sub("", written)) <= {*" \n\u00a0-", *form.text}
            common = written[1:].islower() and all(map(self.usage.is_ordinary, form.words))
            return Spot(form.entity, written, guess=False) if joined and not common else None
        if form.text.isupper() and len(form.text) <= MAX_CASED_ACRONYM_CHARS and written != form.text:
            return None
        if "contact" in form.entity.kinds or fold(form.entity.name) != form.words[0]:
            guess = self._short_name(before, written, after, form)
            return None if guess is None else Spot(form.entity, written, guess)
        if self._is_word(form.words[0]) and (written.islower() or not _inside_sentence(before)):
            return None
        return Spot(form.entity, written, guess=False)

    def _short_name(self, before: str, written: str, after: str, form: _Form) -> bool | None:
        """Whether one word of a name is only a guess at its bearer. None if it means something else."""
        [word] = form.words
        first = fold(form.entity.name).startswith(word)
        is_word, is_place = self._is_word(word), word in PLACE_NAMES and "contact" in form.entity.kinds
        as_person = bool(_PERSON_BEFORE.search(before) or _PERSON_AFTER.match(after))
        inside = _inside_sentence(before)
        if written.islower() and (word in WORD_NAMES or not first or (is_word and not as_person)):
            return None
        # "The Maya ruins" or "the Priya meeting": it may be either.
        as_thing = "contact" in form.entity.kinds and bool(_ARTICLE_BEFORE.search(before))
        if is_word and as_thing:
            return None
        if not as_person:
            if is_place or (is_word and not inside) or (not inside and _OBJECT_AFTER.match(after)):
                return None
            if "contact" in form.entity.kinds and _PLACE_BEFORE.search(before) and not after.startswith(("'", "’")):
                return None
        beside = after[1:].partition(" ")[0] if first else before[:-1].rpartition(" ")[2]
        if (after[:1] if first else before[-1:]) == " " and self._is_name(beside):
            # Someone else's full name, or in a heading perhaps a word that this library has nowhere else.
            return None if inside or after[1 + len(beside) :].lstrip(" ")[:1].islower() else True
        return is_word or is_place or as_thing or word in form.entity.shared_aliases

    def _is_word(self, word: str) -> bool:
        """Chats put names in lower case, so it takes more of that to make a word of a card's name."""
        is_card = any("contact" in form.entity.kinds for form in self._spaced.get(word, ()))
        return word in WORD_NAMES or (
            self.usage.is_ordinary(word) and not (is_card and self.usage.is_capitalised(word))
        )

    def _is_name(self, text: str) -> bool:
        word = found[0] if (found := _WORD.match(text)) else ""
        plain = word.lower() in NEVER_NAMES or word.lower() in OPENING_VERBS or self.usage.is_ordinary(word)
        return len(word) > 1 and word[0].isupper() and not word.isupper() and not plain


class Phrase:
    """Finds words that are no entity just as they were typed, in any case."""

    def __init__(self, entity: Entity) -> None:
        self._entity = entity
        edges = ("", "") if _UNSPACED_RUN.search(entity.name) else (f"(?<!{LETTER})", f"(?!{LETTER})")
        self._pattern = re.compile(re.escape(fold(entity.name)).join(edges))

    def in_item(self, item: IndexedItem, text: str) -> dict[Entity, Mention]:
        times = len(self._pattern.findall(fold(one_line(whole_text(item, text)))))
        times = times or len(self._entity.tags & labelled(item, "tag"))
        return {self._entity: Mention(times)} if times else {}

    def quote(self, text: str, entity: Entity) -> str:
        return _best_line(text, [(line, entity.name) for line in text.splitlines() if self._pattern.search(fold(line))])


def _inside_sentence(before: str) -> bool:
    return before.endswith(" ") and (before[-2:-1].isalnum() or before[-2:-1] in (",", "&", "+"))


def _tag_lines(lines: list[str], entity: Entity) -> list[tuple[str, str]]:
    return [(line, f"#{tag}") for tag in entity.tags for line in lines if f"#{tag}" in fold(line)]


def _best_line(text: str, lines: list[tuple[str, str]]) -> str:
    """The words around a mention; by preference one that stands in a sentence."""
    line, written = max(lines, key=lambda each: min(len(each[0]), QUOTE_CHARS // 4), default=(text, ""))
    return excerpt(line, written)
