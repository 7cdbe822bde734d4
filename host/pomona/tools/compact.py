"""`POMONA_TOOLS=compact`: a short tool list that does not grow with the plugins, and reaches every tool.

A gateway runs nothing itself. It is unwrapped before the call starts, which then goes as a direct one does. There is
one for each kind of effect, since a client grants permissions by the names of tools.
"""

from __future__ import annotations

import json
import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from pomona.api import Name, Tool, ToolError, quoted
from pomona.api.tokens import terms
from pomona.tools.served import ServedTool

LISTED = ("apple_search", "apple_get", "apple_read_attachment", "apple_skill", "apple_diagnostics", "apple_undo")
MAX_FOUND = 5
# A description's first sentence says what the tool is for. The rest has caveats, and may say what it is not for.
NAME_WEIGHT, PURPOSE_WEIGHT, CAVEAT_WEIGHT = 3, 2, 1

GUIDE = (
    "Only a few apple_ tools are in your list. To use any other that is named anywhere, get its arguments from "
    "apple_find_tools, then call it through the apple_call_ tool given there as `through`."
)

Tools = Mapping[str, ServedTool]
_TOOL_NAME = re.compile(r"\bapple_[a-z0-9_]+")


def _parsed(value: object) -> object:
    """Many models write a nested object as a string of JSON."""
    return json.loads(value or "{}") if isinstance(value, str) else value


def _gateway(name: str, description: str, **effects: Any) -> ServedTool:
    def call(
        _: object, tool: Name, arguments: Annotated[dict[str, Any] | None, BeforeValidator(_parsed)] = None
    ) -> None:
        raise NotImplementedError("a gateway is unwrapped, never run")

    call.__doc__ = description
    served = ServedTool(Tool(call, name=name), None)
    # Set afterwards, so that the schema gets no dry_run or confirm: those belong to the inner tool.
    served.tool = replace(served.tool, **effects)
    return served


_READ = _gateway("call_read", "Call a tool from apple_find_tools that only reads. It can change nothing.")
_UPKEEP = _gateway(
    "call_upkeep",
    "Call a tool from apple_find_tools that changes Pomona's own data, such as its index, and no app's.",
    keeps_state=True,
)
_WRITE = _gateway(
    "call_write",
    "Call a tool from apple_find_tools that creates, changes or deletes something in an app, and reaches nobody "
    "else. dry_run and confirm go inside `arguments`.",
    writes=True,
)
_SEND = _gateway(
    "call_send",
    "Call a tool from apple_find_tools that can reach other people: mail and its drafts, messages, events with "
    "attendees. dry_run and confirm go inside `arguments`.",
    writes=True,
    sends=True,
)
GATEWAYS = {each.name: each for each in (_READ, _UPKEEP, _WRITE, _SEND)}


def find_tools(
    tools: Any,
    query: Annotated[Name | None, Field(description="Names of tools, or a few words on the app and the task.")] = None,
) -> dict[str, Any]:
    """Find the many tools that are not in your list, with their arguments: each app's lists, filters and writes, and
    tools across apps, such as a timeline or what the user owes. Look here for any apple_ tool that a hint, guide or
    prompt names. Without `query`: the names of all."""
    if not (ranked := _ranked(tools, query or "")):
        names: dict[str, list[str]] = {}
        for name, tool in tools.items():
            names.setdefault(gateway_of(tool).name, []).append(name)
        note = "Pass names as `query` for their arguments. A write tool is here only if the user switched it on."
        return {"items": [], "tools_by_through": names, "note": note}
    shown = len(ranked) if _TOOL_NAME.findall(query or "") == [tool.name for tool in ranked] else MAX_FOUND
    items = [
        {"tool": tool.name, "through": gateway_of(tool).name, "description": tool.description, "arguments": tool.schema}
        for tool in ranked[:shown]
    ]
    others = {"others": [tool.name for tool in ranked[shown:]]} if ranked[shown:] else {}
    return {"items": items, **others}


FINDER = ServedTool(Tool(find_tools), None)
"""Its function takes the client's tools in place of a context."""
NAMES = {FINDER.name, *GATEWAYS}


def gateway_of(served: ServedTool) -> ServedTool:
    tool = served.tool
    return _SEND if tool.sends else _WRITE if tool.writes else _UPKEEP if tool.keeps_state else _READ


def listing(tools: Tools) -> list[ServedTool]:
    needed = {gateway_of(tool).name for tool in tools.values()}
    gateways = [gateway for name, gateway in GATEWAYS.items() if name in needed]
    return [*(tools[name] for name in LISTED if name in tools), FINDER, *gateways]


def unwrap(name: str, given: Mapping[str, Any], installed: Tools, offered: Tools) -> tuple[str, Mapping[str, Any]]:
    """The tool and the arguments that a call is for. A gateway refuses a tool of another kind than its own."""
    gateway = GATEWAYS.get(name)
    if gateway is None:
        return name, given
    arguments = gateway.arguments(given)
    name = arguments["tool"].strip()
    inner = FINDER if name == FINDER.name else installed.get(name)
    if inner is None:
        close = get_close_matches(name[:100], offered, n=1)
        hint = (f"Did you mean {close[0]}? " if close else "") + f"{FINDER.name} lists them."
        raise ToolError(f"Unknown tool {quoted(name)}.", hint)
    # One that is not offered goes on, to be refused with the reason why it is not.
    if (inner is FINDER or name in offered) and (right := gateway_of(inner)) is not gateway:
        raise ToolError(f"{gateway.name} does not run {name}. Nothing was done.", f"Call it through {right.name}.")
    return name, arguments["arguments"] or {}


def directions(name: str, payload: Mapping[str, Any], tools: Tools) -> dict[str, object]:
    """What a result needs besides, so that its advice can be followed from the short list."""
    if name == "apple_skill":
        return {"unlisted_tools": GUIDE}
    advice = [payload.get("hint"), payload.get("note"), *(each.get("hint") for each in payload.get("degraded", ()))]
    named = _TOOL_NAME.findall(" ".join(each for each in advice if isinstance(each, str)))
    through = {each: gateway_of(tools[each]).name for each in named if each in tools and each not in LISTED}
    return {"call_through": through} if through else {}


def _ranked(tools: Tools, query: str) -> list[ServedTool]:
    named = list(dict.fromkeys(_TOOL_NAME.findall(query)))
    if named and all(name in tools for name in named):
        return [tools[name] for name in named]
    asked = _words(query) - _words("apple")
    weights = {name: _weights(tool, asked) for name, tool in tools.items()}
    spread = Counter(word for found in weights.values() for word in found)
    scores = {
        name: sum(weight * math.log(1 + len(tools) / spread[word]) for word, weight in found.items())
        for name, found in weights.items()
        if found
    }
    return [tools[name] for name in sorted(scores, key=lambda name: (name not in named, -scores[name], len(name)))]


def _weights(tool: ServedTool, asked: set[str]) -> dict[str, int]:
    """For each asked word that the tool has, the weight of the best place in which it stands."""
    purpose, _, caveats = tool.description.partition(". ")
    places = ((caveats, CAVEAT_WEIGHT), (purpose, PURPOSE_WEIGHT), (tool.name, NAME_WEIGHT))
    return {word: weight for text, weight in places for word in asked & _words(text)}


def _words(text: str) -> set[str]:
    return set(terms(text.replace("_", " ")))
