"""The user's addresses, and mail as machines dress it: HTML, schema.org markup and calendar parts."""

from __future__ import annotations

import json
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime, parseaddr
from html import escape
from typing import Any

USER = "Nora Lindqvist"
USER_PHONE = "+14155550100"
ADDRESSES = {"Work": "nora@lumen.example", "Home": "nora.lindqvist@post.example"}


def user(account: str) -> str:
    return f"{USER} <{ADDRESSES[account]}>"


def page(text: str, footer: str = "", markup: dict[str, Any] | None = None) -> str:
    data = json.dumps({"@context": "http://schema.org", **markup}, ensure_ascii=False) if markup else ""
    script = f'<script type="application/ld+json">{data}</script>' if data else ""
    rows = "".join(f'<tr><td style="padding:8px">{escape(line)}</td></tr>' for line in text.splitlines() if line)
    return f'<html><head>{script}</head><body><table width="600">{rows}</table>{footer}</body></html>'


def with_calendar_part(
    subject: str,
    text: str,
    *,
    sender: str,
    to: str,
    date: datetime,
    message_id: str,
    uid: str,
    title: str,
    start: datetime,
    sequence: int = 0,
    cancelled: bool = False,
) -> bytes:
    """A whole message whose `text/calendar` alternative invites to an hour from `start`, or calls it off."""
    method = "CANCEL" if cancelled else "REQUEST"
    times = {"DTSTAMP": date, "DTSTART": start, "DTEND": start + timedelta(hours=1)}
    lines = [
        *("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Example//Calendar//EN", f"METHOD:{method}", "BEGIN:VEVENT"),
        *(f"{name}:{time.astimezone(UTC):%Y%m%dT%H%M%SZ}" for name, time in times.items()),
        f"UID:{uid}",
        f"SEQUENCE:{sequence}",
        "SUMMARY:" + title.replace(",", r"\,"),
        f"ORGANIZER:mailto:{parseaddr(sender)[1]}",
        f"ATTENDEE;PARTSTAT=NEEDS-ACTION:mailto:{parseaddr(to)[1]}",
        f"STATUS:{'CANCELLED' if cancelled else 'CONFIRMED'}",
        *("END:VEVENT", "END:VCALENDAR"),
    ]
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, to, subject
    message["Date"], message["Message-Id"] = format_datetime(date), f"<{message_id}>"
    message.set_content(text)
    message.add_alternative("\r\n".join(lines), subtype="calendar", params={"method": method})
    message.set_boundary("part-boundary")
    return message.as_bytes()
