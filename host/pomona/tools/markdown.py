"""Items as a Markdown file. What people wrote stays text: it makes no heading, link, picture or HTML."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import tzinfo

from pomona.api import Document, Participant, one_line

MAX_LISTED_PEOPLE = 20
ROLES = {"from": "From", "to": "To", "cc": "Cc"}

_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&${]|^[-+=:]")
_NUMBERED = re.compile(r"^(\d+)([.)])")


def render(
    title: str, notes: Sequence[str], items: Iterable[tuple[str, Document]], names: Mapping[str, str], zone: tzinfo
) -> str:
    """`items` are refs with their documents."""
    blocks = [f"# {_text(title)}", *map(_text, notes)]
    for ref, document in items:
        author = next((_name(each, names) for each in document.people if each.role == "from"), "")
        if "sent" in document.labels:  # few people know their own number at sight
            author = f"Me, {author}" if author else "Me"
        date = f"{document.date.astimezone(zone):%Y-%m-%d %H:%M}" if document.date else ""
        heading = " · ".join(filter(None, (document.title or author, date))) or "Untitled"
        # A chat's message is headed by its author, and its members would only repeat.
        facts = {label: _people(document, role, names) for role, label in ROLES.items()} if document.title else {}
        facts |= {"Files": ", ".join(each.name for each in document.attachments), "Incomplete": document.problem or ""}
        facts |= {"Draft": "not sent" if "draft" in document.labels else "", "Ref": ref}
        blocks += [
            f"## {_text(heading)}",
            "\n".join(f"- {name}: {_text(value)}" for name, value in facts.items() if value),
        ]
        if document.text.strip():
            lines = map(_text, document.text.strip().splitlines())
            blocks.append("\n".join(f"> {line}  " if line else ">" for line in lines))
    return "\n\n".join(blocks) + "\n"


def _text(line: str) -> str:
    return _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", one_line(_CONTROL.sub(" ", line))))


def _people(document: Document, role: str, names: Mapping[str, str]) -> str:
    people = [_name(each, names) for each in document.people if each.role == role]
    more = len(people) - MAX_LISTED_PEOPLE
    return ", ".join(people[:MAX_LISTED_PEOPLE]) + (f" and {more} more" if more > 0 else "")


def _name(person: Participant, names: Mapping[str, str]) -> str:
    """Always with the address, since anyone can choose any name."""
    name = names.get(person.handle) or person.name
    return f"{name} ({person.handle})" if name and name != person.handle else person.handle
