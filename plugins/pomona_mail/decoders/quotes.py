"""Telling a message's own words from the history that it quotes, and from its signature."""

from __future__ import annotations

import re

MAX_ATTRIBUTION_LINES = 3
MAX_ATTRIBUTION_CHARS = 300
MAX_SIGNATURE_LINES = 12

_FORWARD_PREFIX = re.compile(r"\s*(?:fwd?|wg|tr|rv|enc|doorst|vb|转发|轉寄|轉發|転送|전달)\s*[:：]", re.IGNORECASE)
_REPLY_PREFIX = re.compile(r"\s*(?:re|aw|sv|antw|rif|res|回复|回覆|答复|返信|회신)\s*[:：]", re.IGNORECASE)
_FORWARDED = re.compile(
    r"\n[> -]{0,40}(?:Begin forwarded message|Forwarded [Mm]essage|Forwarded by |Anfang der weitergeleiteten"
    r"|Weitergeleitete Nachricht|Début du message réexpédié|Message transféré|Inicio del mensaje reenviado"
    r"|Mensaje reenviado|转发的?邮件|下面是被转发的邮件|轉寄的?郵件|転送されたメッセージ)"
)
FROM_WORDS = "From|Von|De|Da|Van|Från|Fra|От|发件人|寄件者|寄件人|差出人|보낸 사람"
_OTHER_FIELDS = (
    "Sent|Date|To|Cc|Subject|Gesendet|Datum|An|Betreff|Envoyé|À|Objet|Enviado(?: el)?|Para|Asunto|Assunto|Inviato"
    "|Oggetto|Verzonden|Aan|Onderwerp|Skickat|Till|Ämne|Отправлено|Кому|Тема|发送时间|日期|收件人|抄送|主题|寄件日期"
    "|收件者|主旨|送信日時|宛先|件名|보낸 날짜|받는 사람|제목"
)
# Outlook and its kin mark nothing: the history is all that follows a rule, or a block of header fields.
_ORIGINAL = re.compile(
    r"\n[ \t]{0,8}-{2,40} ?(?:Original [Mm]essage|Original|Ursprüngliche Nachricht|Message d'origine"
    r"|Mensaje original|原始邮件|原始郵件|回复的原邮件) ?-{2,}"
)
_FIELD = rf"\n[ \t]{{0,8}}\*?(?:{FROM_WORDS}|{_OTHER_FIELDS}) ?[:：].*+"
_FIELDS = re.compile(rf"{_FIELD}(?:(?:\n.*+)??{_FIELD}){{2,8}}")
_FROM_FIELD = re.compile(rf"\n[ \t]{{0,8}}\*?(?:{FROM_WORDS}) ?[:：](.*)")
_WROTE = re.compile(
    r"(?:wrote|writes|a écrit|escribió|escreveu|ha scritto|написал\S{0,3}|写道|寫道|書きました|のメール|작성"
    r"|(?:schrieb|schreef|skrev) .{0,150}|@[^ ]{1,100}>) ?[:：]$"
)
_OPENS_ATTRIBUTION = re.compile(r"(?:On|Am|Le|El|Em|Il|Op|Den) .*\d|(?:在 ?)?\d{1,4}[-./年]\d")
_QUOTE_MARKS = re.compile(r"^(?:> ?)+", re.MULTILINE)
_ONE_QUOTE_MARK = re.compile(r"^> ?", re.MULTILINE)
_UNQUOTED_LINE = re.compile(r"\n[^>\n]")
_SIGNATURE = re.compile(
    r"^(?:-- ?|_{20,}|Sent from my \w+(?: \w+){0,2}|Get Outlook for .{1,80}|Von meinem \w+ gesendet"
    r"|Envoyé de mon \w+|Enviado desde mi \w+|发自我的 ?\w+|從我的 ?\w+ ?傳送|\w+から送信)$",
    re.MULTILINE,
)


def is_forward(subject: str) -> bool:
    return bool(_FORWARD_PREFIX.match(subject))


