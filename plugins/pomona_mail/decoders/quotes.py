"""Telling a message's own words from the history that it quotes, and from its signature."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby, islice

from pomona.api import has_forward_prefix, has_reply_prefix
from pomona_mail.decoders.alternatives import letters
from pomona_mail.decoders.attributions import MAX_ATTRIBUTION_LINES, ending, is_attribution, is_certain
from pomona_mail.decoders.header_blocks import FROM_WORDS, RULE, TIME, header_blocks
from pomona_mail.decoders.layout import only_indented

MAX_SIGNATURE_LINES = 12
MAX_INTRODUCTIONS = 500

# "VS" is a reply in Finland, and a forward in Denmark and Norway.
_NORDIC_PREFIX, _NORDIC_FROM = re.compile(r"\s*vs\s*:", re.IGNORECASE), re.compile(r"^\W*Fra:", re.MULTILINE)
_FORWARDED = re.compile(
    r"\n[> -]{0,40}(?:Begin forwarded message|Forwarded [Mm]essage|Forwarded by |Anfang der weitergeleiteten"
    r"|Weitergeleitete Nachricht|Début du message réexpédié|Message transféré|Inicio del mensaje reenviado"
    r"|Mensaje reenviado|转发的?邮件|下面是被转发的邮件|轉寄的?郵件|転送されたメッセージ)"
)
_SENT_WORDS = (
    "Sent|Gesendet|Envoyé|Enviado(?: el)?|Inviato|Verzonden|Skickat|Отправлено|发送时间|寄件日期|送信日時|보낸 날짜"
)
_OTHER_FIELDS = (
    f"{_SENT_WORDS}|Date|To|Cc|Subject|Datum|An|Betreff|À|Objet|Para|Asunto|Assunto|Oggetto|Aan|Onderwerp|Till|Ämne"
    "|Кому|Тема|日期|收件人|抄送|主题|收件者|主旨|宛先|件名|받는 사람|제목"
)
# Outlook and its kin mark nothing: the history is all that follows a rule, or a block of header fields.
# Labels that are known by name need fewer other signs than `header_blocks` asks for.
_ORIGINAL = re.compile(
    r"\n[ \t]{0,8}-{2,40} ?(?:Original [Mm]essage|Original|Ursprüngliche Nachricht|Message d'origine"
    r"|Mensaje original|原始邮件|原始郵件|回复的原邮件) ?-{2,}"
)
_COLON = r"[ \xa0\u202f]?[:：]"
_FIELD = rf"\n[ \t]{{0,8}}\*?(?:{FROM_WORDS}|{_OTHER_FIELDS}){_COLON}.*+"
_FIELDS = re.compile(rf"{_FIELD}(?:(?:\n.*+)??{_FIELD}){{2,8}}")
_FROM_FIELD = re.compile(rf"\n[ \t]{{0,8}}\*?(?:{FROM_WORDS}){_COLON}")
_SENT_FIELD = re.compile(rf"\n[ \t]{{0,8}}\*?(?:{_SENT_WORDS}){_COLON}")
_INTRODUCES = re.compile(r"[:：][ \t]*(?=\n|$)")
_UNMARKED = re.compile(r"\s*\Z|\s*\n ?\w(?!\w{0,12} ?>)")
_QUOTE_MARKS = re.compile(r"^(?:> ?)+", re.MULTILINE)
_ONE_QUOTE_MARK = re.compile(r"^> ?", re.MULTILINE)
_UNQUOTED_LINE = re.compile(r"\n[^>\n]")
_SIGNATURE = re.compile(
    r"^(?:-- ?|_{20,}|Sent from my \w+(?: \w+){0,2}|Get Outlook for .{1,80}|Von meinem \w+ gesendet"
    r"|Envoyé de mon \w+|Enviado desde mi \w+|发自我的 ?\w+|從我的 ?\w+ ?傳送|\w+から送信)$",
    re.MULTILINE,
)


def is_forward(subject: str) -> bool:
    """A forward looks just like a reply, so only its prefix can tell them apart."""
    return has_forward_prefix(subject)


def own_words(text: str, subject: str = "", *, is_reply: bool = False, pages: Sequence[str] = ()) -> str:
    """`text` without the history that it quotes. What it forwards stays, since no other message holds that.

    `pages` is the HTML that it was read from, which can tell a quotation from an indented passage.
    """
    if is_forward(subject) or (_NORDIC_PREFIX.match(subject) and _NORDIC_FROM.search(text)):
        return _QUOTE_MARKS.sub("", text).strip()
    if ":" not in text and ">" not in text and "--" not in text and "：" not in text:
        return text.strip()
    is_reply = is_reply or has_reply_prefix(subject)
    padded = "\n" + text
    end = _start_of_history(padded, subject, is_reply)
    forwarded = _FORWARDED.search(padded, 0, end + 1)
    if forwarded and not (is_reply and forwarded[0].startswith("\n>")):
        return _QUOTE_MARKS.sub("", text).strip()
    own = _without_rule(padded[:end]) if end < len(padded) else padded
    if own := (_without_quotes(own, is_reply, pages) if "\n>" in own else own).strip():
        return own
    # All of it is quoted: see `unwrapped`.
    inner = _ONE_QUOTE_MARK.sub("", text)
    return _without_quotes(inner, is_reply).strip() or _QUOTE_MARKS.sub("", inner).strip()


def with_enclosed(text: str, enclosed: Sequence[str], own: Callable[[str], str]) -> str:
    """The `own` words of `text`, and the mails attached to it, which are no history though they come after it."""
    body = text
    for mail in enclosed:
        body = body.replace(mail, "", 1)
    words = own(body)
    whole = text if words.split() == body.split() else "\n\n".join([words, *enclosed])
    return _QUOTE_MARKS.sub("", whole).strip()


def unwrapped(text: str) -> str:
    """Mail wraps a body that a script wrote in one level of quotation. This takes it off the user's own message."""
    if not text.startswith(">") or _UNQUOTED_LINE.search(text):
        return text
    inner = _ONE_QUOTE_MARK.sub("", text).strip()
    opening = inner.partition("\n")[0]
    return text if is_attribution(opening) or _FORWARDED.match("\n" + opening) else inner


