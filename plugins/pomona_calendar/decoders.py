"""The text of an invitation: its meeting link, and its notes without the instructions for dialling in."""

from __future__ import annotations

import re
from html import unescape

from pomona.api import HIDDEN_TEXT, html_to_text, read_html
from pomona_calendar.models.events import Details

_TAG = re.compile(r"<(?:br|p|div|a|ul|ol|li|b|i|u|span|html|html-blob)(?:\s[^<>]{0,2000})?/?>", re.IGNORECASE)
_MEETING_LINK = re.compile(
    r"""https?://(?:[\w-]{1,63}\.){0,3}(?:
        zoom(?:gov)?\.(?:us|com)/(?:j|w|s|my|wc)/ | meet\.google\.com/ | facetime\.apple\.com/join
        | teams\.(?:microsoft|live)\.(?:com|us)/(?:l/meetup-join|meet)/ | webex\.com/(?:meet/|join/|[\w/-]{1,80}/j\.php)
        | whereby\.com/ | meet\.jit\.si/ | chime\.aws/ | gotomeeting\.com/join/ | meet\.goto\.com/
        | (?:meeting\.tencent|voovmeeting)\.com/dm/ | vc\.(?:feishu\.cn|larksuite\.com)/j/ | app\.slack\.com/huddle/
    )[!#-&(-;=?-~]+""",
    re.VERBOSE | re.IGNORECASE,
)
_RULE = re.compile(r"\s*(?:-::~:~:|[_~─—=-]{10}|-{4}\( Video Call \)|-{3}={3}-{3})")
_DIAL_IN_LINE = re.compile(
    r"""\W{0,5}(?:
        join\ (?:zoom|with\ google|by\ (?:phone|sip|h\.323|video)|on\ (?:your|a\ video)|the\ meeting\ now|meeting\b)
        | (?:meeting\ (?:id|number|password)|passcode|phone\ conference\ id)\b[^:]{0,20}:
        | one\ tap\ mobile | dial\ by\ your\ location | find\ (?:your|a)\ local\ number | or\ (?:dial|call\ in)\b
        | more\ phone\ numbers | learn\ more\ about\ meet | click\ here\ to\ join | microsoft\ teams\ (?:meeting$|need)
        | please\ do\ not\ edit\ this\ section | .{0,80}\ is\ inviting\ you\ to\ a\ scheduled\ zoom
        | \d[\d\ ().-]{7,20}(?:,,\d|\ US\b)
    )""",
    re.VERBOSE | re.IGNORECASE,
)


def readable(notes: str) -> str:
    """Notes as text. Google Calendar stores them as HTML."""
    return html_to_text(notes.replace("\n", "<br>")) if _TAG.search(notes) else notes.strip()


def omissions(notes: str) -> dict[str, str]:
    """What a result says of words that the notes' HTML hides."""
    return dict(HIDDEN_TEXT) if _TAG.search(notes) and read_html(notes.replace("\n", "<br>")).hidden else {}


def meeting_url(details: Details) -> str | None:
    """The link by which to join: Calendar's own, or else the first to a known service."""
    if details.conference_urls:
        return details.conference_urls[0]
    for text in (details.link, details.location, details.notes):
        if "://" in text and (found := _MEETING_LINK.search(text)):
            return (unescape(found[0]) if "&amp;" in found[0] else found[0]).rstrip(".,;:)]")
    return None


def own_words(notes: str) -> str:
    """What the organiser wrote. Dial-in text is the same in every meeting, and holds passcodes."""
    sections: list[list[str]] = [[]]
    for line in readable(notes).splitlines():
        if _RULE.match(line):
            sections.append([])
        else:
            sections[-1].append(line)
    kept = []
    for number, lines in enumerate(sections):
        own = [line for line in lines if not _DIAL_IN_LINE.match(line.strip())]
        # The services fence their part in, in whatever language. People write before and after it.
        if not (0 < number < len(sections) - 1 and _is_dial_in(lines, len(lines) - len(own))):
            kept += [without_meeting_links(line) for line in own]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()


def without_meeting_links(text: str) -> str:
    return _MEETING_LINK.sub("", text).rstrip() if "://" in text else text


def _is_dial_in(lines: list[str], known_lines: int) -> bool:
    return known_lines > 1 or any(_MEETING_LINK.search(line) for line in lines)
