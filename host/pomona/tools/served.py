"""A plugin's typed function as a tool: its schema, the check of its arguments, and its result as JSON."""

from __future__ import annotations

import dataclasses
import inspect
import json
import math
import re
from collections.abc import Callable, Mapping
from datetime import date, datetime, tzinfo
from difflib import get_close_matches
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from pomona.api import HIDDEN_TEXT, Hit, Page, Tool, ToolError, quoted, without_tag_characters
from pomona.api.text import one_line

_TAG_IN_JSON = r"\udb40"
_TOOL_NAME = re.compile(r"[a-z0-9_]{1,64}")
# Checked all the same. Leaving them out of the schema saves every conversation their tokens.
_UNSHOWN_KEYS = {"title", "maxLength", "minItems"}


class Interface(NamedTuple):
    model: type[BaseModel]
    """Of the tool's arguments."""
    schema: dict[str, Any]
    returns_page: bool


class ServedTool:
    def __init__(self, tool: Tool, surface: str | None) -> None:
        self.tool = tool
        self.surface = surface
        """The plugin that it belongs to, if any."""
        stem = tool.name or tool.function.__name__
        self.name = f"apple_{stem}" if tool.across_apps or surface is None else f"apple_{surface}_{stem}"
        self.description = one_line(inspect.getdoc(tool.function) or "")
        if not _TOOL_NAME.fullmatch(self.name) or not self.description or inspect.iscoroutinefunction(tool.function):
            raise ValueError(f"the tool {self.name} must be a plain function with a docstring and a snake_case name")
        switches = {"dry_run": tool.writes, "confirm": tool.needs_confirm or tool.sends, "send_again": tool.sends}
        self.adds_send_again = tool.sends and "send_again" not in inspect.signature(tool.function).parameters
        self._switches = tuple(name for name, wanted in switches.items() if wanted)

    def interface(self) -> Interface:
        """Built at first use, since most clients are offered only some of the tools. Bad annotations raise here."""
        return _interface(self.name, self.tool.function, self._switches)

    @property
    def schema(self) -> dict[str, Any]:
        return self.interface().schema

    @property
    def returns_page(self) -> bool:
        return self.interface().returns_page

    def arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        model = self.interface().model
        valid = model.model_fields
        renamed = {old: new for old, new in self.tool.synonyms.items() if given.get(new) is None and old in given}
        asked, given = given, {name: value for name, value in given.items() if name not in renamed}
        given |= {new: asked[old] for old, new in renamed.items()}
        for name in given.keys() - valid.keys():
            close = get_close_matches(name[:100], valid, n=1)
            hint = (f"Did you mean {close[0]}? " if close else "") + f"Valid: {', '.join(valid) or 'none'}."
            raise ToolError(f"{self.name} has no argument {quoted(name)}.", hint)
        try:
            return dict(model.model_validate({key: value for key, value in given.items() if value is not None}))
        except ValidationError as error:
            problems = [
                f"{'.'.join(map(str, each['loc']))}: {each['msg'].removeprefix('Value error, ')}"
                for each in error.errors()[:5]
            ]
            hint = f"Correct the call. Arguments: {', '.join(valid)}."
            raise ToolError(f"Bad arguments for {self.name}. {'; '.join(problems)}.", hint) from None


@lru_cache(maxsize=512)
def _interface(name: str, function: Callable[..., Any], switches: tuple[str, ...]) -> Interface:
    hints = get_type_hints(function, include_extras=True)
    _context, *parameters = inspect.signature(function).parameters.values()
    fields: dict[str, Any] = {
        each.name: (hints[each.name], ... if each.default is each.empty else each.default) for each in parameters
    }
    fields |= dict.fromkeys(switches, (bool, False))
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)
    model = create_model(name, __config__=config, **fields)
    return Interface(model, _compact(model.model_json_schema()), hints.get("return") is Page)


def _compact(schema: dict[str, Any]) -> dict[str, Any]:
    """Without titles, and with an optional argument as just its type."""
    schema = {key: value for key, value in schema.items() if key not in _UNSHOWN_KEYS}
    if schema.get("default", ...) in (None, False):
        del schema["default"]
    if choices := schema.pop("anyOf", None):
        kept = [_compact(choice) for choice in choices if choice != {"type": "null"}]
        schema = {**kept[0], **schema} if len(kept) == 1 else {**schema, "anyOf": kept}
    for key in ("properties", "$defs"):
        if key in schema:
            schema[key] = {name: _compact(inner) for name, inner in schema[key].items()}
    if isinstance(schema.get("items"), dict):
        schema["items"] = _compact(schema["items"])
    return schema


def visible(result: dict[str, Any]) -> dict[str, Any]:
    """A result without tag characters, which says so if it had any."""
    if _TAG_IN_JSON not in json.dumps(result, default=str):  # far quicker than the walk
        return result
    shown = _without_tags(result)
    return result if shown == result else {**shown, **HIDDEN_TEXT}


def _without_tags(value: Any) -> Any:
    if isinstance(value, str):
        return without_tag_characters(value)
    if isinstance(value, dict):
        return {without_tag_characters(key): _without_tags(inner) for key, inner in value.items()}
    return [_without_tags(inner) for inner in value] if isinstance(value, list) else value


def plain(value: Any, zone: tzinfo) -> Any:
    """A tool's result as JSON values: no nulls, and times in the caller's zone. A naive one is a wall clock there."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, Mapping):
        return {str(key): shown for key, inner in value.items() if (shown := plain(inner, zone)) is not None}
    if isinstance(value, datetime):
        return (value.astimezone(zone) if value.tzinfo else value.replace(tzinfo=zone)).isoformat(timespec="seconds")
    if isinstance(value, list | tuple):
        return [shown for inner in value if (shown := plain(inner, zone)) is not None]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Hit):
        return plain(value.shown, zone)
    if isinstance(value, Page):
        cut = {"next_cursor": value.next_cursor, "truncated": value.truncated or None}
        return plain({"items": list(value.items), **cut, **value.extra}, zone)
    if isinstance(value, BaseModel):
        return plain(dict(value), zone)
    if dataclasses.is_dataclass(value):
        return plain({each.name: getattr(value, each.name) for each in dataclasses.fields(value)}, zone)
    if isinstance(value, set | frozenset):
        return plain(sorted(value), zone)
    if isinstance(value, Enum):
        return plain(value.value, zone)
    return value.isoformat() if isinstance(value, date) else str(value)