def without_signature(text: str) -> str:
    """`text` up to a signature's rule, a list's footer or a phone's boast."""
    for mark in _SIGNATURE.finditer(text):
        if text.count("\n", mark.end()) <= MAX_SIGNATURE_LINES or mark[0] == "-- ":
            return text[: mark.start()].strip()
    return text


def before_forward(text: str, subject: str = "") -> str:
    """What the sender wrote above a forwarded message."""
    padded = "\n" + text
    forwarded = _FORWARDED.search(padded)
    end = min(forwarded.start() if forwarded else len(padded), _start_of_history(padded, subject, is_reply=True))
    return (_without_rule(padded[:end]) if end < len(padded) else padded).strip()


def _start_of_history(text: str, subject: str, is_reply: bool) -> int:
    """Where the history starts that has no `>` marks."""
    rule = _ORIGINAL.search(text)
    end = rule.start() if rule else len(text)
    if _FROM_FIELD.search(text, 0, end):
        for block in _FIELDS.finditer(text, 0, end):
            # An itinerary or a memo has From, To and Date too, but no address, and is not "Sent".
            is_of_mail = "@" in block[0] or len(re.findall(_FIELD, block[0])) > 3
            if _FROM_FIELD.search(block[0]) and (is_of_mail or (is_reply and _SENT_FIELD.search(block[0]))):
                end = block.start()
                break
    if is_reply:
        # A block whose labels are known only in part may start above the known ones.
        end = min(end, next((block.start for block in header_blocks(text, subject)), end))
        end = _after_attribution(text[:end])
    return end


