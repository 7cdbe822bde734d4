"""Robin's mail on the sample Mac. Its text is in demo.toml."""

from __future__ import annotations

from textwrap import indent
from typing import Any

from pomona.testing import CAST, Demo
from pomona_mail.testing.builder import MailBuilder
from pomona_mail.testing.encoders import Attached

ADDRESSES = {"Work": CAST["me"].email, "Personal": "robin.hale@post.example"}
SENT = {"Work": "Sent Messages", "Personal": "[Gmail]/Sent Mail"}
OTHER_MAILBOXES = {"Personal": ("[Gmail]/Drafts", "[Gmail]/Spam", "[Gmail]/Trash")}


def build(demo: Demo) -> list[str]:
    """Write the store, and return searches that show it off."""
    story = demo.story(__file__)
    earlier: dict[str, tuple[str, dict[str, Any]]] = {}
    with MailBuilder(demo.home) as mail:
        for account, address in ADDRESSES.items():
            mail.add_account(account, address, gmail=account == "Personal")
            for path in OTHER_MAILBOXES.get(account, ()):
                mail.add_mailbox(path, account)
        for entry in story["mail"]:
            fields = _fields(entry, demo)
            if "answers" in entry:
                fields |= _answering(fields, *earlier[entry["answers"]], from_me=entry["from"] == "me")
            earlier[entry.get("key", "")] = mail.add_message(**fields), fields
        for entry in story["noise"]:
            for turn, date, number in demo.recurring(entry):
                subject, text = (each.replace("#", number) for each in entry["letters"][turn % len(entry["letters"])])
                letter = {"account": "Personal", **entry, "at": [0], "subject": subject, "text": text}
                fields = _fields(letter, demo) | {"date": date}
                mail.add_message(**fields)
    return list(story["searches"])


def _fields(entry: dict[str, Any], demo: Demo) -> dict[str, Any]:
    account = entry.get("account", "Work")

    def address(who: str) -> str:
        if who not in CAST:
            return who
        return f"{CAST[who].name} <{ADDRESSES[account] if who == 'me' else CAST[who].email}>"

    return {
        "account": account,
        "mailbox": SENT[account] if entry["from"] == "me" else "INBOX",
        "date": demo.at(*entry["at"]),
        "sender": address(entry["from"]),
        "to": [address(who) for who in entry.get("to", ["me"])],
        "cc": [address(who) for who in entry.get("cc", ())],
        "text": demo.dated(entry.get("text", "")),
        "headers": {"List-Unsubscribe": "<https://lists.example/leave>"} if entry.get("newsletter") else {},
        "attachments": [Attached(file["name"], file["text"].encode()) for file in entry.get("attachments", ())],
    } | {key: entry[key] for key in ("subject", "mailbox", "labels", "read", "flagged", "html") if key in entry}


def _answering(fields: dict[str, Any], ref: str, original: dict[str, Any], *, from_me: bool) -> dict[str, Any]:
    history = f"On {original['date']:%-d %b %Y, at %H:%M}, {original['sender']} wrote:\n\n{original['text']}"
    return {
        "reply_to": ref,
        "subject": f"Re: {original['subject']}",
        "to": [original["sender"]] if from_me else fields["to"],
        "text": f"{fields['text']}\n\n{indent(history, '> ', lambda line: True)}",
    }
