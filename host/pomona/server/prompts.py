"""Plugins' prompts, as MCP serves them."""

from __future__ import annotations

from collections.abc import Mapping

from mcp import types
from mcp.shared.exceptions import MCPError

from pomona.api import Prompt
from pomona.core.session import Session
from pomona.tools import compact


def list_prompts(session: Session) -> types.ListPromptsResult:
    return types.ListPromptsResult(prompts=[_describe(prompt) for prompt in _offered(session).values()])


def get_prompt(session: Session, name: str, given: Mapping[str, str]) -> types.GetPromptResult:
    offered = _offered(session)
    if name not in offered:
        raise MCPError(code=types.INVALID_PARAMS, message=f"Unknown prompt. Valid: {', '.join(offered) or 'none'}.")
    prompt = offered[name]
    values = {**prompt.defaults, **{key: value for key, value in given.items() if value.strip()}}
    if wrong := sorted(values.keys() ^ prompt.arguments.keys()):
        message = f"Missing or unknown argument {wrong[0]}. This prompt takes: {', '.join(prompt.arguments)}."
        raise MCPError(code=types.INVALID_PARAMS, message=message)
    guide = f"\n\n{compact.GUIDE}" if session.policy.compact else ""
    content = types.TextContent(type="text", text=prompt.template.format_map(values) + guide)
    messages = [types.PromptMessage(role="user", content=content)]
    return types.GetPromptResult(description=prompt.description, messages=messages)


def _offered(session: Session) -> dict[str, Prompt]:
    plugins = (plugin for name, plugin in session.host.plugins.items() if name not in session.policy.off)
    prompts = (prompt for plugin in plugins for prompt in plugin.prompts)
    return {prompt.name: prompt for prompt in prompts if session.tools.keys() >= set(prompt.needs)}


def _describe(prompt: Prompt) -> types.Prompt:
    arguments = [
        types.PromptArgument(name=name, description=description, required=name not in prompt.defaults)
        for name, description in prompt.arguments.items()
    ]
    return types.Prompt(name=prompt.name, description=prompt.description, arguments=arguments)