def _after_attribution(text: str) -> int:
    """Yahoo and some phones put an attribution under the reply, and then the earlier mail as it is."""
    for colon in islice(_INTRODUCES.finditer(text, text.rfind("\n>") + 1), MAX_INTRODUCTIONS):
        reach = max(0, colon.end() - 1000)
        lines = text[reach : colon.end()].split("\n")[-MAX_ATTRIBUTION_LINES:]
        start, sentence = ending(lines)
        if is_certain(sentence) and not sentence.startswith(">"):
            at = colon.end() - len("\n".join(lines[start:]))
            above = text[:at].strip()
            # Under a bare greeting, or with marks of another kind, the answers are among the quoted lines.
            is_history = above and not above.endswith((",", ":")) and _UNMARKED.match(text, colon.end())
            return at if is_history else len(text)
    return len(text)


def _without_rule(text: str) -> str:
    """`text` without the line, such as "-----Original Message-----" in any language, that ends it."""
    above, _, last = text.rstrip().rpartition("\n")
    return (above if RULE.fullmatch(last) else text).rstrip(" \t\n-_")


def _without_quotes(text: str, is_reply: bool, pages: Sequence[str] = ()) -> str:
    """Drop each run of `>` lines with the line that introduces it. Outside a reply, only runs that have one."""

    @cache
    def indented() -> set[str]:
        runs = (run for page in pages for run in _runs(only_indented(page)))
        return {letters(" ".join(run)) for run in runs if run[0].startswith(">")}

    runs = list(_runs(text))
    last = max((at for at, run in enumerate(runs) if _has_own_words(run)), default=-1)
    kept: list[str] = []
    dropping, trusts_layout, since = is_reply, True, 0
    for at, run in enumerate(runs):
        if not run[0].startswith(">"):
            since = len(kept)
            kept += run[1:] if at and not run[0].strip() and kept and not kept[-1].strip() else run
            continue
        start, sentence = ending(kept[since:])
        is_indented = trusts_layout and bool(indented()) and letters(" ".join(run)) in indented()
        # "As my lawyer wrote:" is the writer's own sentence.
        is_prose = is_indented and at < last and "@" not in sentence and not any(map(str.isdigit, sentence))
        if not is_prose and is_attribution(sentence, ends_the_mail=is_reply and at > last and not is_indented):
            del kept[since + start :]
            dropping, trusts_layout = True, trusts_layout and not is_indented
        elif _opens_a_mail(run, is_reply):
            dropping = True
        elif not dropping or is_indented or (at < last and _presents(sentence)):
            kept += run
        since = len(kept)
    return "\n".join(kept)


def _runs(text: str) -> Iterator[list[str]]:
    """Its lines, in runs with and without `>`. Mail's own attribution, which is inside the quotation, starts a run."""
    for quoted, lines in groupby(text.split("\n"), key=lambda line: line.startswith(">")):
        run = list(lines)
        starts = (at for at, line in enumerate(run) if at and line.endswith(":") and is_certain(line))
        if quoted and (at := next(starts, 0)) and run[at].count(">", 0, 3) == 1:
            yield run[:at]
            run = run[at:]
        yield run


def _has_own_words(run: list[str]) -> bool:
    text = "" if run[0].startswith(">") else "\n".join(run).lstrip()
    return bool(text) and not _SIGNATURE.match(text)


def _opens_a_mail(run: list[str], is_reply: bool) -> bool:
    if is_attribution(run[0].lstrip("> ")):
        return True
    opening = "\n" + _QUOTE_MARKS.sub("", "\n".join(run[:MAX_SIGNATURE_LINES])).strip() if is_reply else ""
    return bool(_ORIGINAL.match(opening) or _FIELDS.match(opening))


def _presents(sentence: str) -> bool:
    """Whether the writer leads into a passage, as with "The contract says:". A name and a date lead into history."""
    words = sentence.split()
    is_sentence = len(words) > 2 or sentence.endswith("：")  # Chinese has no spaces
    names_a_mail = sentence.startswith('"') or "@" in sentence or TIME.search(sentence)
    return is_sentence and sentence.endswith((":", "：")) and not names_a_mail