def own_words(text: str, subject: str = "", *, is_reply: bool = False) -> str:
    """`text` without the history that it quotes. What it forwards stays, since no other message holds that."""
    if is_forward(subject):
        return _QUOTE_MARKS.sub("", text).strip()
    if ":" not in text and ">" not in text and "--" not in text and "：" not in text:
        return text.strip()
    is_reply = is_reply or bool(_REPLY_PREFIX.match(subject))
    padded = "\n" + text
    end = _start_of_history(padded)
    forwarded = _FORWARDED.search(padded, 0, end + 1)
    if forwarded and not (is_reply and forwarded[0].startswith("\n>")):
        return _QUOTE_MARKS.sub("", text).strip()
    own = padded[:end].rstrip(" \t\n-_") if end < len(padded) else padded
    if own := (_without_quotes(own, is_reply) if "\n>" in own else own).strip():
        return own
    # All of it is quoted: see `unwrapped`.
    inner = _ONE_QUOTE_MARK.sub("", text)
    return _without_quotes(inner, is_reply).strip() or _QUOTE_MARKS.sub("", inner).strip()


def unwrapped(text: str) -> str:
    """Mail wraps a body that a script wrote in one level of quotation. This takes it off the user's own message."""
    if not text.startswith(">") or _UNQUOTED_LINE.search(text):
        return text
    inner = _ONE_QUOTE_MARK.sub("", text).strip()
    opening = inner.partition("\n")[0]
    return text if _is_attribution(opening) or _FORWARDED.match("\n" + opening) else inner


def without_signature(text: str) -> str:
    """`text` up to a signature's rule, a list's footer or a phone's boast."""
    for mark in _SIGNATURE.finditer(text):
        if text.count("\n", mark.end()) <= MAX_SIGNATURE_LINES or mark[0] == "-- ":
            return text[: mark.start()].strip()
    return text


def before_forward(text: str) -> str:
    """What the sender wrote above a forwarded message."""
    padded = "\n" + text
    forwarded = _FORWARDED.search(padded)
    return padded[: min(forwarded.start() if forwarded else len(padded), _start_of_history(padded))].strip()


def _start_of_history(text: str) -> int:
    rule = _ORIGINAL.search(text)
    end = rule.start() if rule else len(text)
    if _FROM_FIELD.search(text, 0, end):
        for block in _FIELDS.finditer(text, 0, end):
            # An itinerary or a memo has From, To and Date too, but no address, and is not "Sent".
            sender = _FROM_FIELD.search(block[0])
            if sender and ("@" in block[0] or len(re.findall(_FIELD, block[0])) > 3):
                return block.start()
    return end


def _without_quotes(text: str, is_reply: bool) -> str:
    """Drop each run of `>` lines with the line that introduces it. Outside a reply, only runs that have one."""
    kept: list[str] = []
    dropping = in_run = False
    for line in text.split("\n"):
        if not line.startswith(">"):
            if line.strip() or not (in_run and kept and not kept[-1].strip()):
                kept.append(line)
            in_run = False
            continue
        if not in_run:
            in_run = True
            introduced = _drop_attribution(kept) or _is_attribution(line.lstrip("> "))
            dropping = dropping or is_reply or introduced
        if not dropping:
            kept.append(line)
    return "\n".join(kept)


def _is_attribution(line: str) -> bool:
    return len(line) <= MAX_ATTRIBUTION_CHARS and bool(_WROTE.search(line.rstrip()))


def _drop_attribution(lines: list[str]) -> bool:
    """Take "On Monday, Ann wrote:" off the end of `lines`. It may be wrapped over several."""
    end = len(lines)
    while end > max(0, len(lines) - MAX_ATTRIBUTION_LINES) and not lines[end - 1].strip():
        end -= 1
    if not end or not _is_attribution(" ".join(lines[max(0, end - 2) : end])[-MAX_ATTRIBUTION_CHARS:]):
        return False
    start = end - 1
    for at in range(end - 1, max(-1, end - 1 - MAX_ATTRIBUTION_LINES), -1):
        if not lines[at].strip():
            break
        if _OPENS_ATTRIBUTION.match(lines[at]):
            start = at
            break
    del lines[start:]
    return True
