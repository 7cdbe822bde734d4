"""Declaring tools, and the vocabulary that their arguments share."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from pomona.api.search import MAX_QUERY_CHARS

MAX_REFS = 200
MAX_NAME_CHARS = 2000
MAX_BODY_CHARS = 4_000_000


@dataclass(frozen=True)
class Tool:
    """A function whose first parameter is a `Context` and whose others are the tool's typed arguments.

    It is served as `apple_<surface>_<function name>`, with its docstring as the description, and runs in a worker
    thread. It returns a `Page`, a dict or a dataclass; the host drops nulls and puts times in the caller's zone.
    """

    function: Callable[..., Any]
    writes: bool = False
    """A write tool does not exist for a client until its surface's `allow_writes` is on."""
    needs_confirm: bool = False
    """For deleting and moving. The host adds `dry_run` to every write tool, and `confirm` to these and to sends."""
    sends: bool = False
    """It can reach other people. The host adds `send_again`, which overrules the hold on a repeat."""
    only_adds: bool = False
    """It changes or removes nothing that was there."""
    undo: Callable[[Any, dict[str, Any]], Mapping[str, object]] | None = None
    """Takes a context and the journalled state. Refuses if the item has changed, and reverses in a `write`."""
    trial: Mapping[str, object] | None = None
    """Arguments that make a scratch item, which `pomona doctor --try-writes` reads back and undoes. The first text
    among them must show in the item. On a read tool: arguments with which it asks the live app."""
    keeps_state: bool = False
    """It changes Pomona's own data, and no app's: it needs no gate, but is not annotated as read-only."""
    getter: bool = False
    """This tool takes `ref` and `cursor`, and `apple_get` uses it for the surface's refs."""
    agenda: bool = False
    """It takes `after`, `before` and `limit`, and lists what is scheduled (with `start`) or due then, for briefs."""
    across_apps: bool = False
    """Named `apple_<function name>`, and present whichever surfaces a client chose."""
    name: str | None = None
    """Replaces the function's name."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """Other names that callers may use for arguments, such as `{"due_before": "before"}`. No schema shows them."""
    trial_edit: Mapping[str, object] | None = None
    """Arguments that, with its `ref`, edit the scratch item of the plugin's `trial`. They are checked the same way."""
    raw: bool = False
    """It gives an item's raw source, so the host leaves tag characters in its result."""


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def _as_list(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _one_or_many(value: object) -> object:
    return [value] if isinstance(value, str) else value


# The server's instructions explain these once, since every description is paid for in every conversation.
QueryText = Annotated[str, Field(max_length=MAX_QUERY_CHARS), AfterValidator(_not_blank)]
"""What to search for. It must not be blank."""
Name = Annotated[str, Field(max_length=MAX_NAME_CHARS)]
"""An account, folder, person, title or other short text."""
Ref = Annotated[str, Field(max_length=MAX_NAME_CHARS), AfterValidator(_not_blank)]
"""The ref of an item, as a result gave it."""
Refs = Annotated[list[Ref], Field(min_length=1, max_length=MAX_REFS), BeforeValidator(_one_or_many)]
"""One ref, or a list of them."""
Surfaces = Annotated[list[Name], Field(max_length=MAX_REFS), BeforeValidator(_as_list)]
"""Names of apps: a list, or one string with commas."""
Date = Annotated[str, Field(max_length=100)]
"""A date or time as people write it. `Context.dates` and `parse_when` read it."""
Limit = Annotated[int, Field(ge=1)]
"""How many items a page may have. Pass it to `Context.paging`."""
Cursor = Annotated[str, Field(max_length=200)]
"""The `next_cursor` of the page before. Pass it to `Context.paging` or `page_text`."""
Body = Annotated[str, Field(max_length=MAX_BODY_CHARS)]
"""Text to write."""
