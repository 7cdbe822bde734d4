"""The line that introduces a quoted mail: "On Monday, Ann wrote:", in any language and however it is wrapped."""

from __future__ import annotations

import re

from pomona_mail.decoders.header_blocks import DATE, TIME

MAX_ATTRIBUTION_LINES = 3
MAX_ATTRIBUTION_CHARS = 300
MIN_WRAPPED_CHARS = 60

# These need neither a date nor an address.
_WROTE = re.compile(
    r"(?:wrote|writes|a écrit|escribió|escreveu|ha scritto|написал\S{0,3}|写道|寫道|書きました|のメール|작성|\w\([aа]\)"
    r"|(?:schrieb|schreef|skrev)(?: .{0,150})?|@[^ ]{1,100}>)\s?[:：]$"
)
_OPENS = re.compile(r"(?:On|Am|Le|El|Em|Il|Op|Den) .*\d|(?:在 ?)?\d{1,4}[-./年]\d")
_MAILBOX = re.compile(r"[<(\[] ?[^\s<>@]{1,64}@[^\s<>]{1,100} ?[>)\]]")
_FRAGMENT = re.compile(r"\S+\s?[:：]?$|<|\S+@")
_ENDS_A_SENTENCE = re.compile(r"[!?。！？]$|\b[a-z]{5,}\.$")


def is_attribution(line: str, *, ends_the_mail: bool = False) -> bool:
    """`ends_the_mail` says that nothing follows the quotation, as is the way with history."""
    line = line.rstrip()
    if len(line) > MAX_ATTRIBUTION_CHARS or not line.endswith((":", "：")):
        return False
    if _WROTE.search(line) or is_certain(line):
        return True
    return ends_the_mail and bool(_MAILBOX.search(line) or (DATE.search(line) and TIME.search(line)))


def is_certain(line: str) -> bool:
    """Whether only a mail program would write it: it has the moment, and an address or a verb."""
    if len(line) > MAX_ATTRIBUTION_CHARS or not line.endswith((":", "：")) or not DATE.search(line):
        return False
    return bool(TIME.search(line) and (_MAILBOX.search(line) or _WROTE.search(line)))


def ending(lines: list[str]) -> tuple[int, str]:
    """Where the last sentence of `lines` starts, if it is a wrapped attribution, and that sentence on one line."""
    end = len(lines)
    while end and not lines[end - 1].strip():
        end -= 1
    if not end:
        return 0, ""
    start = end - 1
    wrapped = True
    for at in range(end - 1, max(-1, end - 1 - MAX_ATTRIBUTION_LINES), -1):
        line = lines[at].strip()
        is_last = at == end - 1
        if not line or (not is_last and _ENDS_A_SENTENCE.search(line)):
            break
        wrapped = wrapped and (is_last or _runs_on(line, lines[at + 1].strip()))
        if _OPENS.match(line) or (wrapped and DATE.search(line) and TIME.search(line)):
            start = at
            break
        if wrapped and (line.endswith("<") or (_MAILBOX.search(line) and "@" not in lines[end - 1])):
            start = at
    return start, " ".join(each.strip() for each in lines[start:end])


def _runs_on(line: str, following: str) -> bool:
    is_full = len(line) + len(following.partition(" ")[0]) >= MIN_WRAPPED_CHARS
    return is_full or line.endswith("<") or bool(_FRAGMENT.match(following))
